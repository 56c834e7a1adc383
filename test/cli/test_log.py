import subprocess
import sys

PROGRAM = """
import logging
from huggingface_hub.utils.logging import get_logger
from refer_nodes.api import Refer
from refer_nodes.cli.log import start_log
from refer_nodes.pipeline import Pipeline

start_log()
get_logger("huggingface_hub.files").warning("a library with a handler")
logging.getLogger("another.library").warning("one without")
for _ in range(2):
    logging.getLogger("refer_nodes.sources").warning("a fault of %d scenes", 2)
refer = Refer(progress=True)
refer.pipeline = Pipeline(only=lambda frame: [])
refer.map([])
"""


def test_a_pipe_gets_each_line_once_and_no_progress_bar():
    log = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stderr
    assert log.splitlines()[:3] == ["a library with a handler", "refer3d: one without", "refer3d: a fault of 2 scenes"]
    assert (log.count("a fault"), "Mapping" in log) == (1, False)

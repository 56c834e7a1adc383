"""`refer3d run` in a process of its own."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile

from std_msgs.msg import String
from support import REFER3D

from refer_nodes import msg
from refer_nodes.ros.conversions import answer_from


class Graph:
    def __init__(self, process, log):
        self._process, self._log = process, log

    def log(self):
        with open(self._log.name) as file:  # noqa: PTH123 (apart from the writer's offset)
            return file.read()

    def check(self):
        assert self._process.poll() is None, "refer3d run ended"

    def kill(self, node):
        os.kill(int(re.findall(rf"started the {node}, pid (\d+)", self.log())[-1]), signal.SIGKILL)


@contextlib.contextmanager
def nodes(*arguments):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([REFER3D, "run", *arguments], stderr=log)
        graph = Graph(process, log)
        try:
            yield graph
        finally:
            process.send_signal(signal.SIGINT)
            status = process.wait(60)
            print(graph.log())
        assert status == 0
        assert "Traceback" not in graph.log()


def say(client, text):
    """On the `query` topic, which alone sends goals."""
    queries, answers = client.node.create_publisher(String, "query", 1), client.collect(msg.Grounding, "grounding")
    assert client.wait(queries.get_subscription_count, 20)
    client.spin(0.3)  # the latched answers to earlier queries
    answers.clear()
    queries.publish(String(data=text))
    assert client.wait(lambda: answers and answers[-1].text == text, 30)
    client.node.destroy_publisher(queries)
    return answer_from(answers[-1])

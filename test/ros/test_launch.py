"""Both launch files, under ROS's own `launch`."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import lounge, write_object_list
from tf2_msgs.msg import TFMessage

from refer_nodes import msg
from refer_nodes.ros.client import connect

pytestmark = pytest.mark.slow

# Not "launch", as which this repository's own folder imports.
pytest.importorskip("launch.actions", reason="launch comes with a ROS 2 distribution")

ROOT = Path(__file__).parents[2]
# What `ros2 launch` does, in a Python that has none of our PyPI libraries.
LAUNCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "cv2", "scipy", "pydantic", "platformdirs", "rapidfuzz", "rosbags"]))
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
arguments = [word.split(":=", 1) for word in sys.argv[2:]]
included = IncludeLaunchDescription(PythonLaunchDescriptionSource(sys.argv[1]), launch_arguments=arguments)
service = LaunchService(noninteractive=True)
service.include_launch_description(LaunchDescription([included]))
sys.exit(service.run())
"""


class Launch:
    def __init__(self, folder):
        self._folder, self._log, self.prefixes = folder, folder / "output", []

    def replace(self, package, **scripts):
        """Puts shell scripts in place of a package's executables."""
        prefix = self._folder / package
        files = {f"lib/{package}/{name}": f"#!/bin/sh\n{script}\n" for name, script in scripts.items()}
        for name, text in (files | {f"share/ament_index/resource_index/packages/{package}": ""}).items():
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).write_text(text)
            (prefix / name).chmod(0o755)
        (prefix / "share" / package).mkdir()
        self.prefixes.append(str(prefix))

    @contextlib.contextmanager
    def running(self, file, *arguments, only_replaced=False):
        installed = [] if only_replaced else [sys.prefix, *os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)]
        settings = {
            "AMENT_PREFIX_PATH": os.pathsep.join(filter(None, self.prefixes + installed)),
            "ROS_LOG_DIR": str(self._folder),
            "PYTHONUNBUFFERED": "1",
        }
        with self._log.open("w") as log:
            command = [sys.executable, "-c", LAUNCH, ROOT / "launch" / file, *arguments]
            self._process = subprocess.Popen(
                command, env=os.environ | settings, cwd=self._folder, stdout=log, stderr=subprocess.STDOUT
            )
        try:
            yield self._process
        finally:
            self._process.send_signal(signal.SIGINT)
            self._process.wait(60)
            print(self.output())

    def output(self):
        return self._log.read_text()

    def check(self):
        assert self._process.poll() is None, "the launch ended"


@pytest.fixture
def launch(tmp_path):
    return Launch(tmp_path)


def test_the_robot_answers_from_a_saved_map(launch, tmp_path):
    saved = write_object_list(lounge(), tmp_path / "lounge.json")
    (tmp_path / "params.yaml").write_text("/**/mapper: {ros__parameters: {map_frame: odom}}")
    launch.replace("rviz2", rviz2='echo "rviz was given $*"')
    arguments = (f"map:={saved}", "namespace:=r2", "params_file:=params.yaml", "rviz:=true")
    with launch.running("robot.launch.py", *arguments) as process, connect("r2") as client:
        maps = client.collect(msg.ObjectArray, "objects")
        assert client.wait(lambda: maps and maps[-1].objects, 300, launch.check)
        assert client.wait(lambda: client.ask("the fridge", 120).best, 30, launch.check)
        assert client.ask("the fridge", 30).best.id == "fridge"

        # On the TF that RViz was given, its fixed frame hangs below the params file's frame.
        ((fixed, topic),) = re.findall(r"rviz was given .* -f (\S+) .* /tf_static:=(\S+)", launch.output())
        links = client.collect(TFMessage, topic)
        assert client.wait(lambda: links, 30)
        assert {link.child_frame_id: link.header.frame_id for link in links[-1].transforms}[fixed] == "odom"
    assert process.returncode == 0
    assert "Traceback" not in launch.output()


def test_the_simulator_is_mapped(launch, tmp_path):
    pytest.importorskip("ai2thor")
    from training.thor.stand_in import write_executable

    unity = write_executable(tmp_path / "stand-in", None)
    arguments = ("scene:=Generated3", f"executable:={unity}", "x_display:=:0", "width:=160", "height:=120")
    with launch.running("thor.launch.py", *arguments) as process, connect() as client:
        keyframes = client.collect(msg.Keyframe, "keyframe")
        assert client.wait(lambda: keyframes, 300, launch.check)
    assert process.returncode == 0
    assert "Traceback" not in launch.output()


@pytest.mark.parametrize(("status", "starts"), [(2, 1), (1, 6)])
def test_a_node_that_cannot_run_ends_the_launch(launch, status, starts):
    launch.replace("refer_nodes", mapper=f"exit {status}", captioner="exec sleep 60", grounder="exec sleep 60")
    with launch.running("robot.launch.py") as process:
        assert process.wait(60) == 1
    assert len(re.findall(r"mapper-1\]: process started", launch.output())) == starts
    assert launch.output().count("the mapper node ended") == 1


def test_a_faulty_params_file_starts_nothing(launch, tmp_path):
    (tmp_path / "params.yaml").write_text("max_range: 4.0")
    with launch.running("robot.launch.py", "params_file:=params.yaml") as process:
        assert process.wait(60) == 1
    assert launch.output().count("params.yaml, line 1") == 1
    assert "process started" not in launch.output()


def test_without_rviz_the_nodes_start(launch):
    launch.replace("refer_nodes", mapper="exit 2", captioner="exit 2", grounder="exit 2")
    with launch.running("robot.launch.py", "rviz:=true", only_replaced=True) as process:
        process.wait(60)
    assert re.search(r"WARN.*RViz is not installed", launch.output())
    assert launch.output().count("process started") == 3

"""Starting a graph's nodes where there is no `ros2 launch`."""

import contextlib
import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

from refer_nodes.errors import InputError
from refer_nodes.ros.graph import NodeSpec, robot_graph

_GRACE = 10.0  # seconds to stop in


def _share_folder() -> Path:
    try:
        return Path(get_package_share_directory("refer_nodes"))
    except (OSError, KeyError):  # pip's prefix is not on the ament path
        return Path(sys.prefix, "share", "refer_nodes")


def _command(node: NodeSpec) -> list[str]:
    if node.package == "refer_nodes":
        # Isolated from the working folder, which may hold a checkout without the built messages.
        start = "import sys; sys.path[:] = filter(None, sys.path); from refer_nodes.ros.start import main"
        program = [sys.executable, "-c", f"{start}; sys.exit(main({node.executable!r}))"]
    elif path := shutil.which(node.executable):
        program = [path]
    else:
        raise InputError(f"{node.executable} is not installed; it comes with a ROS 2 distribution")
    options = ["-r", f"__ns:={node.namespace}", *(["--params-file", node.params_file] if node.params_file else [])]
    for name, value in node.parameters.items():
        # JSON is YAML, and its quotes keep a frame called "1" a string.
        options += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return [*program, *node.arguments, "--ros-args", *options]


class RunningGraph:
    def __init__(self) -> None:
        self.processes: list[tuple[NodeSpec, subprocess.Popen[bytes]]] = []

    def check(self) -> None:
        """Raises if a node that the rest need has ended."""
        for node, process in self.processes:
            if node.essential and process.poll() is not None:
                raise InputError(f"the {node.executable} node ended with status {process.returncode}")

    def stop(self) -> None:
        for _, process in self.processes:
            process.send_signal(signal.SIGINT)
        for _, process in self.processes:
            try:
                process.wait(_GRACE)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                process.kill()
                process.wait()


@contextlib.contextmanager
def running(arguments: Mapping[str, str]) -> Iterator[RunningGraph]:
    nodes: Sequence[NodeSpec] = robot_graph(arguments, _share_folder())
    commands, graph = [_command(node) for node in nodes], RunningGraph()
    try:
        for node, command in zip(nodes, commands, strict=True):
            # A session of their own, so that Ctrl-C reaches each of them once, through us.
            graph.processes.append(
                (node, subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2, start_new_session=True))
            )
        yield graph
    finally:
        graph.stop()

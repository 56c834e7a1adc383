"""Starting a graph's nodes where there is no `ros2 launch`."""

import contextlib
import json
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

from refer_nodes.errors import InputError
from refer_nodes.ros.graph import ARGUMENTS, THOR_ARGUMENTS, NodeSpec, robot_graph, thor_graph

_GRACE = 10.0  # seconds to stop in
_MOST_RESPAWNS, _RESPAWN_WINDOW = 5, 120.0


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
        self._processes: list[tuple[NodeSpec, subprocess.Popen[bytes]]] = []
        self._respawns: deque[float] = deque(maxlen=_MOST_RESPAWNS)

    def start(self, node: NodeSpec) -> None:
        # A session of its own, so that Ctrl-C reaches it once, through us.
        process = subprocess.Popen(_command(node), stdin=subprocess.DEVNULL, stdout=2, start_new_session=True)
        self._processes.append((node, process))
        print(f"refer3d: started the {node.executable}, pid {process.pid}", file=sys.stderr, flush=True)

    @property
    def pids(self) -> dict[str, int]:
        return {node.executable: process.pid for node, process in self._processes}

    def check(self) -> None:
        """Starts again a node that has died. Raises if that is of no use."""
        for node, process in [entry for entry in self._processes if entry[1].poll() is not None]:
            self._processes.remove((node, process))
            looping = len(self._respawns) == _MOST_RESPAWNS and time.monotonic() - self._respawns[0] < _RESPAWN_WINDOW
            if node.ends_all(process.returncode) or (node.respawn and looping):
                raise InputError(f"the {node.executable} node ended with status {process.returncode}")
            if node.respawn:
                self._respawns.append(time.monotonic())
                self.start(node)

    def stop(self) -> None:
        for _, process in self._processes:
            process.send_signal(signal.SIGINT)
        for _, process in self._processes:
            try:
                process.wait(_GRACE)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                process.kill()
                process.wait()


def graph_for(arguments: Mapping[str, str]) -> list[NodeSpec]:
    """An argument that only `thor.launch.py` has, such as `scene`, asks for its graph."""
    simulated = arguments.keys() & (THOR_ARGUMENTS.keys() - ARGUMENTS.keys())
    return (thor_graph if simulated else robot_graph)(arguments, _share_folder())


@contextlib.contextmanager
def running(nodes: list[NodeSpec]) -> Iterator[RunningGraph]:
    graph = RunningGraph()
    try:
        for node in nodes:
            graph.start(node)
        yield graph
    finally:
        graph.stop()

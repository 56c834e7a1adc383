"""Starting a graph's nodes where there is no `ros2 launch`."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

from refer_nodes.ros.graph import ARGUMENTS, THOR_ARGUMENTS, NodeSpec, robot_graph, thor_graph
from refer_nodes.ros.supervision import NO_RVIZ, Deaths, parameter_files

_GRACE = 15  # seconds to stop in
# Becomes the node, and leaves a watcher in its process group. We never write to the watcher's pipe, so reading returns
# only when we have ended, however that came about. It then stops the node as we would have.
_TETHER = f"""
exec 3<&0 </dev/null
(
  read -r _ <&3
  kill -INT $$
  for _ in $(seq {_GRACE}); do kill -0 $$ && sleep 1; done
  kill -KILL 0
) >/dev/null 2>&1 &
exec "$@" 3<&-
"""


def _share_folder() -> Path:
    try:
        return Path(get_package_share_directory("refer_nodes"))
    except (OSError, KeyError):  # pip's prefix is not on the ament path
        return Path(sys.prefix, "share", "refer_nodes")


def _command(node: NodeSpec) -> list[str]:
    program = [node.executable]
    if node.package == "refer_nodes":
        # Isolated from the working folder, which may hold a checkout without the built messages.
        start = "import sys; sys.path[:] = filter(None, sys.path); from refer_nodes.ros.start import main"
        program = [sys.executable, "-c", f"{start}; sys.exit(main({node.executable!r}))"]
    rules = {"__ns": node.namespace, "__node": node.executable, **node.remappings}
    options = [word for old, new in rules.items() for word in ("-r", f"{old}:={new}")]
    options += [word for path in parameter_files(node) for word in ("--params-file", path)]
    return [*program, *node.arguments, "--ros-args", *options]


class _Process:
    def __init__(self, node: NodeSpec) -> None:
        self.node, self.deaths, self._command = node, Deaths(node), _command(node)
        self.start()

    def start(self) -> None:
        # A session of its own, so that Ctrl-C reaches it once, through us.
        self.child = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "refer3d", *self._command],
            stdin=subprocess.PIPE,
            stdout=2,
            start_new_session=True,
        )
        print(f"refer3d: started the {self.node.executable}, pid {self.child.pid}", file=sys.stderr, flush=True)

    def kill(self) -> None:
        """The node, if it still runs, and its watcher."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.communicate()


class RunningGraph:
    def __init__(self) -> None:
        self._processes: list[_Process] = []

    def start(self, node: NodeSpec) -> None:
        if node.package == "rviz2" and not shutil.which(node.executable):
            print(f"refer3d: {NO_RVIZ}", file=sys.stderr)
        else:
            self._processes.append(_Process(node))

    @property
    def pids(self) -> dict[str, int]:
        return {process.node.executable: process.child.pid for process in self._processes}

    def check(self) -> None:
        """Starts again a node that has died. Raises if that is of no use."""
        for process in [one for one in self._processes if one.child.poll() is not None]:
            self._processes.remove(process)
            process.kill()
            process.deaths.record(process.child.returncode)
            if process.node.respawn:
                process.start()
                self._processes.append(process)

    def stop(self) -> None:
        for process in self._processes:
            process.child.send_signal(signal.SIGINT)
        while self._processes:
            process = self._processes.pop()
            with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.child.wait(_GRACE)
            process.kill()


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

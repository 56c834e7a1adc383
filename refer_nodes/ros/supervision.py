"""What `ros2 launch` and `refer3d run` both do: hand a node its parameters, and judge its end."""

import atexit
import json
import os
import tempfile
from pathlib import Path
from time import monotonic

from refer_nodes.errors import InputError
from refer_nodes.ros.graph import NodeSpec
from refer_nodes.ros.start import BAD_INPUT

MOST_RESPAWNS = 5
RESPAWN_DELAY = 1.0  # seconds
_PROVEN = 3600.0  # seconds of running, after which a node's earlier deaths are forgotten
NO_RVIZ = "rviz:=true, but RViz is not installed, so the nodes run without it. Install the ROS package rviz2."


def parameter_files(node: NodeSpec) -> list[str]:
    """The user's file, then one with the launch arguments.

    rcl applies sections in the order in which their names first appear. Under `-p`, whose name is /**, or under the
    node's full name, the arguments could lose to the user's file. So they get a spelling that nobody else uses.
    """
    files = [node.params_file] if node.params_file else []
    if not node.parameters:
        return files
    handle, path = tempfile.mkstemp(".yaml", "refer_nodes_")
    atexit.register(Path(path).unlink, missing_ok=True)
    with os.fdopen(handle, "w", encoding="utf-8") as file:
        # JSON is YAML, and its quotes keep a frame called "1" a string.
        section = {f"/**{node.namespace}/**/{node.executable}": {"ros__parameters": node.parameters}}
        json.dump(section, file, ensure_ascii=False)
    return [*files, path]


class Deaths:
    """Of one node."""

    def __init__(self, node: NodeSpec) -> None:
        self._node, self._count, self._last = node, 0, monotonic()

    def record(self, status: int) -> None:
        """Raises if the whole graph should end."""
        node, now = self._node, monotonic()
        self._count, self._last = 1 if now - self._last > _PROVEN else self._count + 1, now
        # Starting again does not mend a bad parameter or a missing model. Without its simulator, or with a player
        # that has crashed, the rest would wait for ever.
        failed = status == BAD_INPUT if node.respawn else status != 0
        if node.executable == "thor_bridge" or (node.package == "refer_nodes" and failed):
            raise InputError(f"the {node.executable} node ended with status {status}")
        if node.respawn and self._count > MOST_RESPAWNS:
            raise InputError(f"the {node.executable} node ended {self._count} times, the last with status {status}")

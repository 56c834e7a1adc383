"""A running AI2-THOR. No call waits for ever, and closing it leaves no process."""

import contextlib
import gzip
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.scene import Pose2D, Scene
from refer_nodes.thor import conventions
from refer_nodes.thor.config import ThorConfig

_log = logging.getLogger(__name__)
_MAX_HOUSE_BYTES = 50_000_000
_GPU_TOOLS = ("vulkaninfo", "nvidia-smi")  # with which the controller finds a CUDA device among Vulkan's


class Refused(InputError):
    """The simulator would not do it, and runs on."""


@dataclass(frozen=True, eq=False)
class Event:
    metadata: conventions.Metadata
    color: np.ndarray
    depth: np.ndarray
    instance_colors: np.ndarray

    @property
    def robot(self) -> Pose2D:
        return conventions.robot_pose(self.metadata)

    def frame(self) -> Frame:
        camera, pose = conventions.camera(self.metadata), conventions.map_from_camera(self.metadata)
        return Frame(self.color, conventions.metres(self.depth), camera, pose)

    def labels(self, truth: Scene) -> np.ndarray:
        """(H, W) uint16: each pixel's place among the true objects, from 1; 0 for anything else."""
        place = {item.id: index for index, item in enumerate(truth.objects, 1)}
        weights = np.array([1 << 16, 1 << 8, 1])
        by_color = {int(one["color"] @ weights): place.get(one["name"], 0) for one in self.metadata["colors"] or ()}
        colors, pixels = np.unique(self.instance_colors @ weights, return_inverse=True)
        return np.array([by_color.get(color, 0) for color in colors.tolist()], np.uint16)[pixels].reshape(
            self.depth.shape
        )


def _scene(name: str) -> str | dict[str, Any]:
    if not name.lower().endswith((".json", ".gz")):
        return name
    try:
        with (gzip.open if name.lower().endswith(".gz") else open)(Path(name).expanduser(), "rb") as file:
            content = file.read(_MAX_HOUSE_BYTES + 1)
        if len(content) > _MAX_HOUSE_BYTES:
            raise ValueError("it is larger than 50 MB")
        house = json.loads(content)
        if not isinstance(house, dict) or "rooms" not in house:
            raise ValueError("it has no `rooms`")
        metadata = house.get("metadata") or {}
        if not isinstance(metadata, dict) or not isinstance(metadata.get("agent") or {}, dict):
            raise ValueError("its `metadata` gives no pose for the `agent`")
    except (OSError, EOFError, ValueError, RecursionError) as error:
        raise Refused(f"{name} is no ProcTHOR house: {error}") from error
    return house


def _environment(config: ThorConfig) -> dict[str, str]:
    """The controller's, without what would stop it."""
    environment = dict(os.environ)
    # It takes any build of the user's own for an X11 one, and fails obscurely if it finds no display to pass on.
    if config.executable and not config.x_display and sys.platform == "linux":
        if not config.cloud_rendering and not environment.get("DISPLAY"):
            raise InputError("AI2-THOR has no display: give `x_display`, or `cloud_rendering` for a Vulkan build")
        environment.setdefault("DISPLAY", "")
    # It looks the GPU up even under X, where the display decides.
    lacking = [tool for tool in _GPU_TOOLS if not shutil.which(tool)]
    if lacking or not config.cloud_rendering:
        chosen = environment.pop("CUDA_VISIBLE_DEVICES", None)
        if chosen and config.cloud_rendering:
            _log.warning("Unity chooses its own GPU: to follow CUDA_VISIBLE_DEVICES it needs %s", " and ".join(lacking))
    return environment


class Simulator:
    def __init__(self, config: ThorConfig) -> None:
        scene, environment = _scene(config.scene), _environment(config)
        self._config = config = replace(config, executable=os.path.expanduser(config.executable))  # noqa: PTH111
        self._pipe, theirs = Pipe()
        # A group of its own, which Unity joins: one signal ends both.
        command = [sys.executable, "-m", "refer_nodes.thor.worker", str(theirs.fileno())]
        self._worker = subprocess.Popen(
            command, pass_fds=[theirs.fileno()], stdout=2, env=environment, start_new_session=True
        )
        theirs.close()
        try:
            self._ask((config, scene), config.download_timeout, "downloading its Unity build")
            self.event = Event(*self._ask(None, config.start_timeout, "starting"))
            self._settle(scene)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._worker.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._worker.pid, signal.SIGKILL)
            self._worker.wait()
        self._pipe.close()

    def _ask(self, request: Any, timeout: float, doing: str) -> Any:
        try:
            if request is not None:
                with contextlib.suppress(BrokenPipeError):  # its last words are still to be read
                    self._pipe.send(request)
            answered = self._pipe.poll(timeout)
            kind, value = (
                self._pipe.recv() if answered else ("failed", f"AI2-THOR hung for {timeout:g} s while {doing}")
            )
        except (EOFError, OSError):
            kind, value = "failed", f"AI2-THOR ended while {doing}"
        if kind == "failed":
            self.close()
            raise InputError(value)
        if kind == "refused":
            raise Refused(value)
        return value

    def check(self) -> None:
        """Raises if the simulator has died since the last action."""
        if self._pipe.poll():
            self._ask(None, 0, "idle")

    def act(self, actions: Sequence[dict[str, Any]]) -> Any:
        """Raises `Refused`, with the simulator's reason, at the first that fails. Returns what the last returned."""
        for action in actions:
            self.event = Event(*self._ask(("step", action), self._config.action_timeout, f"doing {action['action']}"))
            if not self.event.metadata["lastActionSuccess"]:
                raise Refused(self.event.metadata["errorMessage"] or f"{action['action']} failed")
        return self.event.metadata["actionReturn"]

    def load(self, name: str) -> None:
        scene = _scene(name)
        self.event = Event(*self._ask(("scene", scene), self._config.start_timeout, "loading a scene"))
        self._settle(scene)

    def _settle(self, scene: str | dict[str, Any]) -> None:
        self.reachable = np.empty((0, 2))
        if not self.event.metadata["lastActionSuccess"]:
            raise Refused(f"the scene did not load: {self.event.metadata['errorMessage']}")
        if isinstance(scene, dict) and (start := (scene.get("metadata") or {}).get("agent")):
            self.act([{**start, "action": "TeleportFull"}])
        points = self.act([{"action": "GetReachablePositions"}])
        self.reachable = np.array([conventions.position(point)[:2] for point in points]).reshape(-1, 2)

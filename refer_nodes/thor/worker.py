"""The process that holds `ai2thor.Controller`, which can hang for ever. Unity is its child, in its process group.

It answers each request with a kind and a value: "event", "refused" for a bad request, or "failed" before it ends.
"""

import os
import select
import shlex
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from refer_nodes.thor.config import ThorConfig
from refer_nodes.thor.conventions import FAR, GRID, NEAR

_LOGS = "see ~/.ai2thor/log/unity.log, and Player.log under ~/.config/unity3d"


def _end(pipe: Connection, reason: str) -> NoReturn:
    try:
        pipe.send(("failed", reason))
    finally:
        os.killpg(0, signal.SIGKILL)
    raise SystemExit


def _watch(pipe: Connection, controller: Any) -> None:
    """The controller notices neither Unity's death nor our parent's."""
    hangup = select.poll()
    hangup.register(pipe, select.POLLHUP)
    while not hangup.poll(0):
        unity = getattr(getattr(controller, "server", None), "unity_proc", None)
        if unity is not None and unity.poll() is not None:
            _end(pipe, f"AI2-THOR's Unity process ended with status {unity.returncode}: {_LOGS}")
        time.sleep(0.1)
    os.killpg(0, signal.SIGKILL)


def _for_scene(scene: Any) -> dict[str, str]:
    robothor = isinstance(scene, str) and scene.startswith(("FloorPlan_Train", "FloorPlan_Val"))
    return {"agentMode": "locobot" if robothor else "default"}


def _start(pipe: Connection, controller: Any, config: ThorConfig, scene: Any) -> None:
    from ai2thor.controller import Controller
    from ai2thor.platform import CloudRendering

    build = {
        "local_executable_path": shlex.quote(config.executable) if config.executable else None,
        "platform": CloudRendering if config.cloud_rendering else None,
        "x_display": config.x_display or None,
        "width": config.width,
        "height": config.height,
    }
    try:
        Controller(download_only=True, **build)
    except Exception as error:
        # Offline, the package blames the commit id.
        offline = "the Unity build cannot be downloaded; check the network, or give a build as `executable`"
        _end(pipe, f"AI2-THOR cannot start: {offline if 'Invalid commit_id' in str(error) else error}")
    pipe.send(("downloaded", None))
    Controller.__init__(
        controller,
        scene=scene,
        fieldOfView=config.field_of_view,
        renderDepthImage=True,
        renderInstanceSegmentation=True,
        cameraNearPlane=NEAR,
        cameraFarPlane=FAR,
        gridSize=GRID,
        snapToGrid=False,
        server_timeout=config.start_timeout + config.action_timeout,  # our parent keeps the time
        server_start_timeout=config.start_timeout + 1,
        **_for_scene(scene),
        **build,
    )


def _event(controller: Any) -> tuple[str, Any]:
    event = controller.last_event
    return "event", (dict(event.metadata), event.frame, event.depth_frame, event.instance_segmentation_frame)


def serve(pipe: Connection) -> None:
    try:
        from ai2thor.controller import Controller
    except ImportError as error:
        _end(pipe, f"AI2-THOR needs the thor extra, `pip install 'refer_nodes[thor]'`: {error}")
    controller = Controller.__new__(Controller)  # made apart from its start, so that the start is watched too
    threading.Thread(target=_watch, args=(pipe, controller), daemon=True).start()
    try:
        _start(pipe, controller, *pipe.recv())
        pipe.send(_event(controller))
        while True:
            kind, request = pipe.recv()
            try:
                controller.reset(request, **_for_scene(request)) if kind == "scene" else controller.step(request)
                pipe.send(_event(controller))
            except ValueError as error:
                pipe.send(("refused", str(error).strip()[:500]))
    except Exception as error:
        time.sleep(0.3)  # if Unity has died, the watcher has the better reason
        _end(pipe, f"AI2-THOR failed: {str(error).strip()[:500] or repr(error)}")


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))

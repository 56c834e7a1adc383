"""An executable that takes the Unity build's place: it speaks AI2-THOR's protocol, and renders generated rooms.

It works in Unity's own terms, and shares no conversion with the bridge, so that their errors cannot cancel. Its
scenes, Generated0 to Generated999, have held-out furniture and seeds that no training uses.
"""

import argparse
import json
import math
import os
import random
import shlex
import struct
import sys
from pathlib import Path
from typing import Any, BinaryIO

import msgpack
import numpy as np
from scipy import ndimage

from refer_nodes.geometry.camera import Camera
from training.rendering.facades import FACADES
from training.rendering.library import MeshLibrary
from training.rendering.textured import TexturedCaster
from training.rooms.furnish import furnished_room
from training.rooms.kinds import Kind

_HEADER = struct.Struct("!BI")
_METADATA, _ACTION, _COLOR, _DEPTH, _INSTANCES, _END = 1, 2, 4, 5, 9, 255
_SCENES = [f"Generated{number}" for number in range(1000)]
_BODY_HEIGHT, _EYE_HEIGHT, _RADIUS = 0.9, 1.575, 0.2
_ROOM_AT = np.array([1.3, 0.0, -2.1])  # no real scene is centred on the origin
_SWAP = [0, 2, 1]  # a room is right-handed with z up; swapping two axes makes it left-handed with y up
_PLAIN_BY_NATURE = ("shelf", "table", "end table", "trash can", "pillow", "rug")
_MOVES = {"MoveAhead": 0, "MoveRight": 90, "MoveBack": 180, "MoveLeft": 270}


class _Failure(Exception):
    pass


def _xyz(vector: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", vector.tolist(), strict=True))


def _toward(degrees: float) -> np.ndarray:
    """Unity turns clockwise from z, seen from above."""
    return np.array([math.sin(math.radians(degrees)), 0, math.cos(math.radians(degrees))])


class _World:
    def __init__(self, library: MeshLibrary, width: int, height: int) -> None:
        self._library, self._size = library, (width, height)
        self._fov, self._near, self._far = 90.0, 0.01, 20.0
        self._load("Generated0")

    def _looks_the_part(self, kind: Kind) -> bool:
        """Training draws a copier or a blanket as a bare block, which nobody could name from a picture."""
        return bool(self._library.models(kind)) or kind.name in (*FACADES, *_PLAIN_BY_NATURE)

    def _load(self, name: str, seed: str = "") -> None:
        rng = random.Random(f"stand-in {name} {seed}")
        self._name, self._room = name, furnished_room(rng, allowed=self._looks_the_part)
        self._caster = TexturedCaster(self._room, self._library, rng)
        self._objects = []
        for number, item in enumerate(self._room.items):
            corners, kind = item.box.corners()[:, _SWAP] + _ROOM_AT, item.kind.name.title().replace(" ", "")
            bounds = {"center": _xyz(corners.mean(axis=0)), "size": _xyz(np.ptp(corners, axis=0))}
            self._objects.append({"objectId": f"{kind}|{number}", "objectType": kind, "axisAlignedBoundingBox": bounds})
        across, along = (np.arange(-side / 2, side / 2, 0.25) for side in self._room.size[:2])
        grid = np.stack(np.meshgrid(across, [_BODY_HEIGHT], along), axis=-1)[0] + _ROOM_AT
        areas = ndimage.label(self._blockers(grid) < 0)[0]
        self._reachable = grid[areas == 1 + np.bincount(areas.ravel(), minlength=2)[1:].argmax()]
        self._position, self._yaw, self._horizon = self._reachable[rng.randrange(len(self._reachable))], 90.0, 0.0

    def _blockers(self, positions: np.ndarray) -> np.ndarray:
        """The object in the agent's way at each position, or -1."""
        points, blockers = (positions - _ROOM_AT)[..., _SWAP], np.full(positions.shape[:-1], -1)
        blockers[(np.abs(points[..., :2]) > np.array(self._room.size[:2]) / 2 - _RADIUS).any(axis=-1)] = 0
        for number, item in enumerate(self._room.items):
            if item.box.top > 0.1 and item.box.bottom < _EYE_HEIGHT + 0.1:
                outside = (np.abs(item.box.to_local(points)) - np.array(item.box.size) / 2)[..., :2].clip(min=0)
                blockers[np.linalg.norm(outside, axis=-1) < _RADIUS] = number
        return blockers

    def _go(self, way: np.ndarray) -> None:
        if (blocker := self._blockers(way).max()) >= 0:
            raise _Failure(f"{self._objects[blocker]['objectType']} is blocking Agent 0")
        self._position = way[-1]

    def _look(self, horizon: float) -> None:
        if not -30 <= horizon <= 60:
            raise _Failure(f"can't look beyond 30 degrees up or 60 degrees down, not {horizon:g}")
        self._horizon = horizon

    def act(self, action: dict[str, Any]) -> Any:
        name = action["action"]
        if name in _MOVES:
            step = _toward(self._yaw + _MOVES[name]) * action["moveMagnitude"]
            self._go(np.linspace(self._position, self._position + step, 200))
        elif name in ("RotateRight", "RotateLeft"):
            self._yaw = (self._yaw + action["degrees"] * (1 if name == "RotateRight" else -1)) % 360
        elif name in ("Teleport", "TeleportFull"):
            if "position" in action:
                self._go(np.array([[action["position"][axis] for axis in "xyz"]]))
                self._yaw = action["rotation"]["y"]
            self._look(action["horizon"])
        elif name in ("Reset", "CreateHouse"):
            self._load(action.get("sceneName", "Procedural"), json.dumps(action.get("house", "")))
        elif name == "ChangeResolution":
            self._size = action["x"], action["y"]
        elif name == "Initialize":
            self._fov, self._near, self._far = (
                action[key] for key in ("fieldOfView", "cameraNearPlane", "cameraFarPlane")
            )
            return {"cameraNearPlane": self._near, "cameraFarPlane": self._far}
        elif name == "GetReachablePositions":
            return list(map(_xyz, self._reachable))
        elif name == "GetScenesInBuild":
            return _SCENES
        else:
            raise _Failure(f"Invalid action: {name}")
        return None

    def fields(self, outcome: dict[str, Any], sequence: int) -> dict[int, bytes]:
        (width, height), down = self._size, math.radians(self._horizon)
        eye = self._position + np.array([0, _EYE_HEIGHT - _BODY_HEIGHT, 0])
        level, right, sky = _toward(self._yaw), _toward(self._yaw + 90), np.array([0, 1, 0])
        forward, up = level * math.cos(down) - sky * math.sin(down), level * math.sin(down) + sky * math.cos(down)
        # Rays whose rows run upwards, as Unity reads its textures out.
        pose = np.eye(4)
        pose[:3] = np.column_stack([right, up, forward, eye - _ROOM_AT])[_SWAP]
        pixels = 0.5 * height / math.tan(math.radians(0.5 * self._fov))
        seen = self._caster.render(
            Camera(width, height, pixels, pixels, width / 2 - 0.5, height / 2 - 0.5), pose, noise=0
        )
        depth = np.where(seen.frame.depth > 0, seen.frame.depth, self._far) * (self._far - self._near) / self._far
        colors = np.array([[n * 67 % 256, n // 256, n % 256, 255] for n in range(1, len(self._objects) + 2)], np.uint8)
        agent = {
            "sceneName": self._name,
            "screenWidth": width,
            "screenHeight": height,
            "fov": self._fov,
            "depthFormat": "Meters",
            "cameraPosition": _xyz(eye),
            "agent": {
                "position": _xyz(self._position),
                "rotation": {"x": 0.0, "y": self._yaw, "z": 0.0},
                "cameraHorizon": self._horizon,
            },
            "objects": self._objects,
            "colors": [
                {"name": one["objectId"], "color": colors[n, :3].tolist()} for n, one in enumerate(self._objects)
            ],
            "thirdPartyCameras": [],
            "errorCode": None,
            **outcome,
        }
        return {
            _METADATA: msgpack.dumps({"agents": [agent], "sequenceId": sequence, "activeAgentId": 0}),
            _COLOR: seen.frame.color.tobytes(),
            _DEPTH: depth.astype(np.float32).tobytes(),
            _INSTANCES: colors[seen.instances].tobytes(),
        }


def _send(pipe: BinaryIO, fields: dict[int, bytes]) -> None:
    pipe.write(b"".join(_HEADER.pack(kind, len(body)) + body for kind, body in [*fields.items(), (_END, b"")]))
    pipe.flush()


def write_executable(path: Path, furniture: Path | None) -> Path:
    """A script that runs the stand-in with this Python. With no `furniture`, rooms have plain shapes."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); import {__name__} as own; own.main()"
    command = shlex.join([sys.executable, "-c", start, *([f"--furniture={furniture}"] if furniture else [])])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nOMP_NUM_THREADS=1 exec {command} "$@"\n')
    path.chmod(0o755)
    return path.resolve()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--furniture", type=Path)
    parser.add_argument("-screen-width", type=int)
    parser.add_argument("-screen-height", type=int)
    args = parser.parse_known_args()[0]
    world = _World(MeshLibrary(args.furniture, lambda model: model.held_out), args.screen_width, args.screen_height)
    done = {"lastActionSuccess": True, "errorMessage": "", "actionReturn": None}
    with Path(os.environ["AI2THOR_FIFO_SERVER_PIPE_PATH"]).open("wb") as events:
        _send(events, world.fields(done, 0))
        with Path(os.environ["AI2THOR_FIFO_CLIENT_PIPE_PATH"]).open("rb") as actions:
            while header := actions.read(_HEADER.size):
                kind, length = _HEADER.unpack(header)
                if kind == _ACTION:
                    action = json.loads(actions.read(length))
                    try:
                        outcome = done | {"actionReturn": world.act(action)}
                    except _Failure as failure:
                        outcome = done | {"lastActionSuccess": False, "errorMessage": str(failure)}
                    _send(events, world.fields(outcome, action["sequenceId"]))

"""AI2-THOR's metadata in ROS's terms.

Unity is left-handed with y up, and measures in degrees: ROS (x, y, z) is Unity (z, -x, y), yaw changes sign, and a
positive horizon looks down.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from refer_nodes.classes.thor import thor_types
from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transforms import looking
from refer_nodes.scene import Pose2D, Scene, SceneObject
from refer_nodes.words import label_name

Metadata = Mapping[str, Any]
NEAR, FAR = 0.01, 20.0  # the clipping planes that we ask for, in metres
GRID = 0.25  # metres between reachable positions
_FLOOR_THICKNESS = 0.02


def position(point: Mapping[str, float]) -> Vector3:
    return point["z"], -point["x"], point["y"]


def aligned_box(entry: Metadata) -> Box:
    """Of one of the metadata's `objects`."""
    bounds = entry["axisAlignedBoundingBox"]
    return Box(position(bounds["center"]), (bounds["size"]["z"], bounds["size"]["x"], bounds["size"]["y"]))


def robot_pose(metadata: Metadata) -> Pose2D:
    x, y, _ = position(metadata["agent"]["position"])
    return Pose2D(x, y, math.remainder(-math.radians(metadata["agent"]["rotation"]["y"]), math.tau))


def map_from_camera(metadata: Metadata) -> np.ndarray:
    pitch = math.radians(metadata["agent"]["cameraHorizon"])
    return looking(position(metadata["cameraPosition"]), robot_pose(metadata).yaw, pitch)


def camera(metadata: Metadata) -> Camera:
    """The field of view is vertical."""
    width, height = metadata["screenWidth"], metadata["screenHeight"]
    focal = height / 2 / math.tan(math.radians(metadata["fov"]) / 2)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def metres(depth: np.ndarray) -> np.ndarray:
    """The simulator's depth is planar, and short by (far - near) / far. Its far plane is no surface."""
    true = depth * np.float32(FAR / (FAR - NEAR))
    return np.where(true < 0.99 * FAR, true, np.float32(0))


def _true_object(entry: Metadata) -> SceneObject:
    kind, box = entry["objectType"], aligned_box(entry)
    label = thor_types().names.get(kind) or label_name(kind)
    if label == "floor":  # Unity's is a slab up to 1.4 m thick, and a map's lies at the height of its centre
        box = Box((*box.center[:2], box.top), (*box.size[:2], _FLOOR_THICKNESS))
    return SceneObject(entry["objectId"], label, box)


def true_scene(metadata: Metadata) -> Scene:
    objects = map(_true_object, metadata["objects"])
    return Scene(tuple(item for item in objects if item.box.volume > 0), robot=robot_pose(metadata))


def teleport(to: Pose2D, metadata: Metadata) -> dict[str, Any]:
    """The action that sets the agent down there, at its present height and horizon."""
    agent = metadata["agent"]
    return {
        "action": "Teleport",
        "position": {"x": -to.y, "y": agent["position"]["y"], "z": to.x},
        "rotation": {"x": 0, "y": -math.degrees(to.yaw) % 360, "z": 0},
        "horizon": round(agent["cameraHorizon"], 1),
    }


def look(down: float, metadata: Metadata) -> dict[str, Any]:
    """Not `LookDown`, which RoboTHOR's LoCoBot takes only in steps of 30°."""
    return {"action": "Teleport", "horizon": round(metadata["agent"]["cameraHorizon"] + math.degrees(down), 1)}


def steps(forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> list[dict[str, Any]]:
    """The actions for a motion in the robot's frame, in metres and radians. Each takes a positive amount."""
    motions = (
        (math.degrees(turn), "RotateLeft", "RotateRight", "degrees"),  # first, so that a blocked agent can turn away
        (forward, "MoveAhead", "MoveBack", "moveMagnitude"),
        (left, "MoveLeft", "MoveRight", "moveMagnitude"),
    )
    return [
        {"action": positive if amount > 0 else negative, name: abs(amount)}
        for amount, positive, negative, name in motions
        if abs(amount) > 1e-6
    ]

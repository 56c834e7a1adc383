"""Where a robot could stand to face an object."""

import math

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.scene import Pose2D, Scene

_SEARCH = 2.5  # metres round the object's footprint
_STEP = 0.1
_ROBOT_HEIGHT = 1.5


def footprint_distance(box: Box, spots: np.ndarray) -> np.ndarray:
    return np.linalg.norm((np.abs(box.to_local(spots)[:, :2]) - np.array(box.size[:2]) / 2).clip(min=0), axis=1)


def approach_pose(scene: Scene, target: Box, clearance: float) -> Pose2D | None:
    """A spot `clearance` metres from everything, if there is one; on floor that was seen, if the map has points."""
    floor = floor_at(scene, target.center[2])
    reach = min(max(target.size[:2]) / 2, 10.0) + _SEARCH
    steps = np.arange(-reach, reach, _STEP)
    spots = np.stack([*np.meshgrid(steps, steps), np.zeros((len(steps),) * 2)], axis=-1).reshape(-1, 3)
    spots += (*target.center[:2], floor)
    for box in (box for item in scene.objects if item.label.lower() != "floor" for box in item.boxes):
        near = math.dist(box.center[:2], target.center[:2]) < 1.5 * reach + max(box.size)
        if near and box.top > floor + 0.1 and box.bottom < floor + _ROBOT_HEIGHT:
            spots = spots[footprint_distance(box, spots) > clearance]
    if scene.cloud is not None and len(scene.cloud) and len(spots):
        points, height = scene.cloud.points[:, :2], scene.cloud.points[:, 2] - floor
        obstacles, ground = (
            KDTree(points[(height > 0.12) & (height < _ROBOT_HEIGHT)]),
            KDTree(points[np.abs(height) < 0.08]),
        )
        # A few stray points are sensor noise, not an obstacle.
        spots = spots[
            (obstacles.query(spots[:, :2], [3])[0][:, 0] > clearance) & (ground.query(spots[:, :2])[0] < 0.15)
        ]
    if not len(spots):
        return None
    home = (
        (scene.robot.x, scene.robot.y)
        if scene.robot
        else np.mean([item.box.center[:2] for item in scene.objects], axis=0)
    )
    cost = np.abs(footprint_distance(target, spots) - clearance - 0.2) + 0.15 * np.linalg.norm(
        spots[:, :2] - home, axis=1
    )
    x, y, _ = spots[cost.argmin()].tolist()
    return Pose2D(x, y, math.atan2(target.center[1] - y, target.center[0] - x))

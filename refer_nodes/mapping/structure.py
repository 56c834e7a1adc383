"""The floor and the walls."""

from collections import deque

import numpy as np

from refer_nodes.geometry.boxes import Box, fit_box, vector3, yaw_rotation
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.scene import SceneObject

_SAME_FLOOR = 0.15
_SAME_WALL = 0.2
_WALL_REACHES = 1.3  # metres above the floor; counters and the sides of furniture end below it
_FLOOR_THICKNESS = 0.04


def _joined(wall: Box, other: Box) -> Box | None:
    """One box over both, if they are stretches of one wall."""
    wall, other = sorted((wall, other), key=lambda box: -box.size[0])
    corners = wall.to_local(other.corners())
    half = np.array(wall.size) / 2
    apart = abs(corners[:, 1].mean()) > _SAME_WALL or abs(np.sin(wall.yaw - other.yaw)) > 0.3
    if apart or corners[:, 0].min() > half[0] + 0.5 or corners[:, 0].max() < -half[0] - 0.5:
        return None
    low, high = np.minimum(corners.min(axis=0), -half), np.maximum(corners.max(axis=0), half)
    low[1], high[1] = -half[1], half[1]
    return Box(vector3(wall.to_map((low + high) / 2)), vector3(high - low), wall.yaw)


class Structure:
    def __init__(self, saved: list[SceneObject] | None = None) -> None:
        self._saved = saved or None
        self._floors = deque((item.box.top for item in saved or [] if item.label == "floor"), maxlen=200)
        self._stretches = [item.box for item in saved or [] if item.label == "wall"]

    @property
    def floor(self) -> float | None:
        """The lowest level that several views agree on. Views that see no floor report a table top instead."""
        if not self._floors:
            return None
        heights = np.array(self._floors)
        lowest = np.quantile(heights, 0.1, method="lower")
        return float(np.median(heights[np.abs(heights - lowest) < _SAME_FLOOR]))

    @property
    def walls(self) -> list[Box]:
        floor = self.floor
        return [wall for wall in self._stretches if floor is None or wall.top > floor + _WALL_REACHES]

    def add(self, floor: float | None, walls: list[Box]) -> None:
        self._saved = None
        if floor is not None:
            self._floors.append(floor)
        for wall in walls:
            place = len(self._stretches)
            for index in reversed(range(len(self._stretches))):
                if joined := _joined(wall, self._stretches[index]):
                    wall, place = joined, index
                    del self._stretches[index]
            self._stretches.insert(place, wall)

    def move(self, transform: np.ndarray) -> None:
        self._stretches = [wall.moved(heading_of(transform[:3, 0]), transform[:3, 3]) for wall in self._stretches]
        self._floors.extend([self._floors.popleft() + transform[2, 3] for _ in range(len(self._floors))])

    def objects(self, points: np.ndarray) -> list[SceneObject]:
        """`points` are all that the map has seen."""
        if self._saved is not None:
            return self._saved
        floor, walls = self.floor, self.walls
        objects = [SceneObject(f"wall-{number}", "wall", wall) for number, wall in enumerate(walls, 1)]
        if floor is not None and len(points):
            sample = points[:: max(1, len(points) // 5000)].astype(float)
            yaw = Layout(walls).common_yaw if walls else fit_box(sample).yaw
            low, high = np.quantile(sample @ yaw_rotation(yaw), [0.02, 0.98], axis=0)
            low[2], high[2] = floor - _FLOOR_THICKNESS, floor
            objects.append(
                SceneObject(
                    "floor", "floor", Box(vector3(yaw_rotation(yaw) @ (low + high) / 2), vector3(high - low), yaw)
                )
            )
        return objects

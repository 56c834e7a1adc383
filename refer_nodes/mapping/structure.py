"""The floor and the walls."""

from collections import deque
from dataclasses import replace

import numpy as np

from refer_nodes.geometry.boxes import Box, fit_box, vector3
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
    if np.abs(corners[:, 1]).max() > _SAME_WALL or corners[:, 0].min() > half[0] + 0.5 or corners[:, 0].max() < -half[0] - 0.5:
        return None
    low, high = np.minimum(corners.min(axis=0), -half), np.maximum(corners.max(axis=0), half)
    low[1], high[1] = -half[1], half[1]
    return Box(vector3(wall.to_map((low + high) / 2)), vector3(high - low), wall.yaw)


class Structure:
    def __init__(self, saved: list[SceneObject] | None = None) -> None:
        self._saved = saved or None
        self._floors = deque((item.box.top for item in saved or [] if item.label == "floor"), maxlen=200)
        self._walls = [item.box for item in saved or [] if item.label == "wall"]

    @property
    def floor(self) -> float | None:
        """The lowest level that several views agree on. Views that see no floor report a table top instead."""
        if not self._floors:
            return None
        heights = np.array(self._floors)
        lowest = np.quantile(heights, 0.1, method="lower")
        return float(np.median(heights[np.abs(heights - lowest) < _SAME_FLOOR]))

    def add(self, floor: float | None, walls: list[Box]) -> None:
        self._saved = None
        if floor is not None:
            self._floors.append(floor)
        for wall in walls:
            place = len(self._walls)
            for index in reversed(range(len(self._walls))):
                if joined := _joined(wall, self._walls[index]):
                    wall, place = joined, index
                    del self._walls[index]
            self._walls.insert(place, wall)

    def objects(self, points: np.ndarray) -> list[SceneObject]:
        """`points` are all that the map has seen."""
        if self._saved is not None:
            return self._saved
        floor = self.floor
        walls = [wall for wall in self._walls if floor is None or wall.top > floor + _WALL_REACHES]
        objects = [SceneObject(f"wall-{number}", "wall", wall) for number, wall in enumerate(walls, 1)]
        if floor is not None and len(points):
            box = fit_box(points[:: max(1, len(points) // 5000)].astype(float), trim=0.005)
            flat = replace(box, center=(*box.center[:2], floor - _FLOOR_THICKNESS / 2), size=(*box.size[:2], _FLOOR_THICKNESS))
            objects.append(SceneObject("floor", "floor", flat))
        return objects

"""The floors and the walls."""

from collections import defaultdict, deque
from functools import cached_property

import numpy as np

from refer_nodes.geometry.boxes import Box, fit_box, vector3, yaw_rotation
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.storeys import LEAST_STOREY, Storeys
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.scene import SceneObject

_SAME_FLOOR = 0.15
_SAME_WALL = 0.2
_WALL_REACHES = 1.3  # metres above the floor; counters and the sides of furniture end below it
_FLOOR_THICKNESS = 0.04
_HIGHEST_TOP = 1.3  # metres above the floor, of a level surface that a view may take for it
_MEMORY, _BAND = 200, 0.5  # the latest views count in each band of heights, so that no storey is forgotten
_HIGHEST_CAMERA, _CAMERA_RISE = 2.3, 0.6  # metres above its floor, unless it is usually higher; above the usual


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


def _storeys(levels: np.ndarray) -> Storeys:
    """From the lowest level surface of each view. Views that see no floor report a table top, or a stair."""
    floors: list[float] = []
    while len(levels := np.sort(levels)):
        usual = levels[np.argmax(np.searchsorted(levels, levels + _SAME_FLOOR) - np.arange(len(levels)))]
        near = levels[np.abs(levels - usual) < _HIGHEST_TOP + _SAME_FLOOR]
        lowest = np.quantile(near, 0.1, method="lower")
        floors.append(float(np.median(near[np.abs(near - lowest) < _SAME_FLOOR])))
        levels = levels[np.abs(levels - floors[-1]) >= LEAST_STOREY]
    return Storeys(tuple(sorted(floors)))


class Structure:
    def __init__(self, saved: list[SceneObject] | None = None) -> None:
        self._saved = saved or None
        self._levels: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=_MEMORY))
        self._camera_heights: deque[float] = deque(maxlen=_MEMORY)
        self._stretches = [item.box for item in saved or [] if item.label == "wall"]
        for floor in (item for item in saved or [] if item.label == "floor"):
            self._add_level(floor.box.top)

    def _add_level(self, height: float) -> None:
        self._levels[round(height / _BAND)].append(height)
        self.__dict__.pop("storeys", None)

    @cached_property
    def storeys(self) -> Storeys:
        return _storeys(np.array([height for band in self._levels.values() for height in band]))

    def floor_below(self, camera: float) -> float | None:
        """The floor of the storey that a camera at this height is on; None if that storey is new."""
        floor = self.storeys.floor_under(camera)
        highest = max(_HIGHEST_CAMERA, float(np.median(self._camera_heights or [0])) + _CAMERA_RISE)
        return floor if floor is not None and -_HIGHEST_TOP < camera - floor < highest else None

    def walls_on(self, floor: float | None) -> list[Box]:
        """With no floor, those of any storey."""
        under = ((wall, self.storeys.floor_under(wall.center[2])) for wall in self._stretches)
        return [wall for wall, own in under if own is None or (floor in (own, None) and wall.top > own + _WALL_REACHES)]

    def add(self, floor: float | None, walls: list[Box], camera: float | None = None) -> None:
        self._saved = None
        if floor is not None:
            self._add_level(floor)
            self._camera_heights.extend([] if camera is None else [camera - floor])
        for wall in walls:
            place = len(self._stretches)
            for index in reversed(range(len(self._stretches))):
                if self._on_one_storey(wall, other := self._stretches[index]) and (joined := _joined(wall, other)):
                    wall, place = joined, index
                    del self._stretches[index]
            self._stretches.insert(place, wall)

    def _on_one_storey(self, first: Box, second: Box) -> bool:
        heights = first.center[2], second.center[2]  # the upper storey's floor may not have been seen yet
        return abs(heights[0] - heights[1]) < LEAST_STOREY and len(set(self.storeys.number(heights))) == 1

    def move(self, transform: np.ndarray) -> None:
        self._stretches = [wall.moved(heading_of(transform[:3, 0]), transform[:3, 3]) for wall in self._stretches]
        levels = [height for band in self._levels.values() for height in band]
        self._levels.clear()
        for height in levels:
            self._add_level(height + transform[2, 3])

    def objects(self, points: np.ndarray) -> list[SceneObject]:
        """`points` are all that the map has seen."""
        if self._saved is not None:
            return self._saved
        objects = [SceneObject(f"wall-{number}", "wall", wall) for number, wall in enumerate(self.walls_on(None), 1)]
        sample = points[:: max(1, len(points) // (5000 * max(1, len(self.storeys.floors))))].astype(float)
        for number, floor in enumerate(self.storeys.floors):
            if len(own := sample[self.storeys.number(sample[:, 2]) == number]):
                walls = self.walls_on(floor)
                yaw = Layout(walls).common_yaw if walls else fit_box(own).yaw
                low, high = np.quantile(own @ yaw_rotation(yaw), [0.02, 0.98], axis=0)
                low[2], high[2] = floor - _FLOOR_THICKNESS, floor
                box = Box(vector3(yaw_rotation(yaw) @ (low + high) / 2), vector3(high - low), yaw)
                objects.append(SceneObject(f"floor-{number + 1}" if number else "floor", "floor", box))
        return objects

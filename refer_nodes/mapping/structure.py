"""The floors and the walls."""

from collections import defaultdict, deque
from functools import cached_property, partial

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.storeys import LEAST_STOREY, Storeys
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.mapping.config import MAP
from refer_nodes.scene import SceneObject

_MEMORY, _BAND = 200, 0.5  # the latest views count in each band of heights, so that no storey is forgotten


def _joined(wall: Box, other: Box) -> Box | None:
    """One box over both, if they are stretches of one wall."""
    wall, other = sorted((wall, other), key=lambda box: -box.size[0])
    corners = wall.to_local(other.corners())
    half, (along, across, turn) = np.array(wall.size) / 2, MAP.same_wall
    apart = abs(corners[:, 1].mean()) > across or abs(np.sin(wall.yaw - other.yaw)) > turn
    if apart or corners[:, 0].min() > half[0] + along or corners[:, 0].max() < -half[0] - along:
        return None
    low, high = np.minimum(corners.min(axis=0), -half), np.maximum(corners.max(axis=0), half)
    low[1], high[1] = -half[1], half[1]
    return Box(vector3(wall.to_map((low + high) / 2)), vector3(high - low), wall.yaw)


def _storeys(levels: np.ndarray) -> Storeys:
    """From the lowest level surface of each view. Views that see no floor report a table top, or a stair."""
    floors: list[float] = []
    while len(levels := np.sort(levels)):
        usual = levels[np.argmax(np.searchsorted(levels, levels + MAP.same_floor) - np.arange(len(levels)))]
        near = levels[np.abs(levels - usual) < MAP.highest_top + MAP.same_floor]
        lowest = np.quantile(near, 0.1, method="lower")
        floors.append(float(np.median(near[np.abs(near - lowest) < MAP.same_floor])))
        levels = levels[np.abs(levels - floors[-1]) >= LEAST_STOREY]
    return Storeys(tuple(sorted(floors)))


class Structure:
    def __init__(self, given: list[SceneObject] | None = None) -> None:
        self.given = given or None  # until a view adds to them
        self._bands: dict[int, deque[tuple[float, int]]] = defaultdict(partial(deque, maxlen=_MEMORY))
        self.camera_heights: deque[float] = deque(maxlen=_MEMORY)
        self.stretches = [(item.box, 0) for item in given or [] if item.label == "wall"]  # each with its last keyframe
        for floor in (item for item in given or [] if item.label == "floor"):
            self.add_level(floor.box.top, 0)

    @property
    def levels(self) -> list[tuple[float, int]]:
        """Each view's lowest level surface, and its keyframe."""
        return [level for band in self._bands.values() for level in band]

    def add_level(self, height: float, keyframe: int) -> None:
        self._bands[round(height / _BAND)].append((float(height), keyframe))
        self.__dict__.pop("storeys", None)

    @cached_property
    def storeys(self) -> Storeys:
        return _storeys(np.array([height for height, _ in self.levels]))

    def floor_below(self, camera: float) -> float | None:
        """The floor of the storey that a camera at this height is on; None if that storey is new."""
        floor = self.storeys.floor_under(camera)
        highest = max(MAP.highest_camera, float(np.median(self.camera_heights or [0])) + MAP.camera_rise)
        return floor if floor is not None and -MAP.highest_top < camera - floor < highest else None

    def walls_on(self, floor: float | None) -> list[Box]:
        """With no floor, those of any storey."""
        under = ((wall, self.storeys.floor_under(wall.center[2])) for wall, _ in self.stretches)
        return [
            wall for wall, own in under if own is None or (floor in (own, None) and wall.top > own + MAP.wall_reaches)
        ]

    def add(self, floor: float | None, walls: list[Box], camera: float | None = None, keyframe: int = 0) -> None:
        self.given = None
        if floor is not None:
            self.add_level(floor, keyframe)
            self.camera_heights.extend([] if camera is None else [float(camera - floor)])
        for wall in walls:
            place = len(self.stretches)
            for index in reversed(range(len(self.stretches))):
                if self._on_one_storey(wall, other := self.stretches[index][0]) and (joined := _joined(wall, other)):
                    wall, place = joined, index
                    del self.stretches[index]
            self.stretches.insert(place, (wall, keyframe))

    def _on_one_storey(self, first: Box, second: Box) -> bool:
        heights = first.center[2], second.center[2]  # the upper storey's floor may not have been seen yet
        return abs(heights[0] - heights[1]) < LEAST_STOREY and len(set(self.storeys.number(heights))) == 1

    def move(self, transforms: np.ndarray) -> None:
        """By (K, 4, 4), one for each keyframe."""
        self.stretches = [
            (wall.moved(heading_of(transforms[keyframe, :3, 0]), transforms[keyframe, :3, 3]), keyframe)
            for wall, keyframe in self.stretches
        ]
        levels = self.levels
        self._bands.clear()
        for height, keyframe in levels:
            self.add_level(height + transforms[keyframe, 2, 3], keyframe)

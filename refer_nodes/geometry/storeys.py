"""A building's floors, by their heights."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refer_nodes.scene import Scene, SceneObject

LEAST_STOREY = 2.0  # metres from floor to floor; a level nearer than this is a table, a stage or a landing
_SUNKEN = 0.15  # a floor's own points lie this far below it, through noise


@dataclass(frozen=True)
class Storeys:
    floors: tuple[float, ...] = ()  # from the lowest up

    @staticmethod
    def of(objects: Sequence[SceneObject]) -> "Storeys":
        """Each storey's largest floor object counts. With none, the lowest object stands on the floor."""
        floors: list[float] = []
        boxes = (item.box for item in objects if item.label.lower() == "floor")
        for height in (box.center[2] for box in sorted(boxes, key=lambda box: -box.size[0] * box.size[1])):
            if all(abs(height - other) >= LEAST_STOREY for other in floors):
                floors.append(height)
        return Storeys(tuple(sorted(floors)) or (min((item.box.bottom for item in objects), default=0.0),))

    def number(self, heights: Any) -> Any:
        """The storey of each height, from 0. What lies below the lowest floor counts to it."""
        return np.searchsorted(np.subtract(self.floors[1:], _SUNKEN), heights)

    def floors_under(self, heights: np.ndarray) -> np.ndarray:
        return np.array(self.floors)[self.number(heights)]

    def floor_under(self, height: float) -> float | None:
        return self.floors[bisect_left(self.floors, height + _SUNKEN, 1) - 1] if self.floors else None


def floor_at(scene: Scene, height: float = -math.inf) -> float:
    """Of the storey at that height, or else of the lowest."""
    return float(Storeys.of(scene.objects).floors_under(np.array(height)))

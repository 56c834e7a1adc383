"""How a Scene's objects stand towards each other, where their arms and supports say more than their boxes do."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.relations import CONTACT, is_lifted
from refer_nodes.scene import SceneObject

_OFF_SURFACE = 0.3  # metres: the gap to a thing whose box reaches under an object, though its surface does not


class ObjectLayout(Layout):
    def __init__(self, objects: Sequence[SceneObject]) -> None:
        super().__init__([item.box for item in objects])
        self._objects, counts = objects, np.array([len(item.boxes) for item in objects], int)
        self._parts, self._starts = Layout([box for item in objects for box in item.boxes]), counts.cumsum() - counts

    def _over_parts(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        if len(values) == len(self._starts):
            return values
        return combine.reduceat(combine.reduceat(values, self._starts, axis=0), self._starts, axis=1)

    @cached_property
    def _overlap(self) -> np.ndarray:
        area = self._parts.length * self._parts.width
        shared = self._over_parts(np.add, self._parts.covered * area[:, None])
        return shared / np.add.reduceat(area, self._starts)[:, None] if len(area) > len(shared) else self._parts.covered

    @cached_property
    def _beside(self) -> np.ndarray:
        """Pairs where one seems to be carried by the other's box, but rests on something that stands beside that."""
        index = {item.id: number for number, item in enumerate(self._objects)}
        holder = np.array([index.get(item.support.id, -1) if item.support else -1 for item in self._objects], int)
        lifted = is_lifted(self.bottom[:, None] - self.bottom[None], self.size[None, :, 2])
        seems = (self._overlap > 0) & lifted & (self.rise < CONTACT) & (holder >= 0)[:, None]
        # Its holder is not the other, nor is it carried by the other in turn. Two boxes of one thing both carry it.
        apart = ~lifted[holder] & (self._overlap.T[holder] < 0.5)
        beside = seems & apart & (self._overlap[holder] > 0) & (self.volume[:, None] < self.volume[None])
        return beside | beside.T

    @cached_property
    def gap(self) -> np.ndarray:
        return np.maximum(self._over_parts(np.minimum, self._parts.gap), _OFF_SURFACE * self._beside)

    @cached_property
    def covered(self) -> np.ndarray:
        return self._overlap * ~self._beside

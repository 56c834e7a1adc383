"""How a set of boxes stand towards each other."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from refer_nodes.geometry.boxes import MIN_SIDE, Box


class Layout:
    """Measures of N boxes. Entry [i, j] of an (N, N) array says how i stands towards j.

    No measure depends on the map's origin or yaw, or on which side of a box its yaw points to.
    """

    def __init__(self, boxes: Sequence[Box]) -> None:
        self.center = np.array([box.center for box in boxes]).reshape(-1, 3)
        self.size = np.array([box.size for box in boxes]).reshape(-1, 3).clip(min=MIN_SIDE)
        self.yaw = np.array([box.yaw for box in boxes])
        self.bottom = self.center[:, 2] - self.size[:, 2] / 2
        self.top = self.center[:, 2] + self.size[:, 2] / 2
        self.length = self.size[:, :2].max(axis=1)
        self.width = self.size[:, :2].min(axis=1)
        self.volume = self.size.prod(axis=1)
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        self.axes = np.stack([cos, sin, -sin, cos], axis=-1).reshape(-1, 2, 2)  # (N, own axis, xy)

    @property
    def common_yaw(self) -> float:
        """The direction, up to quarter turns, that the long boxes share."""
        return float(np.angle((self.length**2 * np.exp(4j * self.yaw)).sum()) / 4)

    def reach(self, directions: np.ndarray) -> np.ndarray:
        """(N, D): how far each footprint extends from its centre along (D, 2) unit directions."""
        return (np.abs(self.axes @ directions.T) * self.size[:, :2, None] / 2).sum(axis=1)

    @cached_property
    def offset(self) -> np.ndarray:
        """(N, N, 3): from j's centre to i's."""
        return self.center[:, None] - self.center[None]

    @cached_property
    def distance(self) -> np.ndarray:
        """Between centres, seen from above."""
        return np.linalg.norm(self.offset[..., :2], axis=-1)

    @cached_property
    def _along_other(self) -> tuple[np.ndarray, np.ndarray]:
        """Along j's two axes: the space between the footprints (negative in overlap), and i's reach."""
        count = len(self.center)
        reach = self.reach(self.axes.reshape(-1, 2)).reshape(count, count, 2)
        apart = np.abs((self.offset[:, :, None, :2] * self.axes[None]).sum(axis=-1))
        return apart - reach - self.size[None, :, :2] / 2, reach

    @cached_property
    def gap(self) -> np.ndarray:
        """Between footprints; exact for boxes whose sides are parallel, else a close lower bound."""
        gap = np.linalg.norm(self._along_other[0].clip(min=0), axis=-1)
        return np.maximum(gap, gap.T)

    @cached_property
    def rise(self) -> np.ndarray:
        """From j's top up to i's bottom."""
        return self.bottom[:, None] - self.top[None]

    @cached_property
    def clearance(self) -> np.ndarray:
        """Between the boxes, in 3D."""
        return np.hypot(self.gap, np.maximum(self.rise, self.rise.T).clip(min=0))

    @cached_property
    def covered(self) -> np.ndarray:
        """The share of i's footprint that lies within j's."""
        space, reach = self._along_other
        shared = np.minimum((-space).clip(min=0), np.minimum(2 * reach, self.size[None, :, :2]))
        return (shared / (2 * reach)).prod(axis=-1)

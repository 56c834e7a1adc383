"""The room that a set of boxes implies."""

from functools import cached_property

import numpy as np

from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.layout import Layout


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def viewers_right(front: np.ndarray) -> np.ndarray:
    """(..., 2): the right hand of someone who faces a thing whose front points at them."""
    return np.stack([-front[..., 1], front[..., 0]], axis=-1)


class RoomFrame:
    """The rectangle round all boxes, turned to the direction that most of them share."""

    def __init__(self, layout: Layout, floor_height: float) -> None:
        self._layout = layout
        self.yaw = layout.common_yaw
        self.axes = yaw_rotation(self.yaw)[:2, :2].T  # (axis, xy)
        along, reach = layout.center[:, :2] @ self.axes.T, layout.reach(self.axes)
        low, high = (along - reach).min(axis=0), (along + reach).max(axis=0)
        self.size = high - low
        self.origin = np.array([*((low + high) / 2 @ self.axes), floor_height])
        # (N, axis, low or high side): from each footprint to the room's four sides.
        self.side_gaps = np.stack([along - reach - low, high - along - reach], axis=-1)

    def to_room(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ yaw_rotation(self.yaw)

    @cached_property
    def inward(self) -> np.ndarray:
        """(N, 2): from each box to the middle of the room."""
        return self.origin[:2] - self._layout.center[:, :2]

    @cached_property
    def front(self) -> np.ndarray:
        """(N, 2): each box's likely front. Furniture backs onto a wall, and is seen from the room."""
        layout = self._layout
        depth = 2 * layout.reach(self.axes)
        thin = (layout.width < 0.4 * layout.length)[:, None]
        edge_on = depth > depth[:, ::-1] + 1e-6
        cost = (self.side_gaps + (edge_on * np.where(thin, 10.0, 0.25))[..., None]).reshape(-1, 4)
        normals = np.stack([self.axes[0], -self.axes[0], self.axes[1], -self.axes[1]])
        # Blended rather than picked: a box in a corner has no one answer, and ties must not depend on the map's yaw.
        weight = np.exp(-(cost - cost.min(axis=1, keepdims=True)) / 0.1)
        backed = (cost.min(axis=1, keepdims=True) < 0.7) | thin
        return unit(backed * unit(weight @ normals) + 0.05 * unit(self.inward))

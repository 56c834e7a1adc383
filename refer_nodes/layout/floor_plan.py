"""A storey seen from above, in a frame of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refer_nodes.geometry.boxes import Box, yaw_rotation
from refer_nodes.geometry.layout import Layout

_STEP = 2.0**-12  # metres or radians; no short decimal lies halfway between two steps
_FEW_PAIRS = 100_000  # all are measured, which spares a short list the import of SciPy


def snapped(values: np.ndarray) -> np.ndarray:
    """Without the rounding errors of a change of frame, which would settle ties between equal distances."""
    return np.round(values / _STEP) * _STEP


@dataclass(frozen=True)
class PlanFrame:
    """Fixed to the boxes, so that nothing measured in it depends on the map's origin or yaw."""

    origin: np.ndarray  # (3,) on the floor
    yaw: float

    @staticmethod
    def of(boxes: Sequence[Box], floor: float) -> "PlanFrame":
        """Under the first box, and along the direction that most boxes share."""
        first, layout = boxes[0], Layout(boxes)
        layout.yaw = snapped(layout.yaw - first.yaw)
        return PlanFrame(np.array([*first.center[:2], floor]), first.yaw + layout.common_yaw)

    def to_plan(self, points: np.ndarray) -> np.ndarray:
        return snapped((points - self.origin) @ yaw_rotation(self.yaw))

    def footprints(self, boxes: Sequence[Box]) -> "Footprints":
        layout = Layout(boxes)
        yaw = layout.yaw - self.yaw + np.pi / 2 * (layout.size[:, 1] > layout.size[:, 0])
        center = self.to_plan(layout.center)
        along = snapped(np.column_stack([np.cos(yaw), np.sin(yaw)]))
        top = center[:, 2] + layout.size[:, 2] / 2
        return Footprints(center[:, :2], along, layout.length, layout.width, layout.size[:, 2], top)


@dataclass(frozen=True)
class Footprints:
    center: np.ndarray  # (N, 2)
    along: np.ndarray  # (N, 2) unit direction of the longer side
    length: np.ndarray
    width: np.ndarray
    height: np.ndarray
    top: np.ndarray  # above the floor

    def __len__(self) -> int:
        return len(self.center)

    @property
    def reach(self) -> np.ndarray:
        """(N, 2): how far each extends from its centre along the plan's axes."""
        along = np.abs(self.along)
        return (along * self.length[:, None] + along[:, ::-1] * self.width[:, None]) / 2


def nearest(points: np.ndarray, queries: np.ndarray, count: int) -> np.ndarray:
    """(queries, at most `count`) indices into (N, D) `points`, in no order."""
    count = min(count, len(points))
    if not count:
        return np.empty((len(queries), 0), int)
    if len(points) * len(queries) <= _FEW_PAIRS:
        squared = sum((asked[:, None] - given) ** 2 for asked, given in zip(queries.T, points.T, strict=True))
        return np.argpartition(squared, count - 1)[:, :count]
    from scipy.spatial import KDTree

    return KDTree(points).query(queries, count)[1].reshape(len(queries), count)

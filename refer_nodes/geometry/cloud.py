"""Points with optional colours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from refer_nodes.geometry.boxes import Vector3, vector3
from refer_nodes.geometry.voxels import voxel_means

if TYPE_CHECKING:
    from scipy.spatial import KDTree

UNKNOWN_COLOR = 128
_NEAR_ORIGIN = 10_000.0  # metres, within which 32 bits hold a millimetre


def compact(points: np.ndarray) -> np.ndarray:
    """In 32 bits, unless they lie as far out as surveyed coordinates do."""
    far = points.size and max(np.fmax.reduce(points, axis=None), -np.fmin.reduce(points, axis=None)) > _NEAR_ORIGIN
    return points.astype(np.float64 if far else np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray  # (N, 3) float
    colors: np.ndarray | None = None  # (N, 3) uint8 RGB

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: np.ndarray | slice) -> Cloud:
        return Cloud(self.points[index], None if self.colors is None else self.colors[index])

    @cached_property
    def bounds(self) -> tuple[Vector3, Vector3]:
        return vector3([axis.min() for axis in self.points.T]), vector3([axis.max() for axis in self.points.T])

    @cached_property
    def tree(self) -> KDTree:
        from scipy.spatial import KDTree  # slow to import, and a query needs none

        return KDTree(self.points, balanced_tree=False, compact_nodes=False)

    @property
    def measured(self) -> np.ndarray:
        """(N,) mask. Sensors fill what they could not measure with NaN or zeros."""
        return np.isfinite(self.points).all(axis=1) & self.points.any(axis=1)

    @property
    def colors_or_gray(self) -> np.ndarray:
        return np.full((len(self), 3), UNKNOWN_COLOR, np.uint8) if self.colors is None else self.colors

    def moved(self, transform: np.ndarray) -> Cloud:
        return Cloud(compact(self.points @ transform[:3, :3].T + transform[:3, 3]), self.colors)

    def downsampled(self, voxel: float) -> Cloud:
        """One mean point for each occupied voxel."""
        _, means = voxel_means(self.points, voxel, np.hstack([self.points, self.colors_or_gray]))
        return Cloud(means[:, :3], None if self.colors is None else means[:, 3:].round().astype(np.uint8))

    @staticmethod
    def joined(clouds: Sequence[Cloud]) -> Cloud:
        return Cloud(
            np.concatenate([np.empty((0, 3)), *(cloud.points for cloud in clouds)]),
            np.concatenate([np.empty((0, 3), np.uint8), *(cloud.colors_or_gray for cloud in clouds)]),
        )

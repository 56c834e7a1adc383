"""Points gathered over many frames, one for each voxel."""

import numpy as np

from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.geometry.voxels import voxel_keys, voxel_means
from refer_nodes.mapping.config import MAP


def _spread(array: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Its rows where `mask` is set, and zeros between them."""
    longer = np.zeros((len(mask), *array.shape[1:]), array.dtype)
    longer[mask] = array
    return longer


class VoxelCloud:
    """Each voxel has a mean position and colour, and counts the views that were for it and against it."""

    def __init__(self, voxel: float) -> None:
        self.voxel = voxel
        self._keys = np.empty(0, np.int64)
        self._means: np.ndarray = np.empty((0, 6))
        self.hits: np.ndarray = np.empty(0)
        self.misses: np.ndarray = np.empty(0)
        self.keyframes: np.ndarray = np.empty(0, np.int64)  # the last that showed it

    @staticmethod
    def of_table(voxel: float, table: np.ndarray) -> "VoxelCloud":
        if table.shape[1:] != (9,) or not np.isfinite(table).all() or (table[:, 6] <= 0).any():
            raise ValueError("its points are damaged")
        voxels = VoxelCloud(voxel)
        voxels._add(table.astype(float))
        return voxels

    def table(self) -> np.ndarray:
        """(N, 9): position, colour, hits, misses and keyframe."""
        return np.column_stack([self._means, self.hits, self.misses, self.keyframes]).astype(compact(self.points).dtype)

    def __len__(self) -> int:
        return len(self._keys)

    @property
    def points(self) -> np.ndarray:
        return self._means[:, :3]

    def cloud(self, mask: np.ndarray | slice = slice(None)) -> Cloud:
        return Cloud(compact(self._means[mask, :3].copy()), self._means[mask, 3:].round().astype(np.uint8))

    def add(self, cloud: Cloud, hits: np.ndarray | float = 1.0, keyframe: int = 0) -> None:
        counts = [np.broadcast_to(count, len(cloud)) for count in (hits, 0.0, keyframe)]
        self._add(np.column_stack([cloud.points, cloud.colors_or_gray, *counts]))

    def absorb(self, other: "VoxelCloud") -> None:
        self._add(other.table().astype(float))

    def _add(self, table: np.ndarray) -> None:
        first, values = voxel_means(table[:, :3], self.voxel, table)
        keys = voxel_keys(table[first, :3], self.voxel)
        rows = np.searchsorted(self._keys, keys)
        new = np.append(self._keys, -1)[rows] != keys
        rows += new.cumsum() - new
        if new.any():
            is_old = np.ones(len(self) + new.sum(), bool)
            is_old[rows[new]] = False
            self._keys, self._means, self.hits, self.misses, self.keyframes = (
                _spread(array, is_old) for array in (self._keys, self._means, self.hits, self.misses, self.keyframes)
            )
            self._keys[rows] = keys

        total = self.hits[rows] + values[:, 6]
        self._means[rows] += (values[:, :6] - self._means[rows]) * (values[:, 6] / total)[:, None]
        fading = np.minimum(1.0, MAP.voxel_memory / total)
        self.hits[rows], self.misses[rows] = total * fading, (self.misses[rows] + values[:, 7]) * fading
        self.keyframes[rows] = np.maximum(self.keyframes[rows], values[:, 8].round())

    def move(self, transforms: np.ndarray) -> None:
        """By one (4, 4) transform, or by one for each voxel."""
        table = self.table().astype(float)
        table[:, :3] = (transforms[..., :3, :3] @ self.points[..., None])[..., 0] + transforms[..., :3, 3]
        self.keep(np.zeros(len(self), bool))
        self._add(table)

    def hits_at(self, points: np.ndarray) -> np.ndarray:
        if not len(self):
            return np.zeros(len(points))
        keys = voxel_keys(points, self.voxel)
        rows = np.searchsorted(self._keys, keys).clip(max=len(self) - 1)
        return np.where(self._keys[rows] == keys, self.hits[rows], 0.0)

    def keep(self, mask: np.ndarray) -> None:
        if mask.all():
            return
        self._keys, self._means, self.hits, self.misses, self.keyframes = (
            array[mask] for array in (self._keys, self._means, self.hits, self.misses, self.keyframes)
        )

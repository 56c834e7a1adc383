"""Voxel grids as sets of integer keys."""

import numpy as np

_BITS = 21  # three axes fit one int64; at 2 cm, keys repeat only every 40 km
_HALF = 1 << (_BITS - 1)


def voxel_keys(points: np.ndarray, size: float) -> np.ndarray:
    """(N,) int64, equal for the points of one voxel."""
    cells = (np.floor(points / size).astype(np.int64) + _HALF) % (2 * _HALF)
    return (cells[:, 0] << 2 * _BITS) | (cells[:, 1] << _BITS) | cells[:, 2]


def voxel_means(points: np.ndarray, size: float, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each occupied voxel, in key order: the index of one of its points, and the mean of (N, C) values."""
    _, first, inverse, counts = np.unique(
        voxel_keys(points, size), return_index=True, return_inverse=True, return_counts=True
    )
    sums = np.stack([np.bincount(inverse, column, len(first)) for column in values.T], axis=1)
    return first, sums / counts[:, None]

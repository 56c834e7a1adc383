"""The floor of a scan, which drift has tilted and bent."""

from collections.abc import Callable

import numpy as np

from refer_nodes.geometry.voxels import voxel_keys

_CELL = 0.3  # metres
_TOLERANCES = 0.3, 0.2, 0.12, 0.08, 0.05, 0.05  # metres off the last fit, at which a cell stops counting as floor
_STIFFNESS = 1.0  # the cells that it takes to bend a level floor


def _terms(points: np.ndarray) -> np.ndarray:
    x, y = points[:, :2].T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def ground_of(points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The floor's height under any (N, 3) points: a quadric through the lowest of these, which lie about the origin."""
    points = points[np.argsort(points[:, 2])]
    lowest = points[np.unique(voxel_keys(points * [1, 1, 0], _CELL), return_index=True)[1]]
    terms, fitted = _terms(lowest), np.zeros(6)
    for tolerance in _TOLERANCES:
        trusted = terms.T * (1 - ((lowest[:, 2] - terms @ fitted) / tolerance) ** 2).clip(min=0) ** 2
        fitted = np.linalg.solve(trusted @ terms + _STIFFNESS * np.eye(6), trusted @ lowest[:, 2])
    # A cell's lowest point is below its floor by the scan's noise.
    off = points[:, 2] - _terms(points) @ fitted
    fitted[0] += np.median(near) if len(near := off[np.abs(off) < _TOLERANCES[-1]]) else 0
    return lambda above: _terms(above) @ fitted

"""Spin images about a supposed vertical: what lies above, below and round a point, whichever way the room faces."""

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.gravity import turn_onto
from refer_nodes.geometry.voxels import voxel_keys

SPACING = 0.1  # metres between the points of a surface
_NORMAL_SPACING, _NEIGHBOURS = 0.06, 12
_MOST_READ, _MOST_KEPT = 2_000_000, 20_000  # points; of a building, a few rooms are enough
# The bins' outer edges, in metres: away from the vertical, and either way along it.
_RADII = np.array([0.15, 0.3, 0.55, 0.9, 1.5, 2.5])
_RISES = np.array([0.06, 0.18, 0.35, 0.55, 0.8, 1.1, 1.5, 1.9, 2.3, 2.8, 3.5])
_STEP = 0.01  # metres, of the tables that give a length's bin
_RING = np.searchsorted(_RADII, np.arange(_STEP / 2, _RADII[-1] + _STEP, _STEP))
_LAYER = np.searchsorted(
    np.r_[-_RISES[-2::-1], _RISES[:-1]], np.arange(_STEP / 2 - _RISES[-1], _RISES[-1] + _STEP, _STEP)
)
SHAPE = (2 * len(_RISES) - 1, len(_RADII), 3)  # layers from the lowest; rings; level, facing and edge-on surface


def surfaces(cloud: Cloud) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread (N, 3) points in no order, round the origin, and their normals, which may face either way."""
    points = cloud.points[:: 1 + len(cloud) // _MOST_READ]
    fine = Cloud(points - np.median(points, axis=0)).downsampled(_NORMAL_SPACING).points.astype(np.float32)
    fine = np.random.default_rng(0).permutation(fine)
    kept = fine[np.sort(np.unique(voxel_keys(fine, SPACING), return_index=True)[1])]
    kept = kept[np.sort(np.argsort(np.linalg.norm(kept, axis=1))[:_MOST_KEPT])]
    tree = KDTree(fine, balanced_tree=False, compact_nodes=False)
    near = fine[tree.query(kept, np.arange(min(_NEIGHBOURS, len(fine))) + 1)[1]]
    near -= near.mean(axis=1, keepdims=True)
    return kept, np.linalg.eigh(near.swapaxes(1, 2) @ near)[1][..., 0]


def spin_images(points: np.ndarray, normals: np.ndarray, up: np.ndarray, count: int) -> np.ndarray:
    """(count, *SHAPE) round the first points: the log of how much surface each bin holds. For -up, flip the layers."""
    turn = turn_onto(up)[:3, :3].astype(np.float32)
    (x, y, z), (normal_x, normal_y, normal_z) = turn @ points.T, turn @ normals.T
    images, bins = np.zeros((min(count, len(points)), *SHAPE), np.float32), SHAPE[0] * SHAPE[1]
    for index, image in enumerate(images):
        across_x, across_y, rise = x - x[index], y - y[index], z - z[index]
        radius = np.sqrt(across_x**2 + across_y**2)
        near = np.flatnonzero((radius < _RADII[-1]) & (np.abs(rise) < _RISES[-1]))
        radius, level = radius[near], normal_z[near] ** 2
        facing = ((across_x[near] * normal_x[near] + across_y[near] * normal_y[near]) / (radius + 1e-6)) ** 2
        cells = _LAYER[((rise[near] + _RISES[-1]) / _STEP).astype(int)] * SHAPE[1] + _RING[(radius / _STEP).astype(int)]
        for channel, share in enumerate((level, facing, 1 - level - facing)):
            image[..., channel] = np.bincount(cells, share, bins).reshape(SHAPE[:2])
    return np.log1p(images)

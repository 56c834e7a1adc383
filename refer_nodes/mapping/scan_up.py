"""Which way is up in a scan. Phones write y up, CAD programs z, and SLAM whatever its first camera had."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.gravity import PARALLEL, SIGNED_AXES, UP, main_axes, squareness, turn_onto
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.perception.planes import floor_of_cloud

_VOXEL, _COLUMN = 0.06, 0.3  # metres
_MOST_POINTS, _SAMPLES, _NEIGHBOURS = 2_000_000, 15_000, 16
_FEW = 100  # points
_ROOM_AREA = 30.0  # square metres of surface; a smaller scrap says less
_HEADROOM = 2.0  # metres
_SLAB, _TABLES = 0.15, (0.25, 1.1)  # metres: half a floor's thickness, with its noise; the heights of seats and tops
_USUAL_HEIGHT, _HEIGHT_SPREAD, _ODD_HEIGHT = 2.6, 0.3, 3.0  # metres; of its log; the most that it costs
# Log odds for each measure of `_signs`.
_WEIGHTS = np.array([3.0, 4.0, 4.5, -1.0, 1.0, 1.0, 12.0])
_AXIS_COSTS, _NO_AXIS_COST = np.array([0, 3.0, 2.5, 3.0, 4.0, 4.0]), 4.2  # in the order of SIGNED_AXES


def _surfaces(cloud: Cloud) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread points round the origin, and their normals, which may face either way."""
    points = cloud.points[:: 1 + len(cloud) // _MOST_POINTS]
    points = Cloud(points - np.median(points, axis=0)).downsampled(_VOXEL).points
    sample = np.random.default_rng(0).permutation(points)[:_SAMPLES]
    near = points[KDTree(points).query(sample, np.arange(min(_NEIGHBOURS, len(points))) + 1)[1]]
    near -= near.mean(axis=1, keepdims=True)
    return sample, np.linalg.eigh(near.swapaxes(1, 2) @ near)[1][..., 0]


def _inside_outline(points: np.ndarray) -> np.ndarray:
    """(N,) mask of what lies clear of the outer walls, seen from above."""
    sides = ConvexHull(points[:, :2], qhull_options="QJ").equations
    return (points[:, :2] @ sides[:, :2].T + sides[:, 2]).max(axis=1) < -_COLUMN


def _storey_height(heights: np.ndarray, level: np.ndarray) -> float:
    """Up to the first level surface above head height that is about as large as the floor, or else to the top."""
    above = np.sort(heights[level & (heights > _HEADROOM)])
    crowd = np.searchsorted(above, above + 2 * _SLAB) - np.arange(len(above))
    large = crowd > 0.6 * (level & (np.abs(heights) < _SLAB)).sum()
    return max(float(above[large.argmax()] + _SLAB if large.any() else np.quantile(heights, 0.995)), _VOXEL)


def _signs(points: np.ndarray, normals: np.ndarray, up: np.ndarray) -> list[float]:
    """How much it looks like a room with this way up."""
    points, level = points @ turn_onto(up)[:3, :3].T, np.abs(normals @ up) > PARALLEL
    heights = points[:, 2] - floor_of_cloud(points)
    columns, top = voxel_keys(points * [1, 1, 0], _COLUMN), _storey_height(heights, level)

    def share(mask: np.ndarray, low: float, high: float) -> float:
        return float((mask & (heights > low) & (heights < high)).mean())

    floor_cover, ceiling_cover = (
        len(np.unique(columns[level & (np.abs(heights - height) < reach)])) / len(np.unique(columns))
        for height, reach in ((0.0, _SLAB), (top - _SLAB / 2, 1.5 * _SLAB))
    )
    odd_height = min((np.log(top / _USUAL_HEIGHT) / _HEIGHT_SPREAD) ** 2 / 2, _ODD_HEIGHT)
    # Furniture stands on the floor, and its level surfaces are low.
    low, high = (share(~level, start, start + 0.8) + 0.01 for start in (0.1, top - 0.9))
    tops = share(level, *_TABLES) - share(level, _TABLES[1], min(top - 2 * _SLAB, _USUAL_HEIGHT - 2 * _SLAB))
    inner = _inside_outline(points) & (heights > _SLAB) & (heights < min(top - 2 * _SLAB, 2 * _USUAL_HEIGHT))
    return [
        max(floor_cover, ceiling_cover),  # either may be missing, so the furniture must tell which is which
        floor_cover,
        ((inner & (heights < _TABLES[1])).sum() + _FEW / 2) / (inner.sum() + _FEW),
        odd_height,
        np.clip(np.log(low / high), -1, 1),
        np.clip(tops / 0.04, -1, 1),
        squareness(normals, up[None])[0],
    ]


def up_of_scan(cloud: Cloud) -> np.ndarray:
    """z, unless another direction fits clearly better."""
    points, normals = _surfaces(cloud)
    if len(points) < _FEW:
        return UP
    ups = np.vstack([SIGNED_AXES, main_axes(normals)])
    costs = np.r_[_AXIS_COSTS, [_NO_AXIS_COST] * (len(ups) - len(SIGNED_AXES))]
    trust = min(1.0, len(points) * _VOXEL**2 / _ROOM_AREA)
    return ups[np.argmax(trust * np.array([_signs(points, normals, up) for up in ups]) @ _WEIGHTS - costs)]

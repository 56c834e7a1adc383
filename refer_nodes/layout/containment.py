"""Which boxes each point may lie in, without measuring every pair."""

import numpy as np

from refer_nodes.geometry.layout import Layout
from refer_nodes.layout.floor_plan import nearest

_OF_EACH_SIZE = 8  # boxes; more of one size do not fit round a point


def boxes_over(points: np.ndarray, boxes: Layout, below: float, above: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of indexes: a point of (N, 3), and a box that holds it when lengthened by `below` and `above` metres."""
    # Among boxes of about one size, those that hold a point are among the nearest to it.
    sizes = np.floor(np.log2(np.linalg.norm(boxes.size, axis=1)))
    groups = (np.flatnonzero(sizes == size) for size in np.unique(sizes))
    pairs = [np.empty((2, 0), int)]
    for near in (group[nearest(boxes.center[group], points, _OF_EACH_SIZE)] for group in groups):
        offset, height = (points[:, None] - boxes.center[near])[..., None, :2], points[:, 2:]
        within = (np.abs((offset * boxes.axes[near]).sum(axis=-1)) <= boxes.size[near, :2] / 2).all(axis=-1)
        rows, columns = np.nonzero(within & (height > boxes.bottom[near] - below) & (height < boxes.top[near] + above))
        pairs.append(np.array([rows, near[rows, columns]]))
    point, box = np.hstack(pairs)
    return point, box

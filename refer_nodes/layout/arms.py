"""An L- or U-shaped object is laid out as its arms, where one box round it would swallow what stands in its corner."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3, yaw_rotation
from refer_nodes.geometry.layout import Layout
from refer_nodes.layout.containment import boxes_over
from refer_nodes.scene import SceneObject

_CELL, _MOST_CELLS = 0.1, 60  # metres, seen from above; along a side
_LEAST_WIDTH, _LEAST_SPAN = 0.3, 1.0  # metres: of an arm, which a cupboard's two seen faces lack; of the whole
_MOST_ARMS = 3
_YAWS, _SAMPLE, _STRAYS = np.radians(np.arange(-45.0, 45.0, 1.5)), 1000, 0.005  # points; a share of them at each side
_EXPLAINED, _FILLED = 0.88, 0.75  # the arms hold at least this share of what was seen, in at most this of the box
_SAME_FLOOR = 0.15  # metres between two things' bottoms


def _best_rectangle(gains: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns with the greatest sum."""
    sums = np.pad(gains.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    bands = sums[None] - sums[:, None]  # [first row, end row, end column]
    totals = (bands - np.minimum.accumulate(bands, axis=2)) * np.tri(len(sums), k=-1).T[..., None]
    first, end, right = np.unravel_index(totals.argmax(), totals.shape)
    return slice(first, end), slice(bands[first, end, : right + 1].argmin(), right)


def _squared(box: Box, points: np.ndarray) -> Box:
    """Along the object's own sides, where its points pile up. The tightest box round an L may lie askew."""
    sample = points[:: 1 + len(points) // _SAMPLE] - box.center

    def piled(yaw: float) -> float:
        cells = ((sample @ yaw_rotation(yaw))[:, :2] // (_CELL / 2)).astype(int)
        return sum(float(np.square(np.bincount(along - along.min())).sum()) for along in cells.T)

    turned = replace(box, yaw=float(max(_YAWS, key=piled)))
    low, high = np.quantile(turned.to_local(points)[:, :2], [_STRAYS, 1 - _STRAYS], axis=0)
    center, size = turned.to_map(np.r_[(low + high) / 2, 0]), np.r_[(high - low).clip(min=_CELL), box.size[2]]
    return Box(vector3(center), vector3(size), turned.yaw)


def arms_of(box: Box, points: np.ndarray) -> tuple[Box, ...]:
    """Boxes that do not overlap, the largest first. None if the points fill their box, or make no such shape."""
    from scipy.ndimage import binary_closing  # slow to import, and an object list needs none

    box = _squared(box, points)
    size = np.array(box.size[:2])
    cell = size / (shape := np.round(size / _CELL).clip(1, _MOST_CELLS).astype(int))
    seen = np.zeros(shape, bool)
    seen[tuple(((box.to_local(points)[:, :2] + size / 2) // cell).astype(int).clip(0, shape - 1).T)] = True
    seen = binary_closing(np.pad(seen, 1), np.ones((3, 3)))[1:-1, 1:-1]  # a top seen from afar has holes
    gains, taken, arms = np.where(seen, 1.0, -1.0), np.zeros_like(seen), list[Box]()
    while len(arms) < _MOST_ARMS and (seen & taken).sum() < _EXPLAINED * seen.sum():
        rows, columns = _best_rectangle(gains)
        low, high = np.array([[rows.start, columns.start], [rows.stop, columns.stop]]) * cell - size / 2
        if (high - low).min() < _LEAST_WIDTH:
            return ()
        center = box.to_map(np.r_[(low + high) / 2, 0])
        arms.append(Box(vector3(center), vector3(np.r_[high - low, box.size[2]]), box.yaw))
        gains[rows, columns], taken[rows, columns] = -seen.size, True
    fits = len(arms) > 1 and (seen & taken).sum() >= _EXPLAINED * seen.sum() and taken.mean() <= _FILLED
    return tuple(sorted(arms, key=lambda arm: -arm.volume)) if fits else ()


def with_arms(objects: Sequence[SceneObject]) -> list[SceneObject]:
    """Such an object's `box` becomes its largest arm. With nothing in its corner, it keeps the box round it all."""
    laid_out, layout = list(objects), Layout([item.box for item in objects])
    swallowed: dict[int, list[int]] = defaultdict(list)
    # The tightest box round an L may lie along its diagonal, and so hold only half of its corner.
    squares = [
        replace(one.box, size=(side, side, one.box.size[2]))
        for one, side in zip(objects, layout.length.tolist(), strict=True)
    ]
    for inner, outer in zip(*boxes_over(layout.center, Layout(squares), 0.0, 0.0), strict=True):
        # What lies on a thing hides its surface, and so leaves a false corner.
        if layout.bottom[inner] < layout.bottom[outer] + _SAME_FLOOR and layout.volume[inner] < layout.volume[outer]:
            swallowed[outer] += [inner] * (not objects[inner].is_structure)
    for index, inside in swallowed.items():
        item = objects[index]
        if inside and item.cloud and not (item.arms or item.is_structure) and layout.width[index] > _LEAST_SPAN:
            centers = layout.center[inside]
            centers = centers[_squared(item.box, item.cloud.points).contains(centers)]
            arms = arms_of(item.box, item.cloud.points) if len(centers) else ()
            if arms and not np.any([arm.contains(centers) for arm in arms], axis=0).all():
                laid_out[index] = replace(item, box=arms[0], arms=arms)
    return laid_out

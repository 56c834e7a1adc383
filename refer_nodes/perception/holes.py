"""Placing objects that return no depth, as black chairs and glass fronts do."""

import numpy as np
from scipy import ndimage

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.room import unit, viewers_right
from refer_nodes.perception.surface import Surface

_FARTHEST = 4.5  # metres; beyond it a hole more likely means "out of range"
_GLANCING = 0.2  # at a flatter angle, one pixel is a long way along the plane


def _at_depth(surface: Surface, cells: np.ndarray, depth: np.ndarray) -> Cloud | None:
    if not ((depth > 0.2) & (depth < _FARTHEST)).all():
        return None
    return Cloud(surface.map_from_camera[:3, 3] + surface.rays[cells] * depth[:, None], surface.colors[cells])


def standing_in_hole(surface: Surface, box: np.ndarray, hole: np.ndarray, floor: float) -> Cloud | None:
    """An upright sheet over the spot where the box's lower edge meets the floor."""
    rows, columns = np.flatnonzero(box.any(axis=1)), np.flatnonzero(box.any(axis=0))
    feet = np.s_[rows[-1] : rows[-1] + 3, columns[0] : columns[-1] + 1]
    on_floor = surface.valid[feet] & (np.abs(surface.points[feet][..., 2] - floor) < 0.08)
    if rows[-1] >= len(box) - 2 or on_floor.mean() < 0.5:  # its feet are out of the picture, or hidden
        return None
    contact = surface.points[feet][on_floor, :2] - surface.map_from_camera[:2, 3]
    middle = np.median(contact, axis=0)
    distance = float(np.linalg.norm(middle))
    # The nearest foot is on that edge; the body is about half its width farther.
    behind = min(0.3, 0.45 * float(np.linalg.norm(np.ptp(contact, axis=0))))
    sheet = _at_depth(
        surface, hole, (distance + behind) / (surface.rays[hole][:, :2] @ (middle / distance)).clip(min=1e-3)
    )
    return sheet and sheet[sheet.points[:, 2] > floor]


def set_in_hole(surface: Surface, region: np.ndarray) -> Cloud | None:
    """A sheet over the region, in the upright plane that most of it and of its rim lie in, if there is one."""
    around = ndimage.binary_dilation(region, iterations=4)
    measured = around & surface.valid
    if measured.sum() < 0.5 * (around & ~region).sum() or measured.sum() < 10:
        return None
    points, noise = surface.points[measured][:, :2], surface.noise[measured]
    # Seen from above the plane is a line. Each pair of points that lie far apart in the picture proposes one.
    across = np.argsort(np.nonzero(measured)[1], kind="stable")[:: max(1, len(points) // 48)]
    firsts, seconds = points[across[: len(across) // 2]], points[across[-(len(across) // 2) :]]
    normals = viewers_right(unit(seconds - firsts))
    near = np.abs(points @ normals.T - (firsts * normals).sum(axis=1)) < 1.5 * noise[:, None]
    inliers = points[near[:, (near.sum(axis=0) * normals.any(axis=1)).argmax()]]
    if len(inliers) < 0.6 * len(points):
        return None
    normal = np.linalg.eigh(np.cov(inliers.T))[1][:, 0]
    distance = (inliers.mean(axis=0) - surface.map_from_camera[:2, 3]) @ normal
    approach = surface.rays[region][:, :2] @ normal * np.sign(distance)
    return _at_depth(surface, region, abs(distance) / approach) if approach.min() > _GLANCING else None

"""Placing objects that return no depth, as black chairs and glass fronts do."""

import numpy as np
from scipy import ndimage

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.perception.surface import Surface

_FARTHEST = 4.5  # metres; beyond it a hole more likely means "out of range"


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


def set_in_hole(surface: Surface, hole: np.ndarray) -> Cloud | None:
    """A sheet in the plane of what frames the hole, if one surface does."""
    rim = ndimage.binary_dilation(hole, iterations=4) & ~hole
    measured = rim & surface.valid
    if not measured.any():
        return None
    framing = measured & (np.abs(surface.depth / np.median(surface.depth[measured]) - 1) < 0.15)
    if framing.sum() < 0.5 * rim.sum():
        return None
    # A plane's inverse depth is linear in the ray.
    plane = np.linalg.lstsq(surface.rays[framing], 1 / surface.depth[framing], rcond=None)[0]
    return _at_depth(surface, hole, 1 / (surface.rays[hole] @ plane).clip(min=1e-3))

"""Cutting each detection's own points out of its 2D box."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from refer_nodes.geometry.boxes import Box, fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.perception import planes, priors
from refer_nodes.perception.detector import Detection
from refer_nodes.perception.surface import Surface

_MIN_CELLS = 10
_SURROUNDINGS = 0.2  # how far round a box to look for what continues beyond it, as a share of its size


@dataclass(frozen=True, eq=False)
class Instance:
    detection: Detection
    cloud: Cloud  # in the map frame


@dataclass(frozen=True, eq=False)
class View:
    """All that one frame tells the map."""

    surface: Surface
    instances: list[Instance]
    passing: np.ndarray  # (h, w) mask of people and other things that are not mapped
    floor: float | None
    walls: list[Box]


def distinct(detections: list[Detection]) -> list[Detection]:
    """Without second reports of one object, and without its parts."""
    kept: list[Detection] = []
    for detection in sorted((found for found in detections if found.area > 0), key=lambda found: -found.score):
        overlaps = ((other, detection.shared_area(other)) for other in kept)
        if not any(shared > (0.55 if other.label == detection.label else 0.85) * (detection.area + other.area - shared) for other, shared in overlaps):
            kept.append(detection)
    return [
        part
        for part in kept
        if not any((part.label, whole.label) in priors.PARTS and part.shared_area(whole) > 0.8 * part.area for whole in kept)
    ]


def _central(box: np.ndarray) -> np.ndarray:
    """(h, w) weights that fall from the middle of a box mask to its edges."""
    rows, columns = (np.minimum(line.cumsum(), line[::-1].cumsum()[::-1]) / max(line.sum(), 1) for line in (box.any(axis=1), box.any(axis=0)))
    return np.outer(np.minimum(rows, 0.3), np.minimum(columns, 0.3)) * box


def _supports(surface: Surface, patches: np.ndarray, box: np.ndarray, around: np.ndarray) -> np.ndarray:
    """The level surfaces that run on well beyond the box: the table under a cup, or over a chair."""
    inside, nearby, total = (np.bincount(patches[mask] + 1, minlength=patches.max() + 2)[1:] for mask in (box, around, patches >= 0))
    mask = np.zeros(box.shape, bool)
    for patch in np.flatnonzero((inside < 0.6 * total) & (nearby - inside > 0.04 * (around & ~box).sum()) & (total > 40)):
        cells = (patches == patch) & around
        level = np.abs(surface.points[..., 2] - np.median(surface.points[cells, 2])) < surface.noise
        mask |= ndimage.binary_propagation(cells, mask=level & around)
    return mask


def _own_cells(surface: Surface, free: np.ndarray, box: np.ndarray, around: np.ndarray) -> np.ndarray:
    """The piece that fills the middle of the box and ends with it, and the pieces that touch it in space."""
    pieces = surface.components(free & around, 0.025 + 0.02 * surface.depth, surface.depth)
    count = pieces.max() + 2
    inside, total = (np.bincount(pieces[mask] + 1, minlength=count)[1:] for mask in (box, around))
    if not inside.any():
        return np.zeros(box.shape, bool)
    contained = inside / total
    merit = np.bincount(pieces.ravel() + 1, _central(box).ravel(), count)[1:] * contained**2
    own = (pieces == merit.argmax()) & box
    reach = 0.12 * np.ptp(surface.points[own], axis=0).max() + 0.03
    extent = fit_box(surface.points[own], trim=0.02)
    for piece in np.argsort(-merit)[1:25]:
        cells = (pieces == piece) & box
        if contained[piece] > 0.85 and inside[piece] >= 3 and extent.contains(surface.points[cells], reach).mean() > 0.3:
            own |= cells
    return own


def perceive(surface: Surface, detections: list[Detection], ignored: frozenset[str], known_floor: float | None) -> View:
    detections = distinct(detections)
    boxes = [surface.cells(detection.box) for detection in detections]
    undetected = surface.valid & ~np.any([np.zeros_like(surface.valid), *boxes], axis=0)
    floor, walls = planes.lowest_level(surface, undetected), planes.find_walls(surface, undetected)
    floor_height = min((height for height in (floor, known_floor) if height is not None), default=-np.inf)
    free = surface.valid & (surface.points[..., 2] > floor_height + 0.02 + surface.noise)
    on_walls, patches = planes.on_walls(surface, walls), planes.level_patches(surface)

    instances, passing = [], np.zeros_like(free)
    claimed: dict[str, np.ndarray] = {}
    # Small things first: the backpack takes its points before the couch beneath it.
    for detection, box in sorted(zip(detections, boxes, strict=True), key=lambda pair: pair[0].area):
        around = surface.cells(detection.box, _SURROUNDINGS)
        usable = free & ~np.any([passing, *claimed.values()], axis=0)
        for background in (_supports(surface, patches, box, around), on_walls):
            # A flat thing, such as a screen on a wall or a book on a table, is all there is in its box.
            if (_central(box) * (usable & ~background)).sum() > 0.25 * (_central(box) * usable).sum():
                usable &= ~background
        own = _own_cells(surface, usable, box, around)
        if own.sum() < max(_MIN_CELLS, 0.03 * box.sum()):
            continue
        if detection.label in ignored:
            passing |= own
        elif not priors.too_large(detection.label, fit_box(surface.points[own], trim=0.03)):
            instances.append(Instance(detection, surface.cloud(own)))
            # Of two readings of one object, the smaller box must not leave the other nothing.
            if not any(other.label != detection.label and detection.shared_area(other) > 0.6 * max(other.area, detection.area) for other in detections):
                claimed[detection.label] = claimed.get(detection.label, False) | own
    return View(surface, instances, passing, floor, walls)

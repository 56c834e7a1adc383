"""Cutting each detection's own points out of its 2D box."""

import numpy as np
from scipy import ndimage

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, fit_box
from refer_nodes.perception import holes, planes
from refer_nodes.perception.instances import Detection, Instance, View
from refer_nodes.perception.segmentation.segmenter import Segmentation
from refer_nodes.perception.surface import Surface, grown, shrunk

_MIN_CELLS = 10
_SURROUNDINGS = 0.2  # how far round a box to look for what continues beyond it, as a share of its size


def distinct(detections: list[Detection]) -> list[Detection]:
    """Without second reports of one object."""
    kept: list[Detection] = []
    for detection in sorted((found for found in detections if found.area > 0), key=lambda found: -found.score):
        overlaps = ((other, detection.shared_area(other)) for other in kept)
        if not any(
            shared > (0.55 if other.label == detection.label else 0.85) * (detection.area + other.area - shared)
            for other, shared in overlaps
        ):
            kept.append(detection)
    return kept


def _central(box: np.ndarray) -> np.ndarray:
    """(h, w) weights that fall from the middle of a box mask to its edges."""
    rows, columns = (
        np.minimum(line.cumsum(), line[::-1].cumsum()[::-1]) / max(line.sum(), 1)
        for line in (box.max(axis=1), box.max(axis=0))
    )
    return np.outer(np.minimum(rows, 0.3), np.minimum(columns, 0.3)) * box


def _supports(surface: Surface, patches: np.ndarray, box: np.ndarray, around: np.ndarray) -> np.ndarray:
    """The level surfaces that run on well beyond the box: the table under a cup, or over a chair."""
    inside, nearby, total = (
        np.bincount(patches[mask] + 1, minlength=patches.max() + 2)[1:] for mask in (box, around, patches >= 0)
    )
    mask = np.zeros(box.shape, bool)
    for patch in np.flatnonzero(
        (inside < 0.6 * total) & (nearby - inside > 0.04 * (around & ~box).sum()) & (total > 40)
    ):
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
        if contained[piece] > 0.85 and inside[piece] >= 3:
            cells = (pieces == piece) & box
            own |= cells & (extent.contains(surface.points[cells], reach).mean() > 0.3)
    return own


def _table_top(surface: Surface, patches: np.ndarray, box: np.ndarray, floor: float) -> np.ndarray:
    """The slab at the height of the largest level patch in a table's box, rim included."""
    height = surface.points[..., 2]
    candidates = box & (patches >= 0) & (height > floor + 0.25)
    if candidates.sum() < _MIN_CELLS:
        return np.zeros_like(box)
    top = candidates & (patches == np.bincount(patches[candidates]).argmax())
    above = height - np.median(height[top])
    return (
        ndimage.binary_propagation(
            top, np.ones((3, 3)), box & (above < surface.noise) & (above > -0.04 - surface.noise) | box & ~surface.valid
        )
        & surface.valid
    )


def _spans(own: np.ndarray, box: np.ndarray) -> bool:
    """Where a dark or shiny object returns no depth, a scrap of something else is all that is left in its box."""
    if own.sum() < max(_MIN_CELLS, 0.03 * box.sum()):
        return False
    return bool(np.prod(np.ptp(np.nonzero(own), axis=1) + 1) > 0.17 * box.sum())


def cut_out(
    surface: Surface,
    detections: list[Detection],
    ignored: frozenset[str],
    known_floor: float | None,
    known_walls: list[Box],
    segmentation: Segmentation | None = None,
) -> View:
    detections = distinct(detections)
    boxes = [surface.cells(detection.box) for detection in detections]
    undetected = surface.valid & ~np.any([np.zeros_like(surface.valid), *boxes], axis=0)
    eye, nothing = surface.map_from_camera[2, 3], np.zeros_like(undetected)
    wall_like = floor_like = undetected
    if segmentation:
        wall_like = surface.valid & (segmentation.belief_in(*priors.names_with("wall-like")) > 0.5)
        floor_like = surface.valid & (segmentation.belief_in(*priors.names_with("floor-like")) > 0.5)
    floor, walls = planes.sure_floor(surface), planes.find_walls(surface, wall_like)
    floor = planes.lowest_level(surface, floor_like) if floor is None else floor
    floor_height = min((height for height in (floor, known_floor) if height is not None), default=-np.inf)
    free = surface.valid & (surface.points[..., 2] > floor_height + 0.02 + surface.noise)
    on_walls, patches = planes.on_walls(surface, walls + known_walls), planes.level_patches(surface)
    tops = {
        found: _table_top(surface, patches, box, floor_height)
        for found, box in zip(detections, boxes, strict=True)
        if priors.has(found.label, "top")
    }
    table_tops = np.any([nothing, *tops.values()], axis=0)

    instances, passing = [], nothing
    # Small things first: the backpack takes its points before the couch beneath it.
    for detection, box in sorted(zip(detections, boxes, strict=True), key=lambda pair: pair[0].area):
        on_floor = box & surface.valid & (surface.points[..., 2] < floor_height + 0.1)
        if (
            detection in tops
            and tops[detection].sum() < 0.1 * on_floor.sum()
            and eye - floor_height > planes.OVER_TABLES
        ):
            continue  # a wooden floor, taken for a table
        around, central, usable = surface.cells(detection.box, _SURROUNDINGS), _central(box), free
        known = priors.prior(detection.label)
        if detection.mask is not None:
            usable = free & surface.sampled(detection.mask)
        supported = detection not in tops and detection.mask is None
        beneath = table_tops | _supports(surface, patches, box, around) if supported else nothing
        for background in (beneath, on_walls) if detection.mask is None else ():
            # A flat thing, such as a screen on a wall or a book on a table, is all there is in its box.
            if "bulky" in known.traits or (central * (usable & ~background)).sum() > 0.25 * (central * usable).sum():
                usable = usable & ~background
        own = _own_cells(surface, usable, box, around)
        if segmentation:
            # A segment that lies mostly outside the box is a neighbour, even where it touches.
            trimmed = own & (segmentation.share_within(box) > 0.5)
            own = trimmed if trimmed.sum() > 0.5 * own.sum() else own
        cloud = surface.cloud(own) if _spans(own, box) else None
        hole = grown(shrunk(box & ~surface.valid))
        if hole.sum() > max(_MIN_CELLS * 4, 3 * own.sum()) and central[hole].sum() > 0.25 * central.sum():
            if "standing" in known.traits and detection not in tops:
                cloud = holes.standing_in_hole(surface, box, hole, floor_height) or cloud
            elif {"glazed", "flat"} & set(known.traits):
                cloud = holes.set_in_hole(surface, hole) or cloud
            own = own | hole
        if cloud is None or priors.too_large(detection.label, fit_box(cloud.points, trim=0.03)):
            continue
        if detection.label in ignored:
            if segmentation and segmentation.belief_in(*priors.names_with("pictorial"))[own].mean() > 0.5:
                continue  # a person on a poster
            passing = passing | own
        else:
            instances.append(Instance(detection, cloud, own))
        # Of two readings of one object, the smaller box must not leave the other nothing.
        others = (other for other in detections if other is not detection)
        if not any(detection.shared_area(other) > 0.6 * max(other.area, detection.area) for other in others):
            free = free & ~(own & ~table_tops)
    return View(surface, instances, passing, floor, walls)

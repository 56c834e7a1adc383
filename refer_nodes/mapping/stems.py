"""Joining the parts of a thing that a stem holds together. Depth misses a thin one, so each view shows two things."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.mapping.config import MAP
from refer_nodes.perception.instances import Instance
from refer_nodes.perception.surface import Surface, grown

_LEVEL = 0.8  # the least z of a normal


def _is_held_by(upper: Instance, lower: Instance, surface: Surface) -> bool:
    """It floats just above the other, with no shelf between them to stand on."""
    (low, high), (foot, top) = (np.array(one.cloud.bounds) for one in (upper, lower))
    middle = (foot + top)[:2] / 2
    in_line = ((low[:2] < middle) & (middle < high[:2])).all()
    if not (in_line and -MAP.touch < low[2] - top[2] < MAP.reach[2] and foot[2] < low[2] - MAP.touch):
        return False
    level = surface.points[(np.abs(surface.normals[..., 2]) > _LEVEL) & ~grown(upper.cells | lower.cells)]
    start, end = np.r_[low[:2] - MAP.touch, top[2]], np.r_[high[:2] + MAP.touch, low[2] + MAP.object_voxel]
    shelf = level[((level > start) & (level < end)).all(axis=1)]
    return len(np.unique(voxel_keys(shelf, MAP.object_voxel))) * MAP.object_voxel**2 < MAP.least_shelf


def _whole(upper: Instance, lower: Instance, surface: Surface) -> Instance:
    cells = upper.cells | lower.cells
    score = max(upper.detection.score, lower.detection.score)
    detection = replace(upper.detection, score=score, box=surface.box_of(cells), mask=None)
    return replace(upper, detection=detection, cells=cells, cloud=Cloud.joined([upper.cloud, lower.cloud]))


def joined_at_stems(instances: Sequence[Instance], surface: Surface) -> list[Instance]:
    """A plant's crown takes in its pot, and a lamp's shade its foot, if both were given that family's name."""
    result = dict(enumerate(instances))
    likely = (index for index, one in result.items() if one.detection.score > MAP.least_part)
    stemmed = [index for index in likely if priors.has(result[index].detection.label, "stemmed")]
    for upper, lower in permutations(stemmed, 2):
        if upper in result and lower in result:
            parts = result[upper], result[lower]
            if priors.akin(*(one.detection.label for one in parts)) and _is_held_by(*parts, surface):
                result[upper] = _whole(result[upper], result.pop(lower), surface)
    return list(result.values())

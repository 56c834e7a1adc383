"""Where words stand in a 3D view, so that they do not cover each other from any side."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.viz.cutaway import floor_level

_HEIGHTS = (0.19, 0.14, 0.1)  # of letters, in metres
_LETTER_WIDTH = 0.38  # of the height
_LEAST_LETTERS = 5  # a short word needs room above and below too
_ON_TOP = 0.35 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # of a box's size
_APART, _MOST_LIFT = 0.6, 0.35  # metres
_CALLOUT_REACH, _HALF_TEXT, _CROWD, _ALOFT = 2.5, 1.8, 1.1, 0.7


class Sign(NamedTuple):
    text: str
    place: np.ndarray  # (3,) of the text's middle
    height: float


def _spots(things: Sequence[SceneObject]) -> np.ndarray:
    """(N, 2): each one's middle, unless something stands there, as a vase does on a table."""
    middles = KDTree([item.box.center[:2] for item in things])
    choices = np.array([item.box.to_map(_ON_TOP * item.box.size)[:, :2] for item in things])
    distances, nearest = middles.query(choices, 2)
    own = np.arange(len(things))
    free = np.where(nearest[..., 0] == own[:, None], distances[..., 1], distances[..., 0])
    return choices[own, free.clip(max=_APART).argmax(axis=1)]


def signs(things: Sequence[SceneObject], cloud: Cloud) -> list[Sign]:
    """In a crowd the sure, large and rare objects choose first. One that finds no room has no sign."""
    if not things:
        return []
    alike = Counter(item.label for item in things)
    ordered = sorted(things, key=lambda item: -(item.score**6) * max(item.box.size) / alike[item.label] ** 0.5)
    spots, widths = _spots(ordered), np.zeros(len(ordered))
    from_above, placed = KDTree(cloud.points[:, :2]), []
    for index, (item, spot) in enumerate(zip(ordered, spots, strict=True)):
        room = (2 * np.linalg.norm(spots - spot, axis=1) - widths)[widths > 0].min(initial=np.inf)
        length = max(len(item.label), _LEAST_LETTERS) * _LETTER_WIDTH
        if height := next((one for one in _HEIGHTS if one * length < room), None):
            widths[index] = height * length
            # It rises above surfaces that would hide its letters, but climbs no wall.
            around = cloud.points[from_above.query_ball_point(spot, 0.7 * widths[index]), 2]
            lift = float(around.max(initial=item.box.top)) - item.box.top
            foot = item.box.top + (lift if lift < _MOST_LIFT else height)
            placed.append(Sign(item.label, np.array([*spot, foot + 0.8 * height]), height))
    return placed


def callout_place(target: SceneObject, scene: Scene) -> np.ndarray:
    """(3,) for a longer text: near the target, in the most open part of its room, and no higher than need be."""
    here = np.array(target.box.center[:2])
    near = [one.box for one in (target, *scene.things) if math.dist(one.box.center[:2], here) < 2 * _CALLOUT_REACH]
    others = np.array([box.center[:2] for box in near])
    steps = np.linspace(-_CALLOUT_REACH, _CALLOUT_REACH, 15)
    spots = here + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    middle = others.mean(axis=0)
    for wall in (one.box for one in scene.objects if one.label.lower() == "wall"):
        along, across = wall.to_local(np.pad([middle, *spots], ((0, 0), (0, 1))))[:, :2].T
        inside = (across[1:] * np.sign(across[0]) > _CROWD) | (np.abs(along[1:]) > wall.size[0] / 2 + _CROWD)
        spots = spots[inside] if inside.any() else spots
    distances = np.linalg.norm(spots[:, None] - others, axis=-1)
    straying = 0.2 * np.linalg.norm(spots - here, axis=1) + 0.4 * np.linalg.norm(spots - middle, axis=1)
    covering = distances[:, 0] < _HALF_TEXT  # the target itself
    best = (np.exp(-((distances / _CROWD) ** 2)).sum(axis=1) + straying + 3 * covering).argmin()
    hiding = [box.top for box, distance in zip(near, distances[best], strict=True) if distance < _CROWD]
    return np.array([*spots[best], max([target.box.bottom, floor_level(scene) + _ALOFT, *hiding])])

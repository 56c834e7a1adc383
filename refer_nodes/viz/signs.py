"""Where words stand in a 3D view.

Markers cannot know the viewer's side. Words are kept apart on the plan, which helps from every side, and are then
cleared of each other and of surfaces for the view that RViz opens with.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.geometry.transforms import looking
from refer_nodes.scene import Scene, SceneObject

YAW, PITCH, _DISTANCE = 4.2, 0.9, 10.0  # of the Orbit view in refer.rviz
_AXES = looking((0, 0, 0), YAW + math.pi, PITCH)[:3, :3]  # right, down and ahead, as columns
_HEIGHTS = (0.19, 0.15, 0.11)  # of letters, in metres
_LIFTS = (0.12, 0.3, 0.5)  # above an object's top
_LETTER_WIDTH = 0.5  # of the height
_ON_TOP = 0.35 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # of a box's size
_APART = 0.25  # metres between two labels on the plan
_CALLOUT_REACH, _ARMS_LENGTH = 3.0, 1.0
_CALLOUT_HEIGHTS = (1.0, 1.5, 2.0)  # above the floor


class Sign(NamedTuple):
    text: str
    place: np.ndarray  # (3,) of the text's middle
    height: float


class _Screen:
    """Positions and sizes on it are in metres at the distance of the map's middle."""

    def __init__(self, things: Sequence[SceneObject]) -> None:
        centers = np.array([item.box.center for item in things])
        self.middle = centers.mean(axis=0)
        self._distance = max(_DISTANCE, 2 * float(np.linalg.norm(centers - self.middle, axis=1).max()))

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(N, 2) positions, and (N,) magnifications, which grow towards the eye."""
        local = (points - self.middle) @ _AXES
        scales = self._distance / (self._distance + local[:, 2]).clip(min=1.0)
        return local[:, :2] * scales[:, None], scales

    def rectangles(self, points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(N, 4): middles and half sizes, of texts that face the eye."""
        middles, scales = self.project(points)
        return np.hstack([middles, scales[:, None] * sizes / 2])


def _overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) areas."""
    reach = first[:, None, 2:] + second[:, 2:] - np.abs(first[:, None, :2] - second[:, :2])
    return reach.clip(0, 2 * np.minimum(first[:, None, 2:], second[:, 2:])).prod(axis=-1)


def text_size(text: str, height: float) -> np.ndarray:
    lines = text.splitlines()
    return height * np.array([_LETTER_WIDTH * (max(map(len, lines)) + 1), len(lines)])


def _tops(item: SceneObject) -> np.ndarray:
    """(5, 3), the middle first. The others serve where something stands there, as a vase does on a table."""
    return item.box.to_map((_ON_TOP + np.array([0, 0, 0.5])) * item.box.size)


def signs(things: Sequence[SceneObject], cloud: Cloud) -> list[Sign]:
    """Small objects choose first, having the least choice, and doubtful ones last. One that finds no room has none."""
    if not things:
        return []
    alike, screen = Counter(item.label for item in things), _Screen(things)
    dots, nearness = screen.project(cloud.points)
    tree, placed = KDTree(dots, balanced_tree=False), list[Sign]()
    taken, spots = np.zeros((0, 4)), np.zeros((0, 2))

    def is_hidden(place: np.ndarray, rectangle: np.ndarray) -> bool:
        near = np.array(tree.query_ball_point(rectangle[:2], rectangle[2]), int)
        in_line = np.abs(dots[near, 1] - rectangle[1]) < rectangle[3]
        return bool((in_line & (nearness[near] > screen.project(place[None])[1])).sum() > 2)

    for item in sorted(things, key=lambda one: (-round(one.score**2 / alike[one.label] ** 0.2, 1), one.box.volume)):
        choices = list(itertools.product(_HEIGHTS, _LIFTS, _tops(item)))
        places = np.array([top + np.array([0, 0, lift]) for _, lift, top in choices])
        sizes = np.outer([height for height, *_ in choices], text_size(item.label, 1.0))
        rectangles = screen.rectangles(places, sizes)
        free = ~_overlaps(rectangles, taken).any(axis=1)
        free &= (np.linalg.norm(places[:, None, :2] - spots, axis=-1) > _APART).all(axis=1)
        best = next((one for one in np.flatnonzero(free) if not is_hidden(places[one], rectangles[one])), None)
        if best is not None:
            placed.append(Sign(item.label, places[best], choices[best][0]))
            taken, spots = np.vstack([taken, rectangles[best]]), np.vstack([spots, places[best, :2]])
    return placed


def leader_end(start: np.ndarray, place: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Where a line from `start` to a text's middle meets its edge."""
    reach = np.abs((start - place) @ _AXES[:, :2]) / (size / 2 + 0.05)
    return place + (start - place) / max(float(reach.max()), 1.0)


def _inside(places: np.ndarray, middle: np.ndarray, scene: Scene) -> np.ndarray:
    """Those on the room's side of each wall, if there are any."""
    for wall in (one.box for one in scene.objects if one.label.lower() == "wall"):
        along, across, _ = wall.to_local(places).T
        side = np.sign(wall.to_local(middle)[1])
        kept = (across * side > _ARMS_LENGTH) | (np.abs(along) > wall.size[0] / 2 + _ARMS_LENGTH)
        places = places[kept] if kept.any() else places
    return places


def callout_place(target: SceneObject, size: np.ndarray, scene: Scene, avoided: np.ndarray) -> np.ndarray:
    """(3,) for the middle of a longer text: near the target, in its room, and off the labels and `avoided` (N, 3)."""
    here, screen = np.array(target.box.center), _Screen([target, *scene.things])
    near = [one for one in (target, *scene.things) if math.dist(one.box.center, here) < 2 * _CALLOUT_REACH]
    tops = np.array([(*one.box.center[:2], one.box.top + _LIFTS[0]) for one in near])
    steps, ground = (
        np.linspace(-_CALLOUT_REACH, _CALLOUT_REACH, 17),
        max(floor_at(scene, target.box.center[2]), target.box.bottom - 1.5),
    )
    places = np.array(list(itertools.product(here[0] + steps, here[1] + steps, np.add(ground, _CALLOUT_HEIGHTS))))
    places = _inside(places, tops.mean(axis=0), scene)
    # A label may have been lifted, so it is given more room.
    labels = screen.rectangles(tops, np.array([text_size(one.label, _HEIGHTS[0]) * (1.2, 2.5) for one in near]))
    marks = screen.rectangles(np.vstack([target.box.corners(), avoided]), np.array([0.6, 0.6]))
    callouts = screen.rectangles(places, size)
    covered = _overlaps(callouts, np.vstack([labels, marks])).sum(axis=1)
    buried = (np.linalg.norm(places[:, None, :2] - tops[:, :2], axis=-1) < _ARMS_LENGTH) & (places[:, 2:] < tops[:, 2])
    straying = np.linalg.norm(places - here, axis=1) + 0.5 * np.linalg.norm(callouts[:, :2] * (1, 1.5), axis=1)
    return places[(10 * covered + buried.sum(axis=1) + 0.7 * straying).argmin()]

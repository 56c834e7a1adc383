"""A camera's way through a generated room, with what is true of each view."""

import copy
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from refer_nodes.geometry.transforms import heading_of, looking
from training.rendering.library import MeshLibrary
from training.rendering.raycast import Rendering, camera_with, random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.crowded import crowded_room
from training.rooms.furnish import furnished_room
from training.rooms.room import Item, Room

_LEGS, _STEPS = 3, 6
_TAKEN_AWAY = 0.25  # the share of things, in as large a share of the tours
_POSE_ERRORS = (0.0, 0.005, 0.01, 0.02)  # metres on each axis, as registration leaves them


@dataclass(frozen=True)
class Tour:
    items: list[Item]
    views: list[Rendering]
    taken: frozenset[int]  # items that are gone from `changed_at` on
    changed_at: int


def _poses(room: Room, rng: random.Random) -> Iterator[np.ndarray]:
    """Sweeps from a few places, each turning and drifting sideways. Some stand still, as a fixed camera does."""
    heights = rng.choice([(0.4, 1.0), (1.0, 1.7), (1.3, 1.7)])
    things = [item.box for item in room.items if not item.is_structure]
    for _ in range(_LEGS):
        start = random_viewpoint(room, rng, heights)
        position, pitch, pace = start[:3, 3], -math.asin(start[2, 2]), rng.choice([0.05, 1, 1, 1, 1, 1])
        turn, step = (
            pace * rng.choice([-1, 1]) * rng.uniform(0.1, 0.4),
            pace * np.array([rng.gauss(0, 0.2) for _ in "xy"]),
        )
        for count in range(_STEPS):
            heading = heading_of(start[:3, 2]) + (count - _STEPS / 2) * turn
            yield looking(position.tolist(), heading, pitch + pace * rng.gauss(0, 0.1))
            ahead = position + np.r_[step, 0]
            if (np.abs(ahead[:2]) < 0.46 * np.array(room.size[:2])).all():
                position = position if any(box.contains(ahead, 0.25) for box in things) else ahead


def _without(room: Room, taken: frozenset[int]) -> Room:
    """They sink out of sight, so that the others keep their numbers and their looks."""
    changed = copy.deepcopy(room)
    for index in taken:
        changed.items[index].box = changed.items[index].box.moved(0, np.array([0, 0, -100.0]))
    return changed


def tour(library: MeshLibrary, rng: random.Random, width: int) -> Tour:
    room = crowded_room(rng, library.can_draw) if rng.random() < 0.5 else furnished_room(rng, allowed=library.can_draw)
    poses, seed = list(_poses(room, rng)), rng.random()
    taken, changed_at, later = frozenset[int](), len(poses), None
    if rng.random() < _TAKEN_AWAY:
        loose = (index for index, item in enumerate(room.items) if not item.is_structure and item.box.size[1] > 0.15)
        taken, changed_at = frozenset(index for index in loose if rng.random() < _TAKEN_AWAY), len(poses) // 2
        poses[changed_at:] = poses[:changed_at]
        later = VariedCaster(_without(room, taken), library, random.Random(seed))
    caster, error = VariedCaster(room, library, random.Random(seed)), rng.choice(_POSE_ERRORS)
    camera, views = camera_with(width, width * 3 // 4, rng.uniform(55, 80)), []
    for number, pose in enumerate(poses):
        view = (later if later and number >= changed_at else caster).render(camera, pose)
        believed = pose.copy()
        believed[:3, 3] += [rng.gauss(0, error) for _ in range(3)]
        views.append(replace(view, frame=replace(view.frame, map_from_camera=believed)))
    return Tour(room.items, views, taken, changed_at)

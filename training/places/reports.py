"""A flat as an object list or a mapper reports it, at any origin and yaw, with each object's true place."""

import json
import math
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box, vector3, yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.scene import ObjectId, Scene, SceneObject
from refer_nodes.thor.conventions import aligned_box
from training.rooms.flats import DOOR_HEIGHT, HEIGHT, Flat
from training.rooms.kinds import kinds
from training.rooms.observe import _partial

SETTINGS = ("list with walls", "list without walls", "mapped", "list from a scan")
_THOR_PLACES = {0: "kitchen", 2: "living room", 3: "bedroom", 4: "bathroom"}  # by the hundreds of a scene's number
_FIRST_HELD_OUT = 26  # of each thirty, as in iTHOR's own test split
_RECALL = (0.65, 0.95)
_MISTAKEN_FOR_LIKE, _MISTAKEN_FOR_ANY = 0.12, 0.04
_FALSE_SHARE = 0.05
_CUT_CHANCE = 0.3  # of a box, along each axis
_STRETCH = 2.0  # metres of wall that are seen or missed together
_WALL_SEEN = (0.7, 0.95)  # the share of stretches that are in the cloud
_WALL_FOUND = (0.4, 1.0)  # the share of those that get a box
_OVER_DOORWAY = 0.5
_SCANNED_WALL = (0.1, 0.45)  # the thickness of its box, which is the hull of an uneven surface
_SPACING = 0.05
_DEPTH_NOISE = 0.015


@dataclass(frozen=True)
class Report:
    scene: Scene
    names: list[str]  # of the true places
    places: dict[ObjectId, tuple[int, ...]]  # of each real object


def reported(flat: Flat, setting: str, rng: random.Random) -> Report:
    things = rng.sample(flat.things, len(flat.things))
    if setting == "mapped":
        recall = rng.uniform(*_RECALL)
        things = [thing for thing in things if rng.random() < recall]
        objects = [_detected(index, thing.kind, thing.box, rng) for index, thing in enumerate(things)]
        objects += [_false(f"false-{index}", flat, rng) for index in range(int(_FALSE_SHARE * len(things)))]
        walls, points = _seen(flat, rng)
    else:
        objects = [SceneObject(index, kinds()[one.kind].any_name(rng), one.box) for index, one in enumerate(things)]
        walls, points = flat.walls if setting != "list without walls" else [], None
    if setting == "list from a scan":
        objects = [replace(item, box=_partial(item.box, _CUT_CHANCE, rng).axis_aligned()) for item in objects]
        share = rng.uniform(*_WALL_SEEN)
        walls = [_scanned(wall, rng) for wall in walls if rng.random() < share]
    objects += [SceneObject(f"wall-{index}", "wall", wall) for index, wall in enumerate(walls)]
    objects += [SceneObject("floor", "floor", flat.floor)] if setting != "list without walls" else []
    yaw, shift = rng.uniform(-math.pi, math.pi), np.array([rng.uniform(-20, 20) for _ in range(3)])
    scene = Scene(
        tuple(replace(item, box=item.box.moved(yaw, shift)) for item in objects),
        None if points is None else Cloud((points @ yaw_rotation(yaw).T + shift).astype(np.float32)),
    )
    return Report(scene, flat.names, {index: thing.places for index, thing in enumerate(things)})


def _scanned(wall: Box, rng: random.Random) -> Box:
    thickness = rng.uniform(*_SCANNED_WALL)
    center = wall.to_map(np.array([0, rng.uniform(-0.5, 0.5) * thickness, 0]))
    return Box(vector3(center), (wall.size[0], thickness, wall.size[2]), wall.yaw).axis_aligned()


def _detected(identity: int, kind: str, box: Box, rng: random.Random) -> SceneObject:
    if kinds()[kind].like and rng.random() < _MISTAKEN_FOR_LIKE:
        kind = rng.choice(sorted(kinds()[kind].like))
    elif rng.random() < _MISTAKEN_FOR_ANY:
        kind = _any_kind(rng)
    box = replace(_partial(box, _CUT_CHANCE, rng), yaw=box.yaw + rng.gauss(0, 0.04))
    return SceneObject(identity, kind, box, 1 - 0.6 * rng.random() ** 2.5)


def _any_kind(rng: random.Random) -> str:
    return rng.choice([name for name in kinds() if name not in ("wall", "floor", "ceiling")])


def _false(identity: str, flat: Flat, rng: random.Random) -> SceneObject:
    kind = kinds()[_any_kind(rng)]
    center = np.add(rng.choice(flat.things).box.center, [rng.gauss(0, 0.4), rng.gauss(0, 0.4), 0])
    box = Box(vector3(center), vector3([side * rng.uniform(0.3, 1) for side in kind.size]), rng.uniform(0, math.pi))
    return SceneObject(identity, kind.name, box, rng.uniform(0.3, 0.65))


def _seen(flat: Flat, rng: random.Random) -> tuple[list[Box], np.ndarray]:
    """Boxes on some stretches of wall, each at one of its faces, and the points of those and other surfaces."""
    share, found, boxes = rng.uniform(*_WALL_SEEN), rng.uniform(*_WALL_FOUND), []
    points = [_face(flat.floor, 2, 1)]
    for wall in flat.walls + flat.doorways:
        is_doorway, count = wall in flat.doorways, math.ceil(wall.size[0] / _STRETCH)
        length, thickness = wall.size[0] / count, wall.size[1]
        for index in range(count):
            if rng.random() > share:
                continue
            along, top = (index + 0.5) * length - wall.size[0] / 2, rng.uniform(1.4, HEIGHT)
            stretch = Box(
                vector3(wall.to_map(np.array([along, 0, (top - HEIGHT) / 2]))), (length, thickness, top), wall.yaw
            )
            sides = rng.choice([[-1], [1], [-1, 1], [1, -1]])
            for side in sides:
                face = _face(stretch, 1, side)
                points.append(face[face[:, 2] > DOOR_HEIGHT] if is_doorway else face)
            if rng.random() < found * (_OVER_DOORWAY if is_doorway else 1):
                center = stretch.to_map(np.array([0, sides[0] * thickness / 2 + rng.gauss(0, _DEPTH_NOISE), 0]))
                boxes.append(Box(vector3(center), (length, _SPACING, top), wall.yaw + rng.gauss(0, 0.01)))
    for thing in flat.things:  # the front, the top and one side
        points += [_face(thing.box, axis, side) for axis, side in ((1, -1), (2, 1), (0, rng.choice([-1, 1])))]
    cloud = np.concatenate(points)
    return boxes, cloud + np.random.default_rng(rng.getrandbits(32)).normal(0, _DEPTH_NOISE, cloud.shape)


def _face(box: Box, axis: int, side: int) -> np.ndarray:
    steps = [np.arange(-length / 2, length / 2, _SPACING) for length in box.size]
    steps[axis] = np.array([side * box.size[axis] / 2])
    return box.to_map(np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 3))


def thor_reports(folder: Path, held_out: bool) -> list[Report]:
    """iTHOR's rooms, as lists in its own words. Each is one place."""
    reports = []
    for path in sorted(folder.glob("FloorPlan*.json")):
        hundreds, number = divmod(int(re.findall(r"\d+", path.name)[0]), 100)
        if (number >= _FIRST_HELD_OUT) == held_out:
            entries = [entry for entry in json.loads(path.read_text()) if entry["objectType"] != "Floor"]
            objects = [SceneObject(index, one["objectType"], aligned_box(one)) for index, one in enumerate(entries)]
            reports.append(Report(Scene(tuple(objects)), [_THOR_PLACES[hundreds]], {item.id: (0,) for item in objects}))
    if not reports:
        raise InputError(f"{folder} holds no iTHOR layouts")
    return reports

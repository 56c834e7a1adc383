"""A room as a mapper or another detector reports it: turned, partial, noisy and sometimes mislabelled."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.scene import Pose2D, Scene, SceneObject
from refer_nodes.words import plural
from training.rooms.colors import as_measured, draw_light
from training.rooms.kinds import kinds
from training.rooms.room import Item, Room

MAX_OBJECTS = 48
# What a detector trained on COCO calls the kinds that it can see.
COCO_LABELS = {
    name: name
    for name in (
        "chair", "couch", "bed", "toilet", "tv", "laptop", "mouse", "remote", "keyboard", "cell phone", "microwave",
        "toaster", "sink", "refrigerator", "book", "clock", "vase", "teddy bear", "backpack", "suitcase", "bottle",
        "wine glass", "cup", "bowl", "banana", "apple", "orange", "bench", "umbrella", "bicycle", "toothbrush",
        "wall", "floor",
    )
} | {
    "office chair": "chair", "armchair": "chair", "stool": "chair", "table": "dining table", "desk": "dining table",
    "coffee table": "dining table", "plant": "potted plant", "monitor": "tv", "stove": "oven", "bag": "handbag",
    "mini fridge": "refrigerator", "basket": "bowl", "ball": "sports ball",
}  # fmt: skip


@dataclass(frozen=True)
class Observation:
    """`scene.objects[i]` is the report of `room.items[i]`. Objects past the items' end are false detections."""

    room: Room  # only the items reported
    scene: Scene
    missed: list[Item]
    names: dict[str, str]  # kinds that go by a made-up name here
    robot: Pose2D | None  # in the room's frame
    mapped: bool  # by a robot's own camera, so that objects have points


def _partial(box: Box, cut: float, rng: random.Random) -> Box:
    """Each face is off by a little, and some by a part that was never seen."""
    size = np.array(box.size)
    moves = np.array([[rng.gauss(0, 0.012) for _ in range(3)] for _ in range(2)])
    for axis in range(3):
        if rng.random() < cut:
            moves[rng.randrange(2) if axis < 2 else 0, axis] -= rng.uniform(0, 0.35 if axis < 2 else 0.6) * size[axis]
    return Box(vector3(box.to_map((moves[1] - moves[0]) / 2)), vector3((size + moves.sum(axis=0)).clip(0.02)), box.yaw)


def _reported(room: Room, coco: bool, rng: random.Random) -> list[Item]:
    recall = rng.uniform(0.8, 1) if rng.random() < 0.8 else rng.uniform(0.55, 0.8)
    chance = {"ceiling": 0.4, "floor": 0.92, "wall": rng.choice([0.0, 0.8, 1.0, 1.0, 1.0])}
    items = [
        item
        for item in room.items
        if rng.random() < chance.get(item.kind.name, recall) and (not coco or item.kind.name in COCO_LABELS)
    ]
    items.sort(key=lambda item: -(item.box.volume + 0.01) * rng.random() ** 3)
    return items[:MAX_OBJECTS]


def _votes(label: str, item: Item, rng: random.Random) -> dict[str, float]:
    """As a map keeps them: a wrong label leads narrowly, and the right one is mostly next."""
    right = label in (item.kind.name, *item.kind.words)
    lead = 1 - 0.6 * rng.random() ** (2.5 if right else 0.7)
    rivals = [item.kind.name] if not right and rng.random() < 0.75 else sorted(item.kind.like)
    return {**({rng.choice(rivals): min(lead, 1 - lead) * rng.uniform(0.5, 1)} if rivals else {}), label: lead}


def _false_box(room: Room, item: Item, rng: random.Random) -> Box:
    """A second box on a true object, or a scrap anywhere."""
    if rng.random() < 0.5:
        return _partial(item.box, 0.9, rng).moved(0.0, np.array([rng.gauss(0, 0.15 * side) for side in item.box.size]))
    center = vector3([*(rng.uniform(-0.45, 0.45) * side for side in room.size[:2]), item.box.center[2]])
    return Box(center, vector3([side * rng.uniform(0.3, 1) for side in item.box.size]))


def observe(
    room: Room, rng: random.Random, strange_words: Sequence[str] = (), other_nouns: Sequence[str] = ()
) -> Observation:
    """Some kinds go by `strange_words` or `other_nouns`, as a user's own classes do."""
    mapped = rng.random() < 0.35
    detected = mapped or rng.random() < 0.15  # and so scored, with false objects among them
    coco = mapped and rng.random() < 0.25 and sum(item.kind.name in COCO_LABELS for item in room.items) > 10
    items = _reported(room, coco, rng)
    present = sorted({item.kind.name for item in items if not item.is_structure})
    names = {
        name: " ".join(rng.choices(strange_words, k=rng.choice([1, 1, 2])))
        for name in present
        if strange_words and not coco and rng.random() < 0.06
    }
    taken = {word for name in present for word in (name, *kinds()[name].words, *kinds()[name].general)}
    for name in present if other_nouns and not coco else ():
        if rng.random() < 0.08 and (noun := rng.choice(other_nouns)) not in taken:
            names[name] = noun
    labels = {name: kinds()[name].any_name(rng) for name in present} | (COCO_LABELS if coco else names)
    light, colored = draw_light(rng), mapped or rng.random() < 0.9
    inconsistent = rng.choice([0.0, 0.05, 0.25])
    mislabelled = rng.choice([0.02, 0.08, 0.15, 0.25] if detected else [0.0, 0.02, 0.04])
    aligned = not mapped and rng.random() < 0.7
    yaw, shift = rng.uniform(-math.pi, math.pi), np.array([rng.uniform(-5, 5), rng.uniform(-5, 5), rng.uniform(-1, 1)])

    def report(index: int, item: Item, score: float) -> SceneObject:
        label = labels.get(item.kind.name, item.kind.name)
        if not coco and item.kind.name not in names and not item.is_structure and rng.random() < inconsistent:
            label = plural(item.kind.name) if rng.random() < 0.3 else item.kind.any_name(rng, 0.4)
        if item.kind.like and rng.random() < mislabelled:
            mistaken = rng.choice(sorted(item.kind.like))
            label = COCO_LABELS.get(mistaken, label) if coco else mistaken
        box = _partial(item.box, 0.0 if item.is_structure else 0.3 if mapped else 0.12, rng)
        box = box.axis_aligned() if aligned else replace(box, yaw=box.yaw + rng.gauss(0, 0.04 * (box.size[0] < 2.5)))
        color = as_measured(item.paint, light, rng) if colored else None
        voted = mapped and not coco and not item.is_structure and item.kind.name not in names
        votes = _votes(label, item, rng) if voted else {}
        return SceneObject(index, label, box.moved(yaw, shift), score, color, label_evidence=votes)

    objects = [
        report(index, item, 1 - 0.6 * rng.random() ** 2.5 if detected and not item.is_structure else 1.0)
        for index, item in enumerate(items)
    ]
    things = [item for item in items if not item.is_structure]
    for item in rng.choices(things, k=rng.randrange(7) if detected and things else 0):
        objects.append(report(len(objects), replace(item, box=_false_box(room, item, rng)), rng.uniform(0.25, 0.65)))

    robot = in_map = None
    if mapped and rng.random() < 0.85:
        x, y = (rng.uniform(-0.42, 0.42) * side for side in room.size[:2])
        robot = Pose2D(x, y, math.atan2(-y, -x) + rng.gauss(0, 1.2))  # mostly looking into the room
        stand = Box((x, y, 0), (1, 1, 1), robot.yaw).moved(yaw, shift)
        in_map = Pose2D(*stand.center[:2], stand.yaw)
    missed = [item for item in room.items if item not in items and not item.is_structure]
    return Observation(Room(room.size, items), Scene(tuple(objects), robot=in_map), missed, names, robot, mapped)

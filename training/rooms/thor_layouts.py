"""The iTHOR layouts as rooms: arrangements made by people, to set beside our own."""

import json
import math
import random
from pathlib import Path

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.thor.conventions import aligned_box
from refer_nodes.words import label_words
from training.rooms.furnish import empty_room, painted
from training.rooms.kinds import Kind, kinds
from training.rooms.room import Room

ThorLayout = list[tuple[Kind, Box]]


def read_thor_layouts(folder: Path) -> list[ThorLayout]:
    """Objects of a kind that we know, z up and centred."""
    by_word = {word: kind for kind in kinds().values() for word in kind.words if word != "drawers"} | kinds()
    layouts = []
    for path in sorted(folder.glob("*.json")):
        layout = []
        for entry in json.loads(path.read_text()):
            kind = by_word.get(" ".join(label_words(entry["objectType"])))
            if kind and kind.name != "floor" and (box := aligned_box(entry)).volume > 0:
                layout.append((kind, box))
        corners = np.concatenate([box.corners() for _, box in layout])
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2 * [1, 1, 0]
        layouts.append([(kind, box.moved(0, -middle)) for kind, box in layout])
    return layouts


def thor_room(layout: ThorLayout, rng: random.Random) -> Room:
    """The layouts hold no walls, colours or reliable fronts: each object turns its back to the nearest wall."""
    half = np.abs(np.concatenate([box.corners() for _, box in layout])).max(axis=0)
    room = empty_room(vector3([2 * half[0], 2 * half[1], max(2.5, half[2])]), rng)
    for kind, box in layout:
        (x, y, _), (along_x, along_y, height) = box.center, box.size
        if half[1] - abs(y) - along_y / 2 < half[0] - abs(x) - along_x / 2:
            box = Box(box.center, box.size, 0.0 if y > 0 else math.pi)
        else:
            box = Box(box.center, (along_y, along_x, height), -math.pi / 2 if x > 0 else math.pi / 2)
        item = painted(kind, box, rng)
        item.outline = None
        room.items.append(item)
    return room

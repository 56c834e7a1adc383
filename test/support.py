"""Scenes and frames that several tests share."""

import json
import math
import random
import sys
from pathlib import Path

import numpy as np

from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.transforms import looking
from refer_nodes.perception.instances import Detection
from refer_nodes.scene import Scene, SceneObject
from training.rendering.library import MeshLibrary
from training.rendering.raycast import RayCaster, camera_with
from training.rooms.furnish import empty_room
from training.rooms.kinds import kinds
from training.rooms.room import Item

REFER3D = str(Path(sys.executable).with_name("refer3d"))
RED, BLUE, BEIGE, BROWN, GREEN, GRAY = (
    (190, 35, 35),
    (45, 75, 165),
    (200, 180, 145),
    (120, 80, 45),
    (55, 115, 50),
    (125, 125, 125),
)


def thing(identity, label, x, y, size, bottom=0.0, color=GRAY, yaw=0.0):
    return SceneObject(identity, label, Box((x, y, bottom + size[2] / 2), size, yaw), color=color)


def lounge(**fields):
    """Six metres by five. Someone who faces the window faces +y, with +x on their right."""
    chair = (0.5, 0.5, 0.9)
    objects = (
        thing("floor", "floor", 0, 0, (6, 5, 0.04), -0.04),
        thing("couch", "couch", -2.5, 0, (0.9, 2.0, 0.85), color=BEIGE),
        thing("backpack", "backpack", -2.45, 0.4, (0.3, 0.35, 0.42), 0.45, RED),
        thing("small plant", "plant", -2.6, 1.4, (0.5, 0.5, 0.8), color=GREEN),
        thing("tall plant", "plant", 2.6, -2.1, (0.7, 0.7, 1.9), color=GREEN),
        thing("window", "window", 0, 2.45, (2.4, 0.1, 1.2), 1.0),
        thing("left chair", "chair", -0.9, 2.1, chair, color=RED),
        thing("middle chair", "chair", 0, 2.1, chair, color=BLUE),
        thing("right chair", "chair", 0.9, 2.1, chair, color=BLUE),
        thing("table", "table", 1.8, 0, (0.9, 1.5, 0.75), color=BROWN),
        thing("cup on table", "cup", 1.8, 0.3, (0.1, 0.1, 0.11), 0.75),
        thing("cup on floor", "cup", -0.5, -1.5, (0.1, 0.1, 0.11)),
        thing("fridge", "refrigerator", -1.2, -2.1, (0.75, 0.7, 1.75)),
        thing("door", "door", 1.0, -2.46, (0.9, 0.08, 2.0), color=BROWN),
    )
    return Scene(objects, **fields)


def write_object_list(scene, path):
    path.write_text(json.dumps({"objects": [item.to_json() | {"color": item.color} for item in scene.objects]}))
    return path


STAGED = {
    "table": ("table", Box((0.0, 1.0, 0.375), (1.4, 0.8, 0.75), 0.4), BROWN),
    "bowl": ("candle", Box((0.1, 1.0, 0.83), (0.22, 0.22, 0.16)), RED),
    "refrigerator": ("dishwasher", Box((1.7, 2.1, 0.8), (0.7, 0.7, 1.6)), BLUE),
}


class Stage:
    """A rendered room of plain shapes. Its `detections` are the true 2D boxes, to test what follows the detector."""

    def __init__(self, things=tuple(STAGED)):
        """Each is a key of STAGED, or a label, kind, box and paint."""
        room, self._labels = empty_room((6.0, 5.0, 2.6), random.Random(0)), {}
        for label, kind, box, paint in ((one, *STAGED[one]) if one in STAGED else one for one in things):
            self._labels[len(room.items)] = label
            room.items.append(Item(kinds()[kind], box, "", paint, "rectangular" if kind == "table" else None))
        self._caster = RayCaster(room, MeshLibrary(None), random.Random(0), np.ones(3))

    def seen_from(self, pose):
        return self._caster.render(camera_with(320, 240, 70), pose, 0.0).frame

    def view(self, x=0.0, y=-1.5, stamp=0.0, heading=None, masks=False):
        pose = looking((x, y, 1.5), math.atan2(1.3 - y, 0.5 - x) if heading is None else heading, 0.3)
        rendering = self._caster.render(camera_with(320, 240, 70), pose, stamp)
        detections = []
        for index, label in self._labels.items():
            rows, columns = np.nonzero(rendering.instances == index)
            if len(rows):
                box = (columns.min() - 2, rows.min() - 2, columns.max() + 3, rows.max() + 3)
                detections.append(Detection(label, 0.95, box, rendering.instances == index if masks else None))
        return rendering.frame, detections

"""The bundled demo: a living room of CC0 models, rendered along a short camera path into a ROS 2 bag."""

import math
import random
import shutil
import tempfile
from pathlib import Path

import numpy as np
from tqdm import tqdm

from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.geometry.transforms import looking
from training.bag_writer import write_bag
from training.rendering.library import MeshLibrary
from training.rendering.raycast import RayCaster, camera_with
from training.rooms.furnish import empty_room
from training.rooms.kinds import kinds
from training.rooms.room import Item, Room

_FRAMES = 14
_MODELS = ("plant", "couch", "oakChair")
_PERIOD = 0.8  # seconds
# Kind, x, y, the height that it stands at, size, yaw in degrees, colour name and paint.
_FURNITURE: list[tuple[str, float, float, float, Vector3, float, str, Vector3]] = [
    ("couch", -0.9, 1.95, 0, (2.1, 0.9, 0.85), 0, "blue", (52, 88, 160)),
    ("plant", 0.6, 2.0, 0, (0.7, 0.7, 1.2), 0, "green", (60, 120, 60)),
    ("plant", 2.45, -1.1, 0, (0.7, 0.7, 1.1), 0, "green", (60, 120, 60)),
    ("table", 1.9, 0.45, 0, (1.1, 1.1, 0.75), 0, "brown", (150, 102, 60)),
    ("chair", 1.05, 0.6, 0, (0.5, 0.52, 0.9), 70, "red", (196, 40, 38)),
    ("chair", 1.85, -0.65, 0, (0.5, 0.52, 0.9), 200, "black", (40, 40, 44)),
    ("cup", 1.6, 0.3, 0.75, (0.11, 0.11, 0.14), 0, "white", (240, 240, 236)),
    ("picture", -0.9, 2.47, 1.3, (0.9, 0.04, 0.55), 0, "yellow", (226, 190, 70)),
]


def demo_room() -> Room:
    room = empty_room((6.0, 5.0, 2.6), random.Random(0))
    for item in room.items:
        item.paint = (120, 122, 128) if item.kind.name == "floor" else (190, 196, 198)
    for name, x, y, bottom, size, degrees, color, paint in _FURNITURE:
        box = Box((x, y, bottom + size[2] / 2), size, math.radians(degrees))
        room.items.append(
            Item(kinds()[name], box, color, paint, {"couch": "rectangular", "table": "round", "cup": "round"}.get(name))
        )
    return room


def write_demo(furniture: Path, path: Path) -> None:
    library = MeshLibrary(furniture, lambda model: model.public_domain and Path(model.file).stem in _MODELS)
    caster = RayCaster(demo_room(), library, random.Random(0), light=np.array([1.0, 0.98, 0.95]))
    frames = []
    for number, share in enumerate(tqdm(np.linspace(0, 1, _FRAMES), "Rendering")):
        pose = looking(
            (-1.6 + 1.1 * math.sin(share * math.pi), -0.6 - 0.9 * share, 1.45), math.radians(-12 + 88 * share), 0.26
        )
        frames.append(caster.render(camera_with(560, 420, 66), pose, 1000 + number * _PERIOD, noise=0.3).frame)
    with tempfile.TemporaryDirectory() as scratch:
        write_bag(Path(scratch) / "bag", frames)
        shutil.copyfile(next(Path(scratch, "bag").glob("*.mcap")), path)

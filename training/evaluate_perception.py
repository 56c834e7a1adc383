"""Object precision and recall on generated rooms whose furniture was held out of training."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from refer_nodes.classes import priors
from refer_nodes.frame import Capture, Frame, Scan
from refer_nodes.geometry.boxes import grown_iou
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.pipeline import Pipeline
from refer_nodes.scene import SceneObject
from training.rendering.library import MeshLibrary
from training.rendering.raycast import Rendering, camera_with
from training.rendering.varied import VariedCaster
from training.rooms.furnish import furnished_room
from training.rooms.room import Item, Room

_VIEWS = 20
_CAMERA = camera_with(480, 360, 70)
_FINDABLE_PIXELS = 900  # in its best view; what is smaller counts neither way
_GROWTH = 0.1  # metres on each side, so that thin and small things can overlap at all


def _tour(room: Room, library: MeshLibrary, rng: random.Random) -> Iterator[Rendering]:
    """Once round a circle, looking across the room."""
    caster = VariedCaster(room, library, rng)
    for step in range(_VIEWS):
        angle = 2 * math.pi * step / _VIEWS
        for share in (0.25, 0.15, 0.0):
            position = np.array([-share * room.size[0] * math.cos(angle), -share * room.size[1] * math.sin(angle), 1.5])
            if not any(item.box.contains(position, 0.3) for item in room.items):
                break
        yield caster.render(_CAMERA, looking(position.tolist(), angle, 0.12 if step % 2 else 0.42))


def _fused(frames: list[Frame], colored: bool) -> Scan:
    clouds = [
        Cloud(apply(frame.map_from_camera, frame.camera.rays() * frame.depth[..., None])[valid], frame.color[valid])
        for frame in frames
        if frame.map_from_camera is not None and (valid := (frame.depth > 0) & (frame.depth < 6)).any()
    ]
    cloud = Cloud.joined(clouds).downsampled(0.015)
    return Scan(cloud if colored else Cloud(cloud.points), whole=True)


def _matches(found: list[SceneObject], items: list[Item], growth: float, named: bool) -> dict[SceneObject, Item]:
    pairs = [
        (overlap, one, item)
        for one in found
        for item in items
        if (not named or item.kind.name == "object" or priors.akin(one.label, item.kind.name))
        and (overlap := grown_iou(one.box, item.box, growth)) >= 0.25
    ]
    matched: dict[SceneObject, Item] = {}
    for _, one, item in sorted(pairs, key=lambda pair: -pair[0]):
        if one not in matched and item not in matched.values():
            matched[one] = item
    return matched


def report(library: MeshLibrary, device: str, rooms: int, source: str, seed: int) -> None:
    pipeline = Pipeline(PerceptionConfig(cloud_views=source == "cloud-views"), device)
    rules = {"box": (0.0, False), "box and family": (0.0, True), "grown box": (_GROWTH, False)}
    rules["grown box and family"] = (_GROWTH, True)
    precision, recall, by_class = (defaultdict[str, list[bool]](list) for _ in range(3))
    for number in tqdm(range(rooms), "Rooms", leave=False):
        rng = random.Random(f"perception {seed} {number}")
        room = furnished_room(rng, allowed=library.can_draw)
        views = list(_tour(room, library, rng))
        pixels = np.max(
            [np.bincount(one.instances.ravel() + 1, minlength=len(room.items) + 1) for one in views], axis=0
        )
        things = [item for item in room.items if not item.is_structure]
        findable = [item for item in things if pixels[room.items.index(item) + 1] >= _FINDABLE_PIXELS]
        frames = [view.frame for view in views]
        pipeline.reset()
        for seen in frames if source == "rgbd" else [_fused(frames, source != "colourless")]:
            pipeline.add(Capture.of(seen))
        found = pipeline.scene().things
        for rule, (growth, named) in rules.items():
            matched = _matches(found, things, growth, named)
            precision[rule] += [one in matched for one in found if one not in matched or matched[one] in findable]
            recall[rule] += [item in matched.values() for item in findable]
        for item in findable:
            by_class[priors.prior(item.kind.name).family].append(item in matched.values())
    for rule in rules:
        print(
            f"{rule:22} precision {100 * np.mean(precision[rule]):4.0f}% of {len(precision[rule])},"
            f" recall {100 * np.mean(recall[rule]):4.0f}% of {len(recall[rule])}"
        )
    ranked = sorted(by_class.items(), key=lambda entry: -len(entry[1]))
    print("Recall by the last rule:", ", ".join(f"{name} {sum(hits)}/{len(hits)}" for name, hits in ranked))

"""The first stage of training: rooms are rendered and pass through the frozen backbone once."""

import random
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from refer_nodes.captioning.backbone import FusionBackbone, view_features
from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.inputs import FrameFeatures
from refer_nodes.geometry.boxes import Vector3, vector3
from refer_nodes.perception.lighting import light_gains, relit
from training.rendering.library import MeshLibrary
from training.rendering.raycast import camera_with, random_viewpoint
from training.rendering.textured import TexturedCaster
from training.rooms.furnish import furnished_room
from training.rooms.room import Room

_VIEWS = 5
_MIN_PIXELS = 60


@dataclass(frozen=True)
class ViewedRoom:
    room: Room
    frame_features: dict[int, FrameFeatures]  # by index into the room's items
    colors: dict[int, Vector3]  # as measured in the frames


def view_rooms(count: int, library: MeshLibrary, config: CaptionerConfig, seed: str) -> list[ViewedRoom]:
    backbone, rooms = FusionBackbone.pretrained(config.backbone), []
    for number in tqdm(range(count), "Rendering rooms", mininterval=10):
        rng = random.Random(f"{seed} {number}")
        room = furnished_room(rng, allowed=library.can_draw)
        caster, viewed = TexturedCaster(room, library, rng), ViewedRoom(room, {}, {})
        best = np.full(len(room.items), _MIN_PIXELS)
        for _ in range(_VIEWS):
            camera = camera_with(config.image_size[1], config.image_size[0], rng.uniform(55, 85))
            rendering = caster.render(camera, random_viewpoint(room, rng))
            pixels = np.bincount(rendering.instances.ravel() + 1, minlength=len(best) + 1)[1:]
            improved = np.flatnonzero(pixels > best).tolist()
            best = np.maximum(best, pixels)
            masks = [np.nonzero(rendering.instances == index) for index in improved]
            boxes = [
                (float(columns.min()), float(rows.min()), columns.max() + 1.0, rows.max() + 1.0)
                for rows, columns in masks
            ]
            whole, regions = view_features(backbone, rendering.frame, boxes, config)
            walls = np.array([item.kind.name in ("wall", "ceiling") for item in room.items])[rendering.instances]
            colors = relit(rendering.frame.color, light_gains(rendering.frame.color, walls))
            for index, mask, region in zip(improved, masks, regions, strict=True):
                viewed.frame_features[index] = FrameFeatures(whole, region)
                viewed.colors[index] = vector3(np.median(colors[mask], axis=0))
        rooms.append(viewed)
    return rooms

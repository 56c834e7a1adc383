"""Scans of generated rooms, fused from rendered depth, and crops of them to train on."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.geometry.voxels import voxel_means
from refer_nodes.nn.sparse import SparseVoxels
from refer_nodes.perception.pointgroup.network import cloud_input
from refer_nodes.scene import STRUCTURE_LABELS
from training.cache import Tensors
from training.rendering.library import MeshLibrary
from training.rendering.raycast import camera_with, random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.furnish import furnished_room
from training.rooms.kinds import kinds


def scan_room(library: MeshLibrary, rng: random.Random) -> list[Tensors]:
    room = furnished_room(rng, allowed=library.can_draw)
    caster, seen = VariedCaster(room, library, rng), []
    for _ in range(rng.choice([1, 4, 10, 16, 16])):
        pose = random_viewpoint(room, rng)
        rendering = caster.render(camera_with(160, 120, rng.uniform(60, 85)), pose)
        frame = rendering.frame
        valid = (frame.depth > 0) & (frame.depth < 5) & (rendering.instances >= 0)
        points = apply(pose, (frame.camera.rays() * frame.depth[..., None])[valid])
        seen.append(np.column_stack([points, frame.color[valid], rendering.instances[valid]]))
    fused = np.concatenate(seen)
    if len(fused) < 1000:
        return []
    cloud = Cloud(fused[:, :3], fused[:, 3:6].astype(np.uint8))
    return [scan_of(cloud, fused[:, 6], [item.kind.name for item in room.items])]


def scan_of(cloud: Cloud, items: np.ndarray, names: Sequence[str]) -> Tensors:
    """`items` holds each point's index into `names`, which are kinds. The floor must be at z = 0."""
    first, means = voxel_means(cloud.points, 0.03, np.hstack([cloud.points, cloud.colors_or_gray]))
    arrays = {
        "points": means[:, :3].astype(np.float32),
        "colors": means[:, 3:].astype(np.uint8),
        "items": items[first].astype(np.int16),
        "classes": np.array([list(kinds()).index(name) for name in names]),
        "things": np.array([name not in STRUCTURE_LABELS for name in names]),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


@dataclass(frozen=True)
class Crop:
    voxels: SparseVoxels
    points: np.ndarray  # (M, 3)
    items: np.ndarray  # (M,); -1 for wall, floor and ceiling
    classes: torch.Tensor  # (M,)
    offsets: torch.Tensor  # (M, 3)
    weights: torch.Tensor  # (M,): more for a small object's voxels

    def to(self, device: torch.device) -> "Crop":
        tensors = (tensor.to(device) for tensor in (self.classes, self.offsets, self.weights))
        return Crop(self.voxels.to(device), self.points, self.items, *tensors)


@dataclass
class Crops:
    scans: Sequence[Tensors]
    seed: int = 0
    points: int = 14_000

    def __call__(self, step: int) -> Crop:
        rng = random.Random(f"{self.seed} {step}")
        scan = {name: tensor.numpy() for name, tensor in rng.choice(self.scans).items()}
        points, is_thing = scan["points"], scan["things"][scan["items"]]
        middle = points[rng.choice(np.flatnonzero(is_thing).tolist() or [0])]
        kept = np.argsort(np.linalg.norm((points - middle) * [1, 1, 0.7], axis=1))[: self.points]
        points = (points[kept] * [rng.choice([-1, 1]), 1, 1]) @ yaw_rotation(rng.uniform(0, 2 * math.pi))
        noise = np.random.default_rng(rng.getrandbits(32))
        points = points * rng.uniform(0.92, 1.08) + noise.normal(0, rng.uniform(0, 0.012), points.shape)
        colors = scan["colors"][kept] if rng.random() < 0.4 else None
        voxels, first, centers = cloud_input(Cloud(points, colors), rng.gauss(0, 0.015))
        items = scan["items"][kept][first].astype(int)
        sizes = np.bincount(items)
        middles = np.column_stack([np.bincount(items, axis) for axis in centers.points.T]) / sizes.clip(min=1)[:, None]
        return Crop(
            voxels,
            centers.points,
            np.where(scan["things"][items], items, -1),
            torch.from_numpy(scan["classes"][items]),
            torch.from_numpy(middles[items] - centers.points).float(),
            torch.from_numpy(sizes[items].clip(min=30) ** -0.4).float(),
        )

"""Labelled scans, and batches of crops of them to train on."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
import torch

from refer_nodes.classes.priors import prior
from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.voxels import voxel_means
from refer_nodes.nn.sparse import SparseVoxels
from refer_nodes.perception.pointgroup.network import cloud_input
from training.cache import Tensors, cached
from training.pointgroup.scanner import Scanner
from training.rendering.interior import interior
from training.rendering.library import MeshLibrary
from training.rooms.crowded import crowded_room
from training.rooms.kinds import kinds

Pick = Callable[[int, int, random.Random], Tensors]  # a scan, for a batch's number and a place in the batch
_LEAST_POINTS, _LARGEST_CROP = 1000, 70_000
_BATCHES_A_ROOM = 2  # how often a new room is scanned
_UNDER_WAY = 40  # the newest rooms, which other workers may still be scanning
_WORKTOP = 0.1  # metres
_COLORED = 0.6  # share of the crops


def _labelled(cloud: Cloud, items: np.ndarray, names: Sequence[str]) -> Tensors:
    arrays = {
        "points": cloud.points.astype(np.float32),
        "colors": cloud.colors_or_gray,
        "items": items.astype(np.int16),
        "classes": np.array([list(kinds()).index(name) for name in names]),
        "things": np.array([prior(name).family != "structure" for name in names]),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def scan_room(library: MeshLibrary, rng: random.Random) -> Tensors:
    while True:
        room = crowded_room(rng, library.can_draw)
        cloud, items = Scanner(room, interior(room, library, rng), rng).scan()
        if len(cloud) >= _LEAST_POINTS:
            break
    names = [item.kind.name for item in room.items]
    for index in [index for index, name in enumerate(names) if name == "counter"]:  # people mean its top alone
        items[(items == index) & (cloud.points[:, 2] < room.items[index].box.top - _WORKTOP)] = len(names)
        names.append("cabinet")
    return _labelled(cloud, items, names)


def scan_of(cloud: Cloud, items: np.ndarray, names: Sequence[str]) -> Tensors:
    """`items` holds each point's index into `names`, which are kinds. The floor must be at z = 0."""
    first, means = voxel_means(cloud.points, 0.025, np.hstack([cloud.points, cloud.colors_or_gray]))
    order = np.random.default_rng(0).permutation(len(first))  # so that any first part is a sparser scan
    return _labelled(Cloud(means[order, :3], means[order, 3:].astype(np.uint8)), items[first[order]], names)


@dataclass(frozen=True)
class GeneratedScans:
    """Rooms are scanned as the batches go, by the processes that make those, so that training need not wait."""

    library: MeshLibrary
    rooms: int
    seed: int
    folder: Path

    def __call__(self, batch: int, place: int, rng: random.Random) -> Tensors:
        newest, waited = divmod(batch, _BATCHES_A_ROOM)
        if newest >= self.rooms:
            number = rng.randrange(self.rooms)
        elif waited or place:  # the later ones have had fewer turns
            number = int(min(self.rooms, max(8, newest - _UNDER_WAY)) * rng.random() ** 0.3)
        else:
            number = newest
        scan = partial(scan_room, self.library, random.Random(f"pointgroup {self.seed} {number}"))
        return cached(self.folder / f"{self.seed}-{number}.pt", scan)


@dataclass(frozen=True)
class Crops:
    """M voxels of several crops."""

    voxels: SparseVoxels
    points: torch.Tensor  # (M, 3), with the floor at z = 0
    items: torch.Tensor  # (M,), numbered within each crop
    classes: torch.Tensor  # (M,)
    offsets: torch.Tensor  # (M, 3)
    weights: torch.Tensor  # (M,): more for a small object's voxels
    things: torch.Tensor  # (M,): false for wall, floor and ceiling

    def _tensors(self) -> list[torch.Tensor]:
        return [self.voxels.features, self.voxels.coords, *(getattr(self, one.name) for one in fields(self)[1:])]

    @staticmethod
    def _of(tensors: Sequence[torch.Tensor], samples: int) -> "Crops":
        return Crops(SparseVoxels(tensors[0], tensors[1], samples), *tensors[2:])

    def to(self, device: torch.device) -> "Crops":
        return self._of([tensor.to(device, non_blocking=True) for tensor in self._tensors()], self.voxels.samples)

    def pin_memory(self) -> "Crops":
        return self._of([tensor.pin_memory() for tensor in self._tensors()], self.voxels.samples)

    @staticmethod
    def joined(crops: Sequence["Crops"]) -> "Crops":
        for sample, crop in enumerate(crops):
            crop.voxels.coords[:, 0] = sample
        tensors = [torch.cat(parts) for parts in zip(*(crop._tensors() for crop in crops), strict=True)]
        return Crops._of(tensors, len(crops))


def _exposed(colors: np.ndarray, rng: random.Random) -> np.ndarray:
    gains = rng.uniform(0.5, 1.9) * np.array([rng.uniform(0.85, 1.15) for _ in range(3)])
    curves = ((np.arange(256)[:, None] / 255 * gains).clip(max=1) ** rng.uniform(0.7, 1.7) * 255).astype(np.uint8)
    return curves[colors, np.arange(3)]


def _crop(scan: dict[str, np.ndarray], most: int, rng: random.Random) -> tuple[Crops, int]:
    """Thinned to as much as 6 cm between points, cut down round some object, and disturbed; with its points' count."""
    kept = np.arange(math.ceil(len(scan["points"]) * min(1.0, math.exp(rng.uniform(-2.0, 0.3)))))
    if rng.random() < 0.15:  # the camera was never raised
        kept = kept[(scan["points"][kept, 2] < rng.uniform(1.2, 2.0)) | (kept == 0)]
    if len(kept) > most:
        on_things = np.flatnonzero(scan["things"][scan["items"][kept]])
        middle = scan["points"][on_things[rng.randrange(len(on_things))] if len(on_things) else 0]
        kept = np.argpartition(np.square(scan["points"][kept, :2] - middle[:2]).sum(axis=1), most)[:most]
    noise, size = np.random.default_rng(rng.getrandbits(32)), rng.uniform(0.92, 1.08)
    # Maps are often squared to their walls, and never quite level.
    yaw = rng.choice([rng.uniform(0, 2 * math.pi), rng.randrange(4) * math.pi / 2 + rng.gauss(0, 0.02)])
    stretch = np.diag([rng.choice([-size, size]), size, size]) + noise.normal(0, 0.006, (3, 3))
    drift = rng.choice([0.0, 0.0, rng.random()])  # a long scan bends, and then its floor has no one height
    points = scan["points"][kept] @ (stretch @ yaw_rotation(yaw))
    points[:, 2] += drift * (np.sin(points[:, :2] @ noise.normal(0, 0.3, 2) + rng.uniform(0, 7)) * 0.15 + 0.08)
    points += noise.standard_normal(points.shape, np.float32) * rng.choice([0.001, rng.uniform(0, 0.008)])
    for length in (0.3, 1.5):  # nothing real is as straight as a model
        phases = points.astype(np.float32) @ noise.normal(0, 2 / length, (3, 4)).astype(np.float32)
        points += np.sin(phases) @ noise.normal(0, rng.uniform(0, 0.016) * length**0.7, (4, 3))
    if rng.random() < 0.15:  # a loop that did not close leaves a part doubled
        beyond = (points[:, :2] - points[0, :2]) @ noise.normal(size=2) + noise.uniform(-1, 1, len(points)) > 0
        points[beyond] += noise.normal(0, 0.04, 3)
    if rng.random() < 0.2:  # raw depth frames, stacked: each lies a little off, and edges leave points in mid-air
        layers = noise.normal(0, rng.uniform(0.005, 0.025), (4, 3))
        points += layers[noise.integers(len(layers), size=len(points))] + noise.normal(0, 0.005, points.shape)
        strays = noise.random(len(points)) < rng.uniform(0, 0.04)
        points[strays] += noise.normal(0, 0.08, (strays.sum(), 3))
    colors = _exposed(scan["colors"][kept], rng) if rng.random() < _COLORED else None
    voxels, first, centers = cloud_input(Cloud(points, colors), rng.gauss(0, 0.02))
    items = scan["items"][kept[first]].astype(int)
    sizes, things = np.bincount(items), scan["things"][items]
    middles = np.column_stack([np.bincount(items, axis) for axis in centers.points.T]) / sizes.clip(min=1)[:, None]
    crop = Crops(
        voxels,
        torch.from_numpy(centers.points).float(),
        torch.from_numpy(items),
        torch.from_numpy(scan["classes"][items]),
        torch.from_numpy(middles[items] - centers.points).float(),
        torch.from_numpy((sizes.clip(min=30) ** -0.4)[items]).float(),
        torch.from_numpy(things),
    )
    return crop, len(kept)


@dataclass(frozen=True)
class Batches:
    pick: Pick
    seed: int = 0
    points: int = 14_000

    def __call__(self, number: int) -> Crops:
        rng, left, crops = random.Random(f"{self.seed} {number}"), self.points, list[Crops]()
        while left > min(self.points // 2, _LARGEST_CROP // 4):
            scan = {name: tensor.numpy() for name, tensor in self.pick(number, len(crops), rng).items()}
            crop, taken = _crop(scan, min(left, _LARGEST_CROP), rng)
            crops, left = [*crops, crop], left - taken
        return Crops.joined(crops)

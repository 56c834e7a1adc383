"""Training the network that finds a scan's up, on scans of generated rooms."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.gravity import PARALLEL
from refer_nodes.geometry.room import unit
from refer_nodes.mapping.scan_up import UpConfig, UpNetwork, possible_axes
from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.spin_images import spin_images, surfaces
from training.cache import cached
from training.fit import Losses, fit
from training.pointgroup.data import scan_room
from training.rendering.library import MeshLibrary
from training.schedule import Schedule

_PARTS = ((1.0, 1.0), (0.5, 0.9), (0.3, 0.6), (0.15, 0.4))  # of each scan: the least and most that is kept
_DENSITIES = (20_000, 50_000)  # points
_STORED, _SAMPLED, _TOGETHER = 48, 8, 4  # voters: of an example, of those in a batch, and judged as one
_BATCH = 24


@dataclass(frozen=True)
class _Examples:
    images: torch.Tensor  # (B, 4, P, *SHAPE): about the surfaces' three axes, and a chance one
    ups: torch.Tensor  # (B,) index into the network's 8 directions

    def to(self, device: torch.device) -> "_Examples":
        return _Examples(self.images.to(device), self.ups.to(device))


def _examples(scan: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
    for least, most in _PARTS:
        points = scan[: rng.integers(*_DENSITIES)] * rng.uniform(0.88, 1.12) @ yaw_rotation(rng.uniform(0, 2 * np.pi))
        along = points[:, :2] @ rng.normal(size=2)
        points, normals = surfaces(Cloud(points[along <= np.quantile(along, rng.uniform(least, most))]))
        axes = np.vstack([possible_axes(normals), unit(rng.normal(size=3) * [1, 1, 0.3])])
        rises = np.r_[axes[:, 2], -axes[:, 2]]
        if len(axes) == 4 and len(points) >= _STORED and rises.max() > PARALLEL:
            images = [spin_images(points, normals, axis, _STORED) for axis in axes]
            yield np.array(images, np.float16), int(rises.argmax())


def _batch(every: _Examples, schedule: Schedule, number: int) -> _Examples:
    rng = np.random.default_rng(random.Random(f"{schedule.seed} {number}").getrandbits(32))
    chosen, voters = rng.integers(len(every.ups), size=schedule.batch or _BATCH), rng.permutation(_STORED)[:_SAMPLED]
    return _Examples(every.images[chosen][:, :, voters].float(), every.ups[chosen])


def _losses(network: UpNetwork, batch: _Examples) -> Losses:
    # Many voters together would nearly always be right, and teach little.
    votes = network(batch.images).unflatten(-1, (-1, _TOGETHER)).mean(dim=-1)
    return {"loss": functional.cross_entropy(votes, batch.ups[:, None].expand(-1, votes.shape[-1]))}


def train_scan_up(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    found: list[tuple[np.ndarray, int]] = []
    for number in tqdm(range(rooms), "Scanning rooms", mininterval=10):
        make = partial(scan_room, library, random.Random(f"pointgroup {schedule.seed} {number}"))
        scan = cached(folder / "scanned" / f"{schedule.seed}-{number}.pt", make)
        found += _examples(scan["points"].numpy(), np.random.default_rng(number))
    images, ups = zip(*found, strict=True)
    every, config = _Examples(torch.from_numpy(np.array(images)), torch.tensor(ups)), schedule.configured(UpConfig())
    torch.manual_seed(schedule.seed)
    network = UpNetwork(config)
    fit(network, partial(_batch, every, schedule), partial(_losses, network), schedule, folder)
    save_weights(weights := folder / "scan-up.safetensors", "scan-up", config, network)
    return weights

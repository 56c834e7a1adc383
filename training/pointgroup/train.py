"""Training PointGroup on scans of generated rooms."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.pointgroup.clustering import proposals
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from refer_nodes.perception.pointgroup.segmenter import Families
from training.cache import Tensors
from training.fit import Losses, fit
from training.pointgroup.data import Batches, Crops, GeneratedScans, Pick
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.schedule import Schedule

_CLUSTERS_AT = 2.0  # semantic loss below which proposals are worth scoring


def _best_overlaps(found: list[np.ndarray], items: np.ndarray) -> np.ndarray:
    sizes = np.bincount(items + 1)
    shared = np.stack([np.bincount(items[members] + 1, minlength=len(sizes)) for members in found])
    return (shared / (shared.sum(axis=1, keepdims=True) + sizes - shared))[:, 1:].max(axis=1, initial=0)


def pointgroup_losses(network: PointGroup, families: Families, crops: Crops) -> Losses:
    features, logits, offsets = (part.float() for part in network(crops.voxels))
    surprise = functional.cross_entropy(logits, crops.classes, reduction="none")
    semantic, weights = (surprise * crops.weights).sum() / crops.weights.sum(), crops.weights * crops.things
    errors = (offsets - crops.offsets).abs().sum(dim=1) + 1 - torch.cosine_similarity(offsets, crops.offsets, eps=1e-2)
    offset, score = (errors * weights).sum() / weights.sum().clamp(min=1), semantic.new_zeros(())
    if (scored := len(crops.points)) and semantic < _CLUSTERS_AT:
        kinds = families(logits[:scored].detach().softmax(dim=1))
        if found := proposals(crops.points, offsets[:scored].detach().cpu().numpy(), kinds, network.config.cores):
            soft = torch.from_numpy((2 * _best_overlaps(found, crops.items) - 0.5).clip(0, 1)).to(logits)
            scores = network.score_logits(features.detach(), crops.points, found)
            score = functional.binary_cross_entropy_with_logits(scores.float(), soft)
    parts = {"semantic": semantic, "offset": offset, "score": score}
    return {"loss": semantic + 1.5 * offset + score} | {name: value.detach() for name, value in parts.items()}


def train_pointgroup(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    if schedule.workers:
        library.load()  # or each would read the models for itself, and again after each checkpoint
    return _trained(GeneratedScans(library, rooms, schedule.seed, folder / "scanned"), schedule.over(rooms), folder)


def _any_of(scans: Sequence[Tensors], _batch: int, _place: int, rng: random.Random) -> Tensors:
    return rng.choice(scans)


def fit_pointgroup(scans: Iterable[Tensors], schedule: Schedule, folder: Path) -> Path:
    scans = list(scans)
    return _trained(partial(_any_of, scans), schedule.over(len(scans)), folder)


def _trained(pick: Pick, schedule: Schedule, folder: Path) -> Path:
    config = schedule.configured(PointGroupConfig(tuple(kinds()), cores=True), PointGroup)
    torch.manual_seed(schedule.seed)
    network, batches = PointGroup(config), Batches(pick, schedule.seed, schedule.batch or Batches.points)
    fit(network, batches, partial(pointgroup_losses, network, Families(config.classes)), schedule, folder)
    weights = folder / "pointgroup.safetensors"
    save_weights(weights, "pointgroup", config, network.half())  # it is read back into 32 bits
    return weights

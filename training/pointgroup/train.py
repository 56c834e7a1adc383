"""Training PointGroup on scans of generated rooms."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.pointgroup.clustering import proposals
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from refer_nodes.perception.pointgroup.segmenter import family_of_each
from refer_nodes.perception.priors import as_known_classes
from training.cache import Tensors, cached_rooms
from training.fit import Losses, fit
from training.pointgroup.data import Crop, Crops, scan_room
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.schedule import Schedule

_CLUSTERS_AT = 2.0  # semantic loss below which proposals are worth scoring


def _best_overlaps(found: list[np.ndarray], items: np.ndarray) -> np.ndarray:
    sizes = np.bincount(items + 1)
    shared = np.stack([np.bincount(items[members] + 1, minlength=len(sizes)) for members in found])
    return (shared / (shared.sum(axis=1, keepdims=True) + sizes - shared))[:, 1:].max(axis=1, initial=0)


def pointgroup_losses(network: PointGroup, as_known: np.ndarray, crop: Crop) -> Losses:
    features, logits, offsets = (part.float() for part in network(crop.voxels))
    semantic = functional.cross_entropy(logits, crop.classes, reduction="none") @ crop.weights / crop.weights.sum()
    weights = crop.weights * torch.from_numpy(crop.items >= 0).to(crop.weights)
    errors = (offsets - crop.offsets).abs().sum(dim=1) + 1 - torch.cosine_similarity(offsets, crop.offsets, eps=1e-2)
    offset, score = errors @ weights / weights.sum().clamp(min=1), semantic.new_zeros(())
    if semantic < _CLUSTERS_AT:
        families = family_of_each(logits.detach().softmax(dim=1).cpu().numpy() @ as_known)
        if found := proposals(crop.points, offsets.detach().cpu().numpy(), families):
            soft = torch.from_numpy((2 * _best_overlaps(found, crop.items) - 0.5).clip(0, 1)).to(logits)
            scores = network.score_logits(features.detach(), crop.points, found)
            score = functional.binary_cross_entropy_with_logits(scores, soft)
    parts = {"semantic": semantic, "offset": offset, "score": score}
    return {"loss": semantic + 1.5 * offset + score} | {name: value.detach() for name, value in parts.items()}


def train_pointgroup(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    scans = cached_rooms(rooms, partial(scan_room, library), "pointgroup", schedule.seed, folder / "rooms")
    return fit_pointgroup(scans, schedule, folder)


def fit_pointgroup(scans: Iterable[Tensors], schedule: Schedule, folder: Path) -> Path:
    config = schedule.configured(PointGroupConfig(tuple(kinds())), PointGroup)
    crops = Crops(list(scans), schedule.seed, schedule.batch or Crops.points)
    torch.manual_seed(schedule.seed)
    network = PointGroup(config)
    losses = partial(pointgroup_losses, network, as_known_classes(config.classes))
    fit(network, crops, losses, schedule.over(len(crops.scans)), folder)
    weights = folder / "pointgroup.safetensors"
    save_weights(weights, "pointgroup", config, network)
    return weights

"""Training PointGroup on scans of generated rooms."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import torch

from refer_nodes.errors import InputError
from refer_nodes.nn.weights import load_network, save_weights
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from training.cache import Tensors
from training.fit import fit
from training.pointgroup.data import Batches, GeneratedScans, Pick
from training.pointgroup.losses import pointgroup_losses
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.schedule import Schedule

_PRESET = PointGroupConfig(tuple(kinds()), grouping=128)


def train_pointgroup(
    library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path, start_from: Path | None = None
) -> Path:
    if schedule.workers:
        library.load()  # or each would read the models for itself, and again after each checkpoint
    scans = GeneratedScans(library, rooms, schedule.seed, folder / "scanned")
    return _trained(scans, schedule.over(rooms), folder, start_from)


def _any_of(scans: Sequence[Tensors], _batch: int, _place: int, rng: random.Random) -> Tensors:
    return rng.choice(scans)


def fit_pointgroup(scans: Iterable[Tensors], schedule: Schedule, folder: Path, start_from: Path | None = None) -> Path:
    scans = list(scans)
    return _trained(partial(_any_of, scans), schedule.over(len(scans)), folder, start_from)


def _trained(pick: Pick, schedule: Schedule, folder: Path, start_from: Path | None) -> Path:
    torch.manual_seed(schedule.seed)
    if start_from:
        earlier, config, _ = load_network(start_from, "pointgroup", PointGroupConfig, PointGroup, torch.device("cpu"))
        if config.classes != _PRESET.classes:
            raise InputError(f"{start_from} was trained on other classes than those of kinds.yaml")
    network = PointGroup(schedule.configured(config if start_from else _PRESET, PointGroup))
    if start_from:  # the layers that both have
        own = network.state_dict()
        fitting = {name: value for name, value in earlier.state_dict().items() if name in own}
        network.load_state_dict({name: one for name, one in fitting.items() if one.shape == own[name].shape}, False)
    batches = Batches(pick, schedule.seed, schedule.batch or Batches.points)
    fit(network, batches, partial(pointgroup_losses, network), schedule, folder)
    weights = folder / "pointgroup.safetensors"
    save_weights(weights, "pointgroup", network.config, network.half())  # it is read back into 32 bits
    return weights

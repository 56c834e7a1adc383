"""Training the segmenter on rendered rooms."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from torch.nn import functional

from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.segmentation.network import SegmenterConfig, SegmenterNetwork
from training.cache import Tensors, cached_rooms
from training.fit import Losses, fit
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.schedule import Schedule
from training.segmenter.data import Batches, Example, restored, room_examples
from training.segmenter.fused import fused_examples


def segmenter_losses(network: SegmenterNetwork, batch: Example) -> Losses:
    logits, joins = (part.float() for part in network(batch.graph))
    weights = batch.weights
    named = functional.cross_entropy(logits, batch.classes, reduction="none", label_smoothing=0.02) @ weights
    here, there = batch.graph.ends.view(2, 2, -1)[:, 0]
    edge_weights = (weights[here] * weights[there]).sqrt()
    joined = functional.binary_cross_entropy_with_logits(joins, batch.joined.float(), edge_weights, reduction="sum")
    named, joined = named / weights.sum(), joined / edge_weights.sum()
    return {"loss": named + 4 * joined, "named": named.detach(), "joined": joined.detach()}


def train_segmenter(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    """For every five `rooms`, one more is seen through views of its fused cloud."""
    encoder, seed = PatchEncoder(schedule.device), schedule.seed
    direct = cached_rooms(rooms, partial(room_examples, library, encoder), "segmenter", seed, folder / "rooms")
    fused = cached_rooms(rooms // 5, partial(fused_examples, library, encoder), "fused", seed, folder / "fused")
    return fit_segmenter(chain(direct, fused), schedule, folder)


def fit_segmenter(examples: Iterable[Tensors], schedule: Schedule, folder: Path) -> Path:
    config = schedule.configured(SegmenterConfig(tuple(kinds())), SegmenterNetwork)
    batches = Batches(list(map(restored, examples)), schedule.seed, schedule.batch or Batches.size)
    torch.manual_seed(schedule.seed)
    network = SegmenterNetwork(config)
    schedule = schedule.over(math.ceil(len(batches.examples) / batches.size))
    fit(network, batches, partial(segmenter_losses, network), schedule, folder)
    weights = folder / "segmenter.safetensors"
    save_weights(weights, "segmenter", config, network)
    return weights

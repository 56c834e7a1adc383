"""Training the segmenter on rendered rooms."""

from functools import partial
from pathlib import Path

import torch
from torch.nn import functional

from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.segmentation.network import SegmenterConfig, SegmenterNetwork
from training.fit import Losses, Schedule, fit
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.segmenter.data import Batches, Example, rendered_examples


def segmenter_losses(network: SegmenterNetwork, batch: Example) -> Losses:
    logits, joins = network(batch.graph)
    weights = batch.weights
    named = functional.cross_entropy(logits, batch.classes, reduction="none", label_smoothing=0.02) @ weights
    here, there = batch.graph.ends.view(2, 2, -1)[:, 0]
    edge_weights = (weights[here] * weights[there]).sqrt()
    joined = functional.binary_cross_entropy_with_logits(joins, batch.joined.float(), edge_weights, reduction="sum")
    named, joined = named / weights.sum(), joined / edge_weights.sum()
    return {"loss": named + 4 * joined, "named": named.detach(), "joined": joined.detach()}


def train_segmenter(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    examples = rendered_examples(rooms, library, schedule.seed, schedule.device, folder / "rooms")
    torch.manual_seed(schedule.seed)
    config = SegmenterConfig(tuple(kinds()))
    network = SegmenterNetwork(config)
    fit(network, Batches(examples, schedule.seed), partial(segmenter_losses, network), schedule, folder)
    weights = folder / "segmenter.safetensors"
    save_weights(weights, "segmenter", config, network)
    return weights

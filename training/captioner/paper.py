"""Training RGBD2Cap's `paper` preset: detection and caption losses together (section 4.3)."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence

from refer_nodes.captioning.backbone import FusionBackbone, frame_input
from refer_nodes.captioning.decoder import END
from refer_nodes.captioning.paper.config import MODEL, PaperConfig
from refer_nodes.captioning.paper.network import DenseCaptioner, Regions
from refer_nodes.classes.priors import prior
from refer_nodes.frame import Box2D, Frame
from refer_nodes.nn.weights import save_weights
from refer_nodes.words import split_words
from training.cache import Tensors, cached_rooms
from training.captioner.data import PADDING
from training.captioner.frames import labelled_frames
from training.fit import Losses, fit
from training.language.captions import CAPTION_WORDS
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.schedule import Schedule, in_epochs

_VIEWS = 4
_INFLECTED = ("an", "some", "other", "these", "are", "they", "have", "them", "ones")
_BATCH = 14
_CAPTIONS = 24  # of a batch's objects, at most


@dataclass(frozen=True)
class Batch:
    inputs: list[torch.Tensor]  # colour and depth images, or a frozen backbone's features
    regions: list[Regions]
    captioned: torch.Tensor  # indexes into all the regions
    tokens: torch.Tensor

    def to(self, device: torch.device) -> "Batch":
        regions = [{name: value.to(device) for name, value in one.items()} for one in self.regions]
        return Batch(
            [one.to(device) for one in self.inputs], regions, self.captioned.to(device), self.tokens.to(device)
        )


def example_of(frame: Frame, objects: Sequence[tuple[str, Box2D, str]], config: PaperConfig) -> Tensors:
    """From each object's label, box and caption, which may be empty. Words outside the vocabulary are left out."""
    labels, boxes, texts = zip(*objects, strict=True)
    token = {word: 1 + index for index, word in enumerate(config.words)}
    said = ([token[word] for word in split_words(text) if word in token][: config.max_tokens] for text in texts)
    captions = [torch.tensor([*tokens, END] if tokens else [PADDING]) for tokens in said]
    return {
        "inputs": torch.cat(frame_input(frame, config.image_size)).half(),
        "boxes": torch.tensor(boxes).float(),
        "labels": torch.tensor([1 + config.classes.index(label) for label in labels]),
        "tokens": pad_sequence(captions, batch_first=True, padding_value=PADDING),
    }


def _room_examples(library: MeshLibrary, network: DenseCaptioner, rng: random.Random) -> list[Tensors]:
    config, examples = network.config, []
    for labelled in labelled_frames(library, _VIEWS, config.image_size, rng):
        objects = zip(labelled.scene.objects, labelled.boxes, labelled.captions(0, rng), strict=True)
        example = example_of(labelled.frame, [(item.label, box, text) for item, box, text in objects], config)
        if not config.train_backbone:
            with torch.no_grad():
                example["inputs"] = network.backbone(*example["inputs"].float().split(1)).half()
        examples.append(example)
    return examples


def _batch(examples: Sequence[Tensors], size: int, seed: int, step: int) -> Batch:
    rng = random.Random(f"{seed} {step}")
    chosen = [examples[index] for index in in_epochs(len(examples), size, seed, step)]
    captions = [row[row != PADDING] for one in chosen for row in one["tokens"]]
    described = [index for index, tokens in enumerate(captions) if len(tokens)]
    captioned = rng.sample(described, min(len(described), _CAPTIONS))
    return Batch(
        list(torch.stack([one["inputs"] for one in chosen], dim=1).float()),
        [{name: one[name] for name in ("boxes", "labels")} for one in chosen],
        torch.tensor(captioned),
        pad_sequence([captions[index] for index in captioned], batch_first=True, padding_value=PADDING),
    )


def paper_losses(network: DenseCaptioner, batch: Batch) -> Losses:
    features = network.neck(network.backbone(*batch.inputs) if batch.inputs[1:] else batch.inputs[0])
    detection = torch.stack(list(network.detect(features, batch.regions)[1].values())).sum()
    # A detector's boxes are never exact, so captions are learned from shaken ones.
    boxes = [one["boxes"] for one in batch.regions]
    shaken = [one + 0.05 * torch.randn_like(one) * (one[:, 2:] - one[:, :2]).repeat(1, 2) for one in boxes]
    predicted = network.decoder(network.remember(features, shaken)[batch.captioned], batch.tokens.clamp(min=0))
    caption = torch.nn.functional.nll_loss(predicted.flatten(0, 1), batch.tokens.flatten(), ignore_index=PADDING)
    return {"loss": detection + caption, "detection": detection.detach(), "caption": caption.detach()}


def train_paper_captioner(
    config: PaperConfig, library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path
) -> Path:
    classes = sorted({prior(name).name for name in kinds()})
    words = sorted({*CAPTION_WORDS, *_INFLECTED, *(word for name in classes for word in split_words(name))})
    network = first_network(replace(config, words=tuple(words), classes=tuple(classes)), schedule.seed)
    render = partial(_room_examples, library, network)
    examples = list(
        cached_rooms(rooms, render, "paper", schedule.seed, folder / "rooms-{}x{}".format(*config.image_size))
    )
    return fit_paper_captioner(network, examples, schedule, folder)


def first_network(config: PaperConfig, seed: int) -> DenseCaptioner:
    torch.manual_seed(seed)
    network = DenseCaptioner(config)
    network.backbone = FusionBackbone.pretrained(config.pretrained, config.use_depth)
    network.backbone.requires_grad_(config.train_backbone)
    return network


def fit_paper_captioner(network: DenseCaptioner, examples: Sequence[Tensors], schedule: Schedule, folder: Path) -> Path:
    size = schedule.batch or _BATCH
    batches = partial(_batch, examples, size, schedule.seed)
    fit(network, batches, partial(paper_losses, network), schedule.over(math.ceil(len(examples) / size)), folder)
    weights = folder / "captioner.safetensors"
    save_weights(weights, MODEL, network.config, network)
    return weights

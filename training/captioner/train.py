"""Training the captioner on rendered rooms."""

from functools import partial
from pathlib import Path

import torch

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.network import RGBD2Cap
from refer_nodes.nn.text import EncodedWords
from refer_nodes.nn.weights import save_weights
from training.captioner.data import PADDING, Batch, Batches
from training.captioner.views import view_rooms
from training.fit import Losses, fit
from training.language.captions import CAPTION_WORDS
from training.language.grammar import known_words
from training.rendering.library import MeshLibrary
from training.schedule import Schedule


def captioner_losses(network: RGBD2Cap, batch: Batch) -> Losses:
    predicted = network.decoder(network.encode(batch.inputs), batch.tokens.clamp(min=0))
    return {"loss": torch.nn.functional.nll_loss(predicted.flatten(0, 1), batch.tokens.flatten(), ignore_index=PADDING)}


def train_captioner(library: MeshLibrary, schedule: Schedule, rooms: int, folder: Path) -> Path:
    config = schedule.configured(CaptionerConfig(CAPTION_WORDS), RGBD2Cap)
    viewed = view_rooms(rooms, library, config, f"train {schedule.seed}")
    vectors = EncodedWords(config.text_encoder)
    vectors(sorted(known_words()))  # one batched pass, not a word at a time
    torch.manual_seed(schedule.seed)
    network = RGBD2Cap(config)
    fit(
        network,
        Batches(config, vectors, viewed, schedule.seed, schedule.batch or Batches.size),
        partial(captioner_losses, network),
        schedule,
        folder,
    )
    weights = folder / "captioner.safetensors"
    save_weights(weights, "captioner", config, network)
    return weights

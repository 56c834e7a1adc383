"""Training the grounder on generated rooms."""

import math
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from refer_nodes.errors import InputError
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.grounder import word_vectors
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.text import EncodedWords, WordVectors
from refer_nodes.nn.weights import load_weights, save_weights
from training.fit import fit
from training.grounder.data import Batch, Batches
from training.grounder.losses import grounder_losses
from training.grounder.shapes import ShapeBank
from training.language.grammar import known_words
from training.rooms.thor_layouts import read_thor_layouts
from training.schedule import Schedule

_STRANGE_WORDS = 4000


def strange_words(vectors: WordVectors) -> list[str]:
    """Common English words that the generator never says: they stand in for all that a user might."""
    if not isinstance(vectors, EncodedWords):
        return []
    by_frequency = sorted(vectors.vocabulary, key=vectors.vocabulary.__getitem__)
    words = [
        word
        for word in by_frequency
        if word.isascii() and word.isalpha() and len(word) > 3 and word not in known_words()
    ]
    return words[:1000] + random.Random(0).sample(words[1000:], _STRANGE_WORDS - 1000)


def first_network(config: GrounderConfig, seed: int, start_from: Path | None) -> InstanceRefer:
    torch.manual_seed(seed)
    network = InstanceRefer(config)
    if start_from:
        try:
            network.load_state_dict(load_weights(start_from, "grounder")[1], strict=False)
        except RuntimeError as error:
            raise InputError(f"{start_from} holds a grounder of other sizes than this preset's") from error
    return network


def generated_batches(config: GrounderConfig, vectors: WordVectors, bank: ShapeBank | None, seed: int) -> Batches:
    strange = strange_words(vectors)
    vectors([*strange, *sorted(known_words())])  # one batched pass, not a word at a time
    return Batches(config, vectors, bank, strange, seed=seed)


def fit_grounder(network: InstanceRefer, batches: Callable[[int], Batch], schedule: Schedule, folder: Path) -> Path:
    fit(network, batches, partial(grounder_losses, network), schedule, folder)
    weights = folder / "grounder.safetensors"
    save_weights(weights, "grounder", network.config, network, {"words": " ".join(sorted(known_words()))})
    return weights


def train_grounder(
    config: GrounderConfig,
    schedule: Schedule,
    bank: ShapeBank,
    folder: Path,
    glove: Path | None = None,
    thor_layouts: Path | None = None,
    start_from: Path | None = None,
    drills: float = 0.0,
) -> Path:
    network = first_network(config, schedule.seed, start_from)
    if network.ap and config.open_vocabulary:
        if start_from:  # its other layers have learnt its own encoder's features
            bank = bank.read_by(network.ap.eval())
        else:
            network.ap.encoder.load_state_dict(bank.encoder)
        network.ap.encoder.requires_grad_(False)
    batches = generated_batches(config, word_vectors(config, glove), bank, schedule.seed)
    batches.thor_layouts, batches.drills = read_thor_layouts(thor_layouts) if thor_layouts else [], drills
    batches.rooms = math.ceil(schedule.batch / batches.descriptions) or batches.rooms
    return fit_grounder(network, batches, schedule, folder)

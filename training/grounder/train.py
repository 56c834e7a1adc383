"""Training the grounder on generated rooms."""

import random
from functools import partial
from pathlib import Path

import torch

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.grounder import word_vectors
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.text import EncodedWords, WordVectors
from refer_nodes.nn.weights import load_weights, save_weights
from training.fit import Schedule, fit
from training.grounder.data import Batches
from training.grounder.losses import grounder_losses
from training.grounder.shapes import ShapeBank
from training.language.grammar import known_words
from training.rooms.thor_layouts import read_thor_layouts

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
    torch.manual_seed(schedule.seed)
    network = InstanceRefer(config)
    if start_from:
        network.load_state_dict(load_weights(start_from, "grounder")[1], strict=False)
    if network.ap and config.open_vocabulary:
        network.ap.encoder.load_state_dict(bank.encoder)
        network.ap.encoder.requires_grad_(False)
    vectors = word_vectors(config, glove)
    strange = strange_words(vectors)
    vectors([*strange, *sorted(known_words())])  # one batched pass, not a word at a time
    layouts = read_thor_layouts(thor_layouts) if thor_layouts else []
    batches = Batches(config, vectors, bank, strange, layouts, schedule.seed, drills)
    fit(network, batches, partial(grounder_losses, network), schedule, folder)
    weights = folder / "grounder.safetensors"
    save_weights(weights, "grounder", config, network, {"words": " ".join(sorted(known_words()))})
    return weights

"""Training the parser. The frozen encoder reads each utterance once."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from refer_nodes.dialogue.network import ParserConfig, ParserNetwork
from refer_nodes.nn.sentences import SentenceEncoder
from refer_nodes.nn.text import EncodedWords
from refer_nodes.nn.weights import save_weights
from training.dialogue.utterances import Utterance, need_wordings, utterances
from training.fit import Losses, fit
from training.grounder.train import strange_words
from training.schedule import Schedule

_BATCH = 64
_CHUNK = 16  # utterances of one length, which go through the encoder and into batches together
_SMOOTHING = 0.05


@dataclass(frozen=True)
class Batch:
    words: torch.Tensor  # (Q, T, features), in 16 bits
    mask: torch.Tensor
    tags: torch.Tensor
    acts: torch.Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(part.to(device) for part in vars(self).values()))


def encoded(said: Sequence[Utterance], encoder: SentenceEncoder) -> list[torch.Tensor]:
    """(T, features) for each."""
    order = sorted(range(len(said)), key=lambda at: len(said[at].words))
    features: dict[int, torch.Tensor] = {}
    for start in tqdm(range(0, len(said), _CHUNK), "Reading", mininterval=10):
        chunk = order[start : start + _CHUNK]
        rows = encoder.words([said[at].words for at in chunk]).half()
        features |= {at: row[: len(said[at].words)] for at, row in zip(chunk, rows, strict=True)}
    return [features[at] for at in range(len(said))]


def _batch(said: Sequence[Utterance], features: Sequence[torch.Tensor], schedule: Schedule, step: int) -> Batch:
    """Of like lengths, since a GRU's time goes by the longest: one of three slices of a larger draw."""
    rng, size = random.Random(f"{schedule.seed} {step // 3}"), schedule.batch or _BATCH
    drawn = sorted(rng.choices(range(len(said)), k=3 * size), key=lambda at: len(said[at].words))
    chosen = drawn[step % 3 * size :][:size]
    padded = partial(torch.nn.utils.rnn.pad_sequence, batch_first=True)
    tags = padded([torch.tensor(said[at].tags) for at in chosen], padding_value=-1)
    return Batch(
        padded([features[at] for at in chosen]), tags >= 0, tags, torch.tensor([said[at].act for at in chosen])
    )


def _losses(network: ParserNetwork, batch: Batch) -> Losses:
    acts, tags = network(batch.words.float(), batch.mask)
    act_loss = cross_entropy(acts, batch.acts, label_smoothing=_SMOOTHING)
    tag_loss = cross_entropy(tags[batch.mask], batch.tags[batch.mask], label_smoothing=_SMOOTHING)
    return {"loss": act_loss + 2 * tag_loss, "acts": (acts.argmax(dim=1) == batch.acts).float().mean()}


def fit_parser(
    config: ParserConfig, said: Sequence[Utterance], features: Sequence[torch.Tensor], schedule: Schedule, folder: Path
) -> Path:
    wordings = [(need, text) for need, ways in need_wordings().items() for texts in ways.values() for text in texts]
    torch.manual_seed(schedule.seed)
    network = ParserNetwork(replace(config, needs=tuple(need for need, _ in wordings)))
    encoder = SentenceEncoder(config.text_encoder, config.layers)
    network.wordings.copy_(encoder.embeddings([text.split() for _, text in wordings]))
    fit(network, partial(_batch, said, features, schedule), partial(_losses, network), schedule, folder)
    weights = folder / "parser.safetensors"
    save_weights(weights, "parser", network.config, network.half())  # it is read back into 32 bits
    return weights


def train_parser(schedule: Schedule, count: int, folder: Path) -> Path:
    config = schedule.configured(ParserConfig(), ParserNetwork)
    said = utterances(count, schedule.seed, strange_words(EncodedWords(config.text_encoder)))
    return fit_parser(
        config, said, encoded(said, SentenceEncoder(config.text_encoder, config.layers)), schedule, folder
    )

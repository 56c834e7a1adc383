"""Which nouns name which labels, taught apart from rooms, so that it covers many more of them."""

import random
from dataclasses import dataclass

import torch
from torch.nn.functional import softplus

from refer_nodes.classes.synonyms import entries
from refer_nodes.grounding.inputs import LabelInput, label_input
from refer_nodes.grounding.mentions import LabelMatcher
from refer_nodes.nn.text import WordVectors
from refer_nodes.words import plural
from training.language.nouns import could_mean, sharing_a_word

_SEEDS, _LOOKALIKES = 24, 3
_SAME, _BROADER, _UNRELATED = 4.0, 1.5, -1.0  # the logits that each sort of pair should pass


@dataclass(frozen=True)
class Naming:
    nouns: LabelInput
    labels: LabelInput
    least: torch.Tensor  # (P,): the logit that each noun should reach with its own label
    unrelated: torch.Tensor  # (P, P) mask

    def to(self, device: torch.device) -> "Naming":
        return Naming(self.nouns.to(device), self.labels.to(device), self.least.to(device), self.unrelated.to(device))


def naming_batch(vectors: WordVectors, rng: random.Random) -> Naming:
    seeds = rng.sample(entries(), _SEEDS)
    chosen = seeds + [one for seed in seeds for one in rng.choices(sharing_a_word(seed.same[0]), k=_LOOKALIKES)]
    labels = [rng.choice(entry.same) for entry in chosen]
    nouns = [rng.choice(entry.broader if entry.broader and rng.random() < 0.2 else entry.same) for entry in chosen]
    least = [_SAME if noun in entry.same else _BROADER for noun, entry in zip(nouns, chosen, strict=True)]
    unrelated = [[label not in could_mean(noun) for label in labels] for noun in nouns]

    def encoded(names: list[str]) -> LabelInput:
        return label_input(
            [plural(name) if rng.random() < 0.15 else name for name in names], vectors, torch.device("cpu")
        )

    return Naming(encoded(nouns), encoded(labels), torch.tensor(least), torch.tensor(unrelated))


def naming_loss(matcher: LabelMatcher, batch: Naming) -> torch.Tensor:
    logits = matcher(matcher.label_vectors(batch.nouns)[None], matcher.label_vectors(batch.labels))[0]
    closest_wrong = logits.masked_fill(~batch.unrelated, -1e4).logsumexp(dim=1)
    return (softplus(batch.least - logits.diagonal()) + softplus(closest_wrong - _UNRELATED)).mean()

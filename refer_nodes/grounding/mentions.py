"""The open-vocabulary target classifier: which words name which object, and which labels they mean.

A description has S mentions: the target first, then its anchors in the order spoken.
"""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import nn
from torch.nn.functional import normalize, pad

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import LabelInput
from refer_nodes.nn.layers import mlp

MEANING_DIM = 64
MAX_MENTIONS = 4
_LATER_NAMINGS = 0.25


class Role(IntEnum):
    NOUN = 0  # "coffee table"
    ATTRIBUTE = 1  # "red", "in the corner", "leftmost"
    RELATION = 2  # "next to", "facing ... on the left"


def word_tag(mention: int, role: Role) -> int:
    """Tag 0 is for words that belong to no mention."""
    return 1 + mention * len(Role) + role


@dataclass(frozen=True)
class Mentions:
    tags: torch.Tensor  # (Q, T, tags) logits
    present: torch.Tensor  # (Q, S) from 0 to 1
    noun: torch.Tensor  # (Q, S, 2, word_dim): the whole noun phrase, and its last word
    attribute: torch.Tensor  # (Q, S, MEANING_DIM)
    relation: torch.Tensor  # (Q, S, MEANING_DIM)
    chained: torch.Tensor  # (Q, S) logit: the anchor describes the anchor before it, not the target

    def __getitem__(self, rows: slice) -> "Mentions":
        return Mentions(**{name: value[rows] for name, value in vars(self).items()})

    def float(self) -> "Mentions":
        return Mentions(**{name: value.float() for name, value in vars(self).items()})


def _phrase_and_head(vectors: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """(..., 2, word_dim) from (..., T) weights on (..., T, word_dim). English puts the head noun last."""
    last = weights * (1 - pad(weights[..., 1:], (0, 1)))
    return torch.stack([normalize(share @ vectors, dim=-1, eps=1e-4) for share in (weights, last)], dim=-2)


class MentionTagger(nn.Module):
    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.tag = mlp(config.dim, config.dim, word_tag(MAX_MENTIONS, Role.NOUN))
        self.meaning = mlp(config.dim, config.dim, MEANING_DIM)
        self.chained = mlp(config.dim, 32, 1)
        # A linear path round the MLP, whose ReLUs fall silent on what is seldom said, such as "behind you".
        self.shortcut = nn.Linear(config.dim, MEANING_DIM, bias=False)
        nn.init.zeros_(self.shortcut.weight)

    def forward(self, words: torch.Tensor, vectors: torch.Tensor, mask: torch.Tensor) -> Mentions:
        tags = self.tag(words)
        shares = (tags.softmax(dim=-1) * mask[..., None])[..., 1:].unflatten(-1, (-1, len(Role)))
        noun, attribute, relation = shares.permute(3, 0, 2, 1)  # each (Q, S, T)
        meaning = self.meaning(words) + self.shortcut(words)

        def pooled(weights: torch.Tensor) -> torch.Tensor:
            # Between a sum and a mean: several attributes add up, yet a wordy one is no louder.
            return weights @ meaning / (1 + weights.sum(dim=-1, keepdim=True)).sqrt()

        present = noun.amax(dim=-1)
        sharp = (noun / present[..., None].clamp(min=1e-6)).detach() ** 2
        # A noun's first naming is the surest; what is tagged after it ends counts for little.
        ended = (sharp * (1 - pad(sharp[..., 1:], (0, 1)))).cumsum(dim=-1)
        sharp = sharp * _LATER_NAMINGS ** pad(ended[..., :-1], (1, 0))
        link = noun + relation
        return Mentions(
            tags=tags,
            present=present,
            noun=_phrase_and_head(vectors, sharp),
            attribute=pooled(attribute),
            relation=pooled(relation),
            chained=self.chained(link @ words / link.sum(dim=-1, keepdim=True).clamp(min=1e-3))[..., 0],
        )


class LabelMatcher(nn.Module):
    """Scores nouns against labels in the text encoder's space.

    Plain cosines carry words never seen in training. A learned projection adds what they miss: "bed" is
    as close to "couch" as "bag" is to "backpack", yet only one of them can name the other.
    """

    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(config.word_dim, 64, bias=False), nn.LayerNorm(64), nn.Dropout(0.1))
        self.as_noun = nn.Linear(128, 64)
        self.as_label = nn.Linear(128, 64)
        self.score = mlp(4 + 4, 32, 1)

    def label_vectors(self, labels: LabelInput) -> torch.Tensor:
        """(L, 2, word_dim), as `Mentions.noun`."""
        return _phrase_and_head(labels.words, labels.mask[:, None].float())[:, 0]

    def forward(self, nouns: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """(Q, S, L): log odds that the noun means the label, against meaning nothing in the scene."""
        cosines = torch.einsum("qsad,lbd->qslab", nouns, labels).flatten(-2)
        asked = self.as_noun(self.project(nouns).flatten(-2)).unflatten(-1, (4, 16))
        offered = self.as_label(self.project(labels).flatten(-2)).unflatten(-1, (4, 16))
        learned = torch.einsum("qshd,lhd->qslh", asked, offered) / 4
        similarity = cosines[..., 0] + cosines[..., 3]
        return 3 * self.score(torch.cat([4 * cosines - 2, learned], dim=-1))[..., 0] + 8 * (similarity - 1.2)

"""Description encoding (section 3.2). Q descriptions of up to T words."""

import math

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from refer_nodes.grounding.config import GrounderConfig


def attention_pooling(words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Eq. 1 and 2: (Q, T, D) word features to the (Q, D) description. Rel is the cosine."""
    words = words * mask[..., None]
    direction = nn.functional.normalize(words, dim=-1)
    updated = direction @ direction.transpose(-1, -2) @ words / mask.sum(dim=1)[:, None, None]
    return updated.masked_fill(~mask[..., None], -math.inf).amax(dim=1)


def repetitions(vectors: torch.Tensor) -> torch.Tensor:
    """(Q, T, 2): how like each word is to some earlier word, and to some later one.

    A GRU cannot compare words it has never met, yet "facing the chairs, the left chair" names one kind of thing,
    and "facing the windows, the left chair" two.
    """
    likeness = ((vectors @ vectors.transpose(-1, -2) - 0.5) * 4).clamp(min=0)
    return torch.stack([likeness.tril(-1).amax(dim=-1), likeness.triu(1).amax(dim=-1)], dim=-1)


def _packed(words: torch.Tensor, mask: torch.Tensor) -> nn.utils.rnn.PackedSequence:
    return pack_padded_sequence(words, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False)


class LanguageEncoder(nn.Module):
    """Frozen word vectors through a BiGRU."""

    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(config.word_dim, config.dim), nn.LayerNorm(config.dim))
        self.repeated = nn.Linear(2, config.dim, bias=False) if config.open_vocabulary else None
        self.gru = nn.GRU(config.dim, config.dim // 2, config.gru_layers, batch_first=True, bidirectional=True)

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        """(Q, T, word_dim) to the contextual word features E, (Q, T, D). With no mask, nothing is padding."""
        embedded = self.project(vectors) + (self.repeated(repetitions(vectors)) if self.repeated else 0)
        if mask is None:
            return self.gru(embedded)[0] + 0.25 * embedded
        context = pad_packed_sequence(self.gru(_packed(embedded, mask))[0], True, total_length=mask.shape[1])[0]
        return context + 0.25 * embedded * mask[..., None]


class TargetClassifier(nn.Module):
    """One more GRU and a linear layer name the target's class."""

    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.gru = nn.GRU(config.dim, config.dim, batch_first=True)
        self.linear = nn.Linear(config.dim, len(config.classes))

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """(Q, classes) logits."""
        return self.linear(self.gru(_packed(words, mask))[1][0])

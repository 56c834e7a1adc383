"""The parser's network: a BiGRU over a frozen sentence encoder's view of each word."""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from refer_nodes.dialogue.request import Act, Tag
from refer_nodes.nn.layers import mlp


@dataclass(frozen=True)
class ParserConfig:
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    layers: tuple[int, ...] = (3, 6)  # of the encoder: the middle has the grammar, and the last the gist
    word_dim: int = 384
    dim: int = 192
    gru_layers: int = 2
    dropout: float = 0.2
    needs: tuple[str, ...] = ()  # for each wording of a need that it keeps, that need's name


class ParserNetwork(nn.Module):
    def __init__(self, config: ParserConfig) -> None:
        super().__init__()
        self.config, width = config, config.dim
        self.project = nn.Sequential(
            nn.Dropout(config.dropout), nn.Linear(config.word_dim * len(config.layers), width), nn.LayerNorm(width)
        )
        self.gru = nn.GRU(width, width // 2, config.gru_layers, batch_first=True, bidirectional=True)
        self.tag = mlp(width, width // 2, len(Tag))
        self.act = mlp(2 * width, width // 2, len(Act))
        self.wordings = nn.Buffer(torch.zeros(len(config.needs), config.word_dim))  # their sentence embeddings

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(Q, acts) and (Q, T, tags) logits, from (Q, T, layers × word_dim) features."""
        embedded = self.project(words)
        packed = pack_padded_sequence(embedded, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False)
        context = pad_packed_sequence(self.gru(packed)[0], True, total_length=mask.shape[1])[0] + 0.25 * embedded
        mean = (context * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        strongest = context.masked_fill(~mask[..., None], -torch.inf).amax(dim=1)
        return self.act(torch.cat([mean, strongest], dim=-1)), self.tag(context)

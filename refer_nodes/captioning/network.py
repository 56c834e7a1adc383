"""RGBD2Cap's feature fusion and top-down attention LSTM (section 3.4, figure 4). H is the LSTMs' width."""

from dataclasses import dataclass

import torch
from torch import nn

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.inputs import CaptionInput
from refer_nodes.captioning.vocabulary import Vocabulary
from refer_nodes.nn.features import LOOK_FEATURES, PAIR_FEATURES
from refer_nodes.nn.layers import mlp

_VISUAL_DIM = 16  # narrow on purpose: what is learned of renders' looks must not outweigh what was measured
_LABEL_DIM = 16


@dataclass(frozen=True)
class Memory:
    """What the decoder attends to. The first of the 1 + K entries is the object itself."""

    summary: torch.Tensor  # (B, D)
    values: torch.Tensor  # (B, 1 + K, D)
    keys: torch.Tensor  # (B, 1 + K, D)
    present: torch.Tensor  # (B, 1 + K)

    def __getitem__(self, rows: torch.Tensor) -> "Memory":
        return Memory(self.summary[rows], self.values[rows], self.keys[rows], self.present[rows])


class FeatureFusion(nn.Module):
    """Global and object features are joined, scaled to the context's width, and joined with each context feature."""

    def __init__(self, config: CaptionerConfig) -> None:
        super().__init__()

        def visual() -> nn.Module:
            return nn.Sequential(
                nn.LayerNorm(config.feature_dim, elementwise_affine=False),
                nn.Dropout(0.3),
                nn.Linear(config.feature_dim, _VISUAL_DIM, bias=False),
            )

        self.scene, self.region = visual(), visual()
        self.label = nn.Linear(config.word_dim, _LABEL_DIM)
        self.object = mlp(_VISUAL_DIM + _LABEL_DIM + LOOK_FEATURES + 2, config.dim, config.dim)
        self.context = mlp(config.dim + PAIR_FEATURES, config.dim, config.dim)
        self.first = nn.Sequential(nn.Linear(_VISUAL_DIM + config.dim, config.dim), nn.ReLU())
        self.second = nn.Linear(2 * config.dim, config.dim)

    def forward(self, inputs: CaptionInput) -> tuple[torch.Tensor, torch.Tensor]:
        """The object's (B, D) fused feature, and the (B, 1 + K, D) features to attend to."""
        objects = self.object(
            torch.cat([0.1 * self.region(inputs.regions), self.label(inputs.labels), inputs.look], dim=-1)
        )
        target = self.first(torch.cat([0.1 * self.scene(inputs.scene), objects[:, 0]], dim=-1))
        context = torch.cat(
            [objects[:, :1], objects[:, 1:] + self.context(torch.cat([objects[:, 1:], inputs.pairs], dim=-1))], dim=1
        )
        return target, self.second(torch.cat([target[:, None].expand_as(context), context], dim=-1))


class RGBD2Cap(nn.Module):
    """The trained part. The frozen backbone runs apart, so that its features can be cached."""

    def __init__(self, config: CaptionerConfig) -> None:
        super().__init__()
        self.config, self.vocabulary = config, Vocabulary(config)
        words = self.vocabulary.first_pointer
        self.fusion = FeatureFusion(config)
        self.embedding = nn.Embedding(words + 1, config.dim)  # all pointers share the last row
        self.attention_lstm = nn.LSTMCell(config.hidden + 2 * config.dim, config.hidden)
        self.language_lstm = nn.LSTMCell(config.hidden + 2 * config.dim, config.hidden)
        self.key, self.query, self.energy = (
            nn.Linear(config.dim, config.dim),
            nn.Linear(config.hidden, config.dim),
            nn.Linear(config.dim, 2),
        )
        self.output = nn.Linear(config.hidden, words + 1)

    def encode(self, inputs: CaptionInput) -> Memory:
        summary, values = self.fusion(inputs)
        return Memory(summary, values, self.key(values), nn.functional.pad(inputs.present, (1, 0), value=True))

    def start(self, memory: Memory) -> tuple[torch.Tensor, torch.Tensor]:
        """The first token, and the state: both LSTMs' output and cell, then what was last pointed at."""
        rows = len(memory.summary)
        token = torch.zeros(rows, dtype=torch.long, device=memory.summary.device)
        return token, torch.cat([memory.summary.new_zeros(rows, 4 * self.config.hidden), memory.values[:, 0]], dim=1)

    def step(self, memory: Memory, token: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(B, tokens) log probabilities of what follows `token`, and the new state."""
        *lstm, focus = state.split([self.config.hidden] * 4 + [self.config.dim], dim=1)
        first_pointer = self.vocabulary.first_pointer
        pointed = memory.values[torch.arange(len(token), device=token.device), (token - first_pointer + 1).clamp(min=0)]
        focus = torch.where((token >= first_pointer)[:, None], pointed, focus)

        word = self.embedding(token.clamp(max=first_pointer))
        top_down = self.attention_lstm(torch.cat([lstm[2], memory.summary, word], dim=1), (lstm[0], lstm[1]))
        energies = self.energy(torch.tanh(memory.keys + self.query(top_down[0])[:, None])).masked_fill(
            ~memory.present[..., None], -1e4
        )
        attended = (energies[..., :1].softmax(dim=1) * memory.values).sum(dim=1)
        language = self.language_lstm(torch.cat([top_down[0], attended, focus], dim=1), (lstm[2], lstm[3]))

        scores = self.output(language[0])
        logits = torch.cat([scores[:, :-1], scores[:, -1:] + 3 * energies[:, 1:, 1]], dim=1)
        return logits.log_softmax(dim=1), torch.cat([*top_down, *language, focus], dim=1)

    def forward(self, inputs: CaptionInput, tokens: torch.Tensor) -> torch.Tensor:
        """Teacher forcing: (B, T, tokens) log probabilities for each of the (B, T) true tokens."""
        memory = self.encode(inputs)
        token, state = self.start(memory)
        steps = []
        for truth in tokens.T:
            log_probabilities, state = self.step(memory, token, state)
            steps.append(log_probabilities)
            token = truth
        return torch.stack(steps, dim=1)

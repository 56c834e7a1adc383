"""Feature fusion and the top-down attention LSTM (section 3.4, figure 4). Both presets end in these."""

from dataclasses import dataclass

import torch
from torch import nn

END = 0  # the token that also starts a caption


@dataclass(frozen=True)
class Memory:
    """What the decoder attends to, for B objects. The first of the 1 + K entries is the object itself."""

    summary: torch.Tensor  # (B, D)
    values: torch.Tensor  # (B, 1 + K, D)
    keys: torch.Tensor  # (B, 1 + K, D)
    present: torch.Tensor  # (B, 1 + K)

    def __getitem__(self, rows: torch.Tensor) -> "Memory":
        return Memory(self.summary[rows], self.values[rows], self.keys[rows], self.present[rows])


class FeatureFusion(nn.Module):
    """Global and object features are joined, scaled to the context's width, and joined with each context feature."""

    def __init__(self, global_dim: int, dim: int) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(global_dim + dim, dim), nn.ReLU())
        self.second = nn.Linear(2 * dim, dim)
        self.key = nn.Linear(dim, dim)

    def forward(self, whole: torch.Tensor, own: torch.Tensor, context: torch.Tensor, present: torch.Tensor) -> Memory:
        """From (B, global_dim), (B, D) and (B, K, D) features, and the (B, K) mask of the context."""
        target = self.first(torch.cat([whole, own], dim=-1))
        context = torch.cat([own[:, None], context], dim=1)
        values = self.second(torch.cat([target[:, None].expand_as(context), context], dim=-1))
        return Memory(target, values, self.key(values), nn.functional.pad(present, (1, 0), value=True))


class TopDownDecoder(nn.Module):
    """Tokens are `words` words and then, with `pointing`, one for each context entry."""

    def __init__(self, words: int, dim: int, hidden: int, pointing: bool = False, attention: bool = True) -> None:
        super().__init__()
        self.words, self.pointing, self.attention = words, pointing, attention
        self._widths = [hidden] * 4 + [dim]
        self.embedding = nn.Embedding(words + pointing, dim)  # all pointers share the last row
        self.attention_lstm = nn.LSTMCell(hidden + 2 * dim, hidden)
        self.language_lstm = nn.LSTMCell(hidden + 2 * dim, hidden)
        self.query, self.energy = nn.Linear(hidden, dim), nn.Linear(dim, 2)
        self.output = nn.Linear(hidden, words + pointing)

    def start(self, memory: Memory) -> tuple[torch.Tensor, torch.Tensor]:
        """The first token, and the state: both LSTMs' output and cell, then what was last pointed at."""
        rows = len(memory.summary)
        token = torch.full((rows,), END, device=memory.summary.device)
        return token, torch.cat([memory.summary.new_zeros(rows, sum(self._widths[:4])), memory.values[:, 0]], dim=1)

    def step(self, memory: Memory, token: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(B, tokens) log probabilities of what follows `token`, and the new state."""
        *lstm, focus = state.split(self._widths, dim=1)
        pointed = memory.values[torch.arange(len(token), device=token.device), (token - self.words + 1).clamp(min=0)]
        focus = torch.where((token >= self.words)[:, None], pointed, focus)

        word = self.embedding(token.clamp(max=self.words))
        top_down = self.attention_lstm(torch.cat([lstm[2], memory.summary, word], dim=1), (lstm[0], lstm[1]))
        energies = self.energy(torch.tanh(memory.keys + self.query(top_down[0])[:, None])) * self.attention
        energies = energies.masked_fill(~memory.present[..., None], -1e4)
        attended = (energies[..., :1].softmax(dim=1) * memory.values).sum(dim=1)
        language = self.language_lstm(torch.cat([top_down[0], attended, focus], dim=1), (lstm[2], lstm[3]))

        logits = self.output(language[0])
        if self.pointing:
            logits = torch.cat([logits[:, :-1], logits[:, -1:] + 3 * energies[:, 1:, 1]], dim=1)
        return logits.log_softmax(dim=1), torch.cat([*top_down, *language, focus], dim=1)

    def forward(self, memory: Memory, tokens: torch.Tensor) -> torch.Tensor:
        """Teacher forcing: (B, T, tokens) log probabilities for each of the (B, T) true tokens."""
        token, state = self.start(memory)
        steps = []
        for truth in tokens.T:
            log_probabilities, state = self.step(memory, token, state)
            steps.append(log_probabilities)
            token = truth
        return torch.stack(steps, dim=1)

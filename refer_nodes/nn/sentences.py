"""Words in their sentence, through a frozen sentence encoder."""

from collections.abc import Sequence

import torch
from torch import nn

from refer_nodes.nn.frozen import Frozen, Recipe
from refer_nodes.nn.hub import pretrained, tokenizer_of

_CLITICS = frozenset({"s", "t", "m", "d", "ll", "re", "ve"})  # `split_words` drops their apostrophes
_MOST_TOKENS = 512
_EXAMPLE = "Could you take the red mug from the kitchen to my desk? Don't go near the stairs. Hello, thanks!"


class _Layers(nn.Module):
    def __init__(self, model: nn.Module, layers: Sequence[int]) -> None:
        super().__init__()
        self.model, self._layers = model, layers
        self.eval()

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        states = self.model(input_ids=tokens, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.cat([states[layer] for layer in self._layers], dim=-1), states[-1]


class SentenceEncoder:
    def __init__(self, name: str, layers: Sequence[int]) -> None:
        self._tokenizer = tokenizer_of(name)
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        recipe = Recipe(
            name,
            "sentences-" + "-".join(map(str, layers)),
            lambda: _Layers(pretrained("AutoModel", name), layers),
            lambda: [self._tokens([_EXAMPLE.split(), ["yes"]])[:2]],
            free_axes=[(0, 1)] * 2,
        )
        self._encoder = Frozen(recipe, "cpu", threads=1)

    def _tokens(self, sentences: Sequence[Sequence[str]]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(Q, K) ids, their mask, and the word that each is a piece of, or -1."""
        written = [
            [f"'{word}" if at and word in _CLITICS else word for at, word in enumerate(one)] for one in sentences
        ]
        encodings = self._tokenizer.encode_batch(written, is_pretokenized=True)
        rows = [(one.ids, one.attention_mask, [-1 if at is None else at for at in one.word_ids]) for one in encodings]
        tokens, mask, owners = torch.tensor(rows).unbind(dim=1)
        return tokens, mask, owners

    def words(self, sentences: Sequence[Sequence[str]]) -> torch.Tensor:
        """(Q, T, layers × dimension): the mean of each word's pieces, and zeros after each sentence's end."""
        tokens, mask, owners = self._tokens(sentences)
        pieces = (owners[:, None] == torch.arange(max(map(len, sentences)))[:, None]).float()
        return pieces @ self._encoder(tokens, mask)[0] / pieces.sum(dim=-1, keepdim=True).clamp(min=1)

    def embeddings(self, sentences: Sequence[Sequence[str]]) -> torch.Tensor:
        """(Q, dimension), of unit length."""
        tokens, mask, _ = self._tokens(sentences)
        return nn.functional.normalize((self._encoder(tokens, mask)[1] * mask[..., None]).sum(dim=1), dim=-1)

"""Frozen pretrained word vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from refer_nodes.errors import InputError
from refer_nodes.nn.frozen import Frozen, Outputs, Recipe
from refer_nodes.nn.hub import pretrained, tokenizer_of

_CACHE_WORDS = 50_000


class WordVectors(Protocol):
    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        """(len(words), dimension), on the CPU."""

    def knows(self, word: str) -> bool: ...


class EncodedWords:
    """Each word through a sentence encoder on its own: like GloVe, but every word has a vector."""

    def __init__(self, name: str) -> None:
        arguments = ["input_ids", "attention_mask"]
        recipe = Recipe(
            name,
            "words",
            lambda: Outputs(pretrained("AutoModel", name), arguments, ["last_hidden_state"]),
            lambda: [(torch.ones(2, 3).long(), torch.tensor([[1, 1, 1], [1, 1, 0]]))],
            free_axes=[(0, 1)] * 2,
            integers=False,
        )
        self._tokenizer = tokenizer_of(name)
        self._encoder = Frozen(recipe, "cpu", threads=1)
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(16)
        self._cache: dict[str, torch.Tensor] = {}
        self.vocabulary: dict[str, int] = self._tokenizer.get_vocab()

    def knows(self, word: str) -> bool:
        return word in self.vocabulary

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        if len(self._cache) > _CACHE_WORDS:
            self._cache.clear()
        new = sorted(set(words) - self._cache.keys(), key=lambda word: (len(word), word))
        for start in range(0, len(new), 256):
            batch = new[start : start + 256]
            encodings = [(one.ids, one.attention_mask) for one in self._tokenizer.encode_batch(batch)]
            tokens, mask = torch.tensor(encodings).unbind(dim=1)
            summed = (self._encoder(tokens, mask)[0] * mask[..., None]).sum(dim=1)
            self._cache.update(zip(batch, torch.nn.functional.normalize(summed, dim=-1), strict=True))
        return torch.stack([self._cache[word] for word in words])


class Glove:
    """A GloVe text file, such as `glove.6B.300d.txt`. An unknown word gets the mean vector."""

    def __init__(self, path: str | Path, dimension: int) -> None:
        self._vectors: dict[str, np.ndarray] = {}
        try:
            with Path(path).expanduser().open(encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):
                    if not line.strip():
                        continue
                    # From the right: a few words of glove.840B hold spaces.
                    word, *values = line.rstrip().rsplit(" ", dimension)
                    if len(values) != dimension:
                        raise ValueError(f"line {number} has {len(values)} values, not {dimension}")
                    self._vectors[word] = np.array(values, np.float32)
            if not self._vectors:
                raise ValueError("it is empty")
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the GloVe file {path}: {error}") from error
        self._unknown = sum(self._vectors.values(), np.zeros(dimension, np.float32)) / len(self._vectors)

    def knows(self, word: str) -> bool:
        return word in self._vectors

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        return torch.from_numpy(np.stack([self._vectors.get(word, self._unknown) for word in words]))


def padded_vectors(vectors: WordVectors, phrases: Sequence[Sequence[str]]) -> tuple[torch.Tensor, torch.Tensor]:
    """(P, T, dimension) with zeros after each phrase's end, and the (P, T) mask of its words."""
    lengths = torch.tensor([len(phrase) for phrase in phrases])
    mask = torch.arange(int(lengths.max()))[None] < lengths[:, None]
    flat = vectors([word for phrase in phrases for word in phrase])
    padded = flat.new_zeros(*mask.shape, flat.shape[-1])
    padded[mask] = flat
    return padded, mask

"""Phrases through SigLIP's frozen text tower, into the space of the namer's embeddings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from safetensors import safe_open

from refer_nodes.classes import priors
from refer_nodes.errors import InputError
from refer_nodes.nn.frozen import Frozen, Recipe
from refer_nodes.nn.hub import faults_of, model_folder, pretrained, tokenizer_of
from refer_nodes.nn.pins import NAMER
from refer_nodes.nn.weights import SHIPPED, read_tensors

SHIPPED_NAMES = SHIPPED / "names.safetensors"  # NAMER's vectors of the known classes
SHARPNESS = 100.0  # from cosines to logits: about the scale that SigLIP was trained to
_TEXT_LENGTH = 64  # it was trained on padded text, and reads nothing else
_KEPT_PHRASES = 5000
_TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
_EXAMPLES = ("red chair", "mug with flowers on it", "open door", "stack of old newspapers and magazines")


class _Tower(torch.nn.Module):
    """The text tower, given its tokens' vectors. Their table is most of SigLIP 2's size, and stays on the disk."""

    def __init__(self, model: str) -> None:
        super().__init__()
        tower = pretrained("SiglipTextModel", model)
        tower = getattr(tower, "text_model", tower)
        self.positions, self.encoder = tower.embeddings.position_embedding.weight, tower.encoder
        self.norm, self.head = tower.final_layer_norm, tower.head
        self.eval()

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.head(self.norm(self.encoder(tokens + self.positions).last_hidden_state[:, -1])),)


class PhraseVectors:
    """The tower loads when a phrase is first met that is neither shipped nor remembered."""

    def __init__(self, model: str = NAMER, device: str = "cpu", exact: bool = False) -> None:
        self.model, self._device, self._exact = model, device, exact
        self._remembered: dict[str, np.ndarray] = {}

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        """(len(phrases), D), of unit length."""
        return np.stack([self._shipped[phrase] if phrase in self._shipped else self.read(phrase) for phrase in phrases])

    @cached_property
    def of_classes(self) -> np.ndarray:
        """(names, D): every name of every known class."""
        return self([name for known in priors.classes().values() for name in (known.name, *known.also)])

    def class_logits(self, embeddings: np.ndarray) -> np.ndarray:
        """(N, classes) from (N, D), by each class's best name."""
        firsts = np.cumsum([0, *(1 + len(known.also) for known in priors.classes().values())])[:-1]
        return np.maximum.reduceat(SHARPNESS * embeddings @ self.of_classes.T, firsts, axis=1)

    def warm_up(self) -> None:
        """Loads the tower, unless that needs a download: an object list never uses it."""
        if not faults_of(self.model):
            self.read(_EXAMPLES[0])

    def read(self, phrase: str) -> np.ndarray:
        """One at a time, as 8-bit ranges are shared by a batch, and a vector must not depend on its company."""
        if (vector := self._remembered.get(phrase)) is None:
            vector = torch.nn.functional.normalize(self._tower(self._tokens(phrase))[0][0], dim=0).numpy()
            self._remembered = (self._remembered if len(self._remembered) < _KEPT_PHRASES else {}) | {phrase: vector}
        return vector

    @cached_property
    def _shipped(self) -> dict[str, np.ndarray]:
        header, vectors = read_tensors(SHIPPED_NAMES)
        return {name: one.float().numpy() for name, one in vectors.items() if header.get("model") == self.model}

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = tokenizer_of(self.model)
        if not tokenizer.padding:  # the first SigLIP's file does not say how
            tokenizer.enable_padding(length=_TEXT_LENGTH, pad_id=tokenizer.token_to_id("</s>") or 0)
        tokenizer.enable_truncation(_TEXT_LENGTH)
        return tokenizer

    @cached_property
    def _token_table(self) -> Any:
        for path in model_folder(self.model).glob("model*.safetensors"):
            if _TOKEN_TABLE in (file := safe_open(path, "pt")).keys():  # noqa: SIM118
                return file.get_slice(_TOKEN_TABLE)
        raise InputError(f"{self.model} is no SigLIP model")

    def _tokens(self, phrase: str) -> torch.Tensor:
        """(1, length, width)."""
        numbers = self._tokenizer.encode(f"a photo of a {phrase}".lower()).ids
        return torch.cat([self._token_table[number : number + 1] for number in numbers]).float()[None]

    @cached_property
    def _tower(self) -> Frozen:
        recipe = Recipe(
            self.model,
            "phrases-from-vectors",
            lambda: _Tower(self.model),
            lambda: [(self._tokens(phrase),) for phrase in _EXAMPLES],
        )
        return Frozen(recipe, self._device, self._exact)

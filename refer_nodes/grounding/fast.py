"""One query through ONNX Runtime. In PyTorch, its thousand small operations cost more to dispatch than to do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from refer_nodes.grounding.mentions import MAX_MENTIONS, Mentions
from refer_nodes.grounding.network import EncodedLanguage, EncodedScene, InstanceRefer
from refer_nodes.grounding.reasoning import spoken_anchors
from refer_nodes.nn.frozen import Frozen, Recipe
from refer_nodes.nn.weights import digest_of

Tensors = tuple[torch.Tensor, ...]

# What a query reads of each structure, with the axes that vary: words and objects.
_LANGUAGE = {"words": (1,), "mask": (1,), "sentence": ()}
_MENTIONS = {"attribute": (), "relation": (), "chained": ()}
_ENCODED = {"features": (0,), "view": (), "objects": (0,), "pairs": (0, 1)}
_INPUT = {"center": (0,), "measures": (0, 1), "facings": (0,), "orderings": (0,)}
_INPUT |= {"bearings": (0, 1), "object_points": (0,), "room_size": (), "in_view": (0,)}
_PARTS: tuple[Mapping[str, tuple[int, ...]], ...] = (_LANGUAGE, _MENTIONS, _ENCODED, _INPUT)


def _flat(language: EncodedLanguage, scene: EncodedScene) -> Tensors:
    structures = zip((language, language.mentions, scene, scene.input), _PARTS, strict=True)
    return tuple(getattr(structure, name) for structure, names in structures for name in names)


class _Traced(nn.Module):
    def __init__(self, network: InstanceRefer, run: Callable[..., Tensors]) -> None:
        super().__init__()
        self.network, self._run = network, run
        self.eval()

    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return self._run(*inputs)


class FastQuery:
    """Each graph is exported from the network itself, when a query first needs it."""

    def __init__(self, network: InstanceRefer) -> None:
        self._network, self._digest = network, digest_of(network.config, network)
        self._graphs: dict[str, Frozen] = {}

    def _graph(self, part: str, run: Callable[..., Tensors], inputs: Tensors, axes: list[tuple[int, ...]]) -> Tensors:
        if part not in self._graphs:
            code = tuple(sorted(Path(__file__).parent.glob("*.py")))
            recipe = Recipe(
                self._digest, part, lambda: _Traced(self._network, run), lambda: [inputs], axes, False, code
            )
            self._graphs[part] = Frozen(recipe, "cpu", threads=1)
        return self._graphs[part](*inputs)

    def language(self, vectors: torch.Tensor) -> EncodedLanguage:
        """Of (1, T, word_dim) vectors."""

        def run(vectors: torch.Tensor) -> Tensors:
            encoded = self._network.encode_language(vectors, None)
            assert encoded.mentions
            return encoded.words, encoded.sentence, *(getattr(encoded.mentions, one.name) for one in fields(Mentions))

        words, sentence, *mentions = self._graph("language", run, (vectors,), [(1,)])
        return EncodedLanguage(
            words, torch.ones(words.shape[:2], dtype=torch.bool), sentence, None, Mentions(*mentions)
        )

    def logits(self, scene: EncodedScene, language: EncodedLanguage, named: torch.Tensor) -> Tensors:
        """The prediction's logits, and the reasoner's scores."""
        assert language.mentions
        anchors = int(spoken_anchors(language.mentions, self._network.reasoner.anchor_count).sum())

        def run(named: torch.Tensor, *inputs: torch.Tensor) -> Tensors:
            given: Iterator[Any] = iter(inputs)
            said, mentions, encoded, measured = ({name: next(given) for name in names} for names in _PARTS)
            present = (torch.arange(MAX_MENTIONS) <= anchors).float()[None]
            rebuilt = EncodedLanguage(
                **said, class_logits=None, mentions=Mentions(present, present, present, **mentions)
            )
            seen = EncodedScene(replace(scene.input, **measured), **encoded)
            prediction = self._network(seen, rebuilt, named=named)
            assert prediction.reasoning
            return prediction.logits, prediction.reasoning.scores

        axes = [(2,), *(own for names in _PARTS for own in names.values())]
        return self._graph(f"anchors-{anchors}", run, (named, *_flat(language, scene)), axes)

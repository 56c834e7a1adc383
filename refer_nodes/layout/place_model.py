"""What `python -m training places` fitted: the place that a set of classes suggests, and when two groups are one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from refer_nodes.classes.priors import class_among
from refer_nodes.nn.perceptron import Layers, probability
from refer_nodes.scene import SceneObject

SHIPPED = Path(__file__).with_name("places.json")


@dataclass(frozen=True)
class Contents:
    """The classes of N objects, and what each class says for each place."""

    index: np.ndarray  # (N,) into the rows of `weights`
    belief: np.ndarray  # (N,)
    weights: np.ndarray  # (classes, places)
    bias: np.ndarray  # (places,)

    def counts(self, group: np.ndarray) -> np.ndarray:
        """(groups, classes). A tenth chair says less than the first, so they enter by their logarithm."""
        shape = (group.max() + 1, len(self.weights))
        return np.log1p(np.bincount(group * shape[1] + self.index, self.belief, shape[0] * shape[1])).reshape(shape)

    def probabilities(self, group: np.ndarray) -> np.ndarray:
        """(groups, places), from each object's (N,) group."""
        logits = self.counts(group) @ self.weights + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class PlaceModel:
    places: Sequence[str]
    bias: Sequence[float]
    classes: Mapping[str, Sequence[float]]  # log odds of each place
    synonyms: Mapping[str, str]
    layers: Layers  # of the merging network

    def contents(self, things: Sequence[SceneObject]) -> Contents:
        named = {label: class_among(label, self.classes, self.synonyms) for label in {item.label for item in things}}
        present, index = np.unique([named[item.label] for item in things], return_inverse=True)
        weights = np.array([self.classes.get(name, [0.0] * len(self.places)) for name in present])
        return Contents(index, np.array([item.score for item in things]), weights, np.array(self.bias))

    def same_place(self, features: np.ndarray) -> np.ndarray:
        """(pairs,) probability, from (pairs, F) features of two groups."""
        return probability(self.layers, features)

    @staticmethod
    def read(path: Path) -> "PlaceModel":
        fields = json.loads(path.read_text())
        return PlaceModel(**fields | {"layers": [np.array(layer) for layer in fields["layers"]]})


@cache
def shipped_model() -> PlaceModel:
    return PlaceModel.read(SHIPPED)

"""All M objects of a scene, the doubtful ones too, as a noun is looked up among them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from scipy.special import expit

from refer_nodes.classes import priors
from refer_nodes.grounding.appearance import LEAST_SHARE, Appearances
from refer_nodes.grounding.inputs import label_doubt, label_names
from refer_nodes.nn.linear import Features
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_words

_RIVAL_LABELS = 3
_NEAR_SYNONYM = 3.0  # logits below the label that a noun fits best


class Catalogue:
    """The scene's objects come first. `label_vectors` gives the matcher's (L, 2, word_dim) for labels."""

    def __init__(
        self, scene: Scene, label_vectors: Callable[[list[str]], torch.Tensor], phrases: PhraseVectors | None
    ) -> None:
        self.objects = (*scene.objects, *scene.doubtful)
        self.is_shown = np.arange(len(self.objects)) < len(scene.objects)
        self.looks = Appearances(self.objects, phrases)
        self.beliefs, self.has_looks = self.looks.beliefs, self.looks.known
        # A name that a user gave, or a detector of theirs, is not for the namer to doubt.
        voted = np.array([bool(item.label_evidence) for item in self.objects]) | ~self.is_shown
        self.is_judged = self.has_looks & voted & np.array([item.label in priors.classes() for item in self.objects])
        unjudged = (item for item, judged in zip(self.objects, self.is_judged, strict=True) if not judged)
        self._given = {" ".join(label_words(item.label)) for item in unjudged}
        self.own_names = {name for name in self._given if self.is_judged.any() and not priors.is_name(name)}
        self.is_blurred = np.array([item.is_blurred for item in self.objects], bool)
        known = list(priors.classes()) if self.has_looks.any() else []
        rare = (label for item in self.objects if known for label in item.label_evidence)
        self.labels = list(dict.fromkeys([*known, *label_names(self.objects), *rare]))
        self.label_vectors = label_vectors(self.labels)
        weights, likeliest = label_doubt(self.objects, self.labels).topk(min(_RIVAL_LABELS, len(self.labels)))
        self._weights, self._likeliest = weights.numpy(), likeliest.numpy()

    def as_asked(self, index: int, name: str) -> SceneObject:
        """A doubtful object takes the name that it was asked for by."""
        item = self.objects[index]
        return item if self.is_shown[index] or not name else replace(item, label=name)

    def lists(self, part: str) -> bool:
        """Whether such parts are objects of their own, by a list's or a user's labels."""
        return any(name.split()[-1].removesuffix("s") == part.removesuffix("s") for name in self._given)

    def by_label(self, matches: np.ndarray) -> np.ndarray:
        """(..., M) logits that a noun names each object, from (..., L) that it means each label."""
        return (matches[..., self._likeliest] + self._weights).max(axis=-1)

    def meant(self, matches: np.ndarray) -> np.ndarray:
        """A mask of the known classes that a noun stands for, from its (L,) logits."""
        return matches[: len(priors.classes())] > matches.max() - _NEAR_SYNONYM

    def as_known(self, name: str, matches: np.ndarray) -> Features:
        """Whether each object is of a kind that the classes cover. `matches` holds the noun's (L,) logits."""
        broadly, narrowly = self._shares @ expit(matches), self._shares @ np.exp(matches - matches.max())
        looks, meant = self.looks, self.meant(matches)
        synonyms = np.vstack([looks.similarity(name), looks.of_classes[meant]]).max(axis=0)
        return {
            **looks.as_unknown(name, ~meant),
            "synonyms over other classes": looks.lead(synonyms, ~meant),
            "label": np.log(broadly + LEAST_SHARE),
            "very label": np.log(narrowly + LEAST_SHARE),
            "label and belief": broadly * self.beliefs,
        }

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """(M, L) of each object's votes."""
        column = {label: index for index, label in enumerate(self.labels)}
        shares = np.zeros((len(self.objects), len(self.labels)))
        for row, item in zip(shares, self.objects, strict=True):
            for label, share in (item.label_evidence or {item.label: 1.0}).items():
                row[column[label]] = share
        return sparse.csr_array(shares)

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
from refer_nodes.grounding.inputs import label_names, likeliest_labels
from refer_nodes.grounding.names import Names, Vocabulary
from refer_nodes.nn.linear import Features
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_name

_LOOSELY = 0.5  # what a label counts that a noun fits less well than it does another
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
        self._given = {label_name(label) for label in {item.label for item in unjudged}}
        self.own_names = {name for name in self._given if self.is_judged.any() and not priors.is_name(name)}
        self.is_blurred = np.array([item.is_blurred for item in self.objects], bool)
        labelled = np.array([bool(item.label_evidence) for item in self.objects], bool)
        self.is_scanned = labelled & (self.is_blurred | ~self.has_looks)  # or mapped with no namer
        known = list(priors.classes()) if self.has_looks.any() or self.is_scanned.any() else []
        rare = (label for item in self.objects if known for label in item.label_evidence)
        self.labels = list(dict.fromkeys([*known, *label_names(self.objects), *rare]))
        self.label_vectors = label_vectors(self.labels)
        self._likeliest, self._weights = likeliest_labels(self.objects, self.labels)
        self.names, self.vocabulary = Names(self.objects), Vocabulary(self.labels)

    def as_asked(self, index: int, name: str) -> SceneObject:
        """A doubtful object takes the name that it was asked for by."""
        item = self.objects[index]
        return item if self.is_shown[index] or not name else replace(item, label=name)

    def listed_parts(self, part: str) -> list[SceneObject]:
        """Such parts that are objects of their own, by a list's or a user's labels."""
        names = [name for name in self._given if name.split()[-1].removesuffix("s") == part.removesuffix("s")]
        return [self.objects[at] for name in names for at in np.flatnonzero(self.names.called(name) & ~self.is_judged)]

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

    def as_scanned(self, matches: np.ndarray) -> np.ndarray:
        """(M,) that each of a scan's objects is a whole one of what a noun names, by all its labels."""
        meant = self.labels[matches.argmax()]
        fits = expit(matches) * np.exp(matches - matches.max()).clip(min=_LOOSELY)
        fits[[meant in priors.nouns_for(label) for label in self.labels]] = 1  # a coffee table is no less a table
        return (self.beliefs * (self._shares @ fits) / self._own_family).clip(max=1)

    @cached_property
    def _own_family(self) -> np.ndarray:
        """(M,) shares of the labels that each belief is about."""
        votes = ((item.label, item.label_evidence or {item.label: 1.0}) for item in self.objects)
        kin = [sum(share for name, share in shares.items() if priors.akin(name, own)) for own, shares in votes]
        return np.maximum(kin, self._shares.max(axis=1).toarray().ravel())

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """(M, L) of each object's votes."""
        column = {label: index for index, label in enumerate(self.labels)}
        votes = [item.label_evidence or {item.label: 1.0} for item in self.objects]
        starts = np.cumsum([0, *map(len, votes)])
        shares, columns = zip(*((share, column[label]) for one in votes for label, share in one.items()), strict=True)
        return sparse.csr_array((shares, columns, starts), (len(votes), len(self.labels)))

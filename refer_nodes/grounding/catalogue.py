"""All M objects of a scene, the doubtful ones too, as a noun is looked up among them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import expit, logsumexp

from refer_nodes.classes import priors
from refer_nodes.grounding.inputs import label_doubt, label_names
from refer_nodes.nn.linear import Features
from refer_nodes.nn.phrases import SHARPNESS, PhraseVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_words

_LEAST = 0.01  # of a share or a belief
_RIVAL_LABELS, _NEIGHBOURS = 3, 24
_TYPICAL_SIMILARITY = 8.0  # of a region and its name, in logits
_NEAR_SYNONYM = 3.0  # logits below the label that a noun fits best


class Catalogue:
    """The scene's objects come first. `label_vectors` gives the matcher's (L, 2, word_dim) for labels."""

    def __init__(
        self, scene: Scene, label_vectors: Callable[[list[str]], torch.Tensor], phrases: PhraseVectors | None
    ) -> None:
        self.objects, self._phrases = (*scene.objects, *scene.doubtful), phrases
        self.is_shown = np.arange(len(self.objects)) < len(scene.objects)
        self.beliefs = np.array([item.score for item in self.objects]).clip(min=_LEAST)
        self.has_looks = np.array([item.embedding is not None for item in self.objects], bool) & bool(phrases)
        if self.has_looks.any():  # another namer's embeddings cannot be compared
            self.has_looks &= [np.shape(item.embedding) == self._class_vectors.shape[1:] for item in self.objects]
        # A name that a user gave, or a detector of theirs, is not for the namer to doubt.
        ours = [bool(item.label_evidence) and item.label in priors.classes() for item in self.objects]
        self.is_judged = self.has_looks & np.array(ours, bool)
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
        given = (item.label for item, judged in zip(self.objects, self.is_judged, strict=True) if not judged)
        return any(label_words(label)[-1].removesuffix("s") == part.removesuffix("s") for label in given)

    def overlaps(self, index: int, others: np.ndarray) -> bool:
        """Whether its centre is in the box of any in an (M,) mask, or theirs in its own."""
        own, boxes = self.objects[index].box, (self.objects[other].box for other in np.flatnonzero(others))
        return any(box.contains(np.array(own.center)) or own.contains(np.array(box.center)) for box in boxes)

    def by_label(self, matches: np.ndarray) -> np.ndarray:
        """(..., M) logits that a noun names each object, from (..., L) that it means each label."""
        return (matches[..., self._likeliest] + self._weights).max(axis=-1)

    def similarity(self, *phrases: str) -> np.ndarray:
        """(phrases, M) logits; zero for an object with no looks."""
        assert self._phrases
        return SHARPNESS * self._phrases(phrases) @ self._embeddings.T

    def meant(self, matches: np.ndarray) -> np.ndarray:
        """A mask of the known classes that a noun stands for, from its (L,) logits."""
        return matches[: len(self._of_classes)] > matches.max() - _NEAR_SYNONYM

    def as_known(self, name: str, matches: np.ndarray) -> Features:
        """Whether each object is of a kind that the classes cover. `matches` holds the noun's (L,) logits."""
        broadly, narrowly = self._shares @ expit(matches), self._shares @ np.exp(matches - matches.max())
        meant, own = self.meant(matches), self.similarity(name)[0]
        synonyms = np.vstack([own, self._of_classes[meant]]).max(axis=0)
        return {
            **self.as_unknown(own, ~meant),
            "synonyms over other classes": (synonyms - logsumexp(self._of_classes[~meant], axis=0)).clip(-10, 5),
            "label": np.log(broadly + _LEAST),
            "very label": np.log(narrowly + _LEAST),
            "label and belief": broadly * self.beliefs,
        }

    def as_unknown(self, own: np.ndarray, rivals: np.ndarray | slice = slice(None)) -> Features:
        """The same by appearance alone: a phrase's (M,) similarities, beside those of the rival classes."""
        return {
            "bias": 1.0,
            "similarity": own - _TYPICAL_SIMILARITY,
            "over other classes": (own - logsumexp(self._of_classes[rivals], axis=0)).clip(-10, 5),
            "over the surroundings": own - own[self._neighbours].mean(axis=1),
            "belief": np.log(self.beliefs),
        }

    def of_classes(self, meant: np.ndarray) -> np.ndarray:
        """(M,) similarity to the likeliest of the known classes in a mask."""
        return self._of_classes[meant].max(axis=0)

    @cached_property
    def _class_vectors(self) -> np.ndarray:
        assert self._phrases
        return self._phrases([name for names in _class_names() for name in names])

    @cached_property
    def _embeddings(self) -> np.ndarray:
        rows = np.zeros((len(self.objects), self._class_vectors.shape[1]), np.float32)
        rows[self.has_looks] = [self.objects[index].embedding for index in np.flatnonzero(self.has_looks)]
        return rows

    @cached_property
    def _of_classes(self) -> np.ndarray:
        """(classes, M) similarities, by each class's best name."""
        firsts = np.cumsum([0, *map(len, _class_names())])[:-1]
        return np.maximum.reduceat(SHARPNESS * self._class_vectors @ self._embeddings.T, firsts)

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """(M, L) of each object's votes."""
        column = {label: index for index, label in enumerate(self.labels)}
        shares = np.zeros((len(self.objects), len(self.labels)))
        for row, item in zip(shares, self.objects, strict=True):
            for label, share in (item.label_evidence or {item.label: 1.0}).items():
                row[column[label]] = share
        return sparse.csr_array(shares)

    @cached_property
    def _neighbours(self) -> np.ndarray:
        """(M, K) objects with looks. Every patch knows something of the whole picture, and so of these."""
        centers, seen = np.array([item.box.center for item in self.objects]), np.flatnonzero(self.has_looks)
        return seen[KDTree(centers[seen]).query(centers, list(range(1, 1 + min(_NEIGHBOURS, len(seen)))))[1]]


def _class_names() -> list[Sequence[str]]:
    return [(known.name, *known.also) for known in priors.classes().values()]

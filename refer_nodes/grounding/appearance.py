"""The embeddings of M objects, as phrases are compared with them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.nn.former_namer import translated
from refer_nodes.nn.linear import Features
from refer_nodes.nn.phrases import SHARPNESS, PhraseVectors
from refer_nodes.scene import SceneObject

LEAST_SHARE = 0.01  # or belief
_NEIGHBOURS, _RELATED = 24, 4  # objects; classes
_IN_A_VIEW, _CROWDING = 36, 0.5  # the objects of a map that the weights were fitted on; the power of a larger count
_TYPICAL_SIMILARITY = 8.0  # of a region and its name, in logits
_LEADS = (-10, 5)  # logits, beyond which a lead says no more


class Appearances:
    def __init__(self, objects: Sequence[SceneObject], phrases: PhraseVectors | None) -> None:
        self.objects, self._phrases = objects, phrases
        self.beliefs = np.array([item.score for item in objects]).clip(min=LEAST_SHARE)
        self.known = np.array([item.embedding is not None for item in objects], bool) & bool(phrases)
        if phrases and self.known.any():  # another namer's embeddings cannot be compared
            self.known &= [np.shape(item.embedding) == phrases.of_classes.shape[1:] for item in objects]

    def similarity(self, *phrases: str) -> np.ndarray:
        """(phrases, M) logits; zero for an object whose looks are unknown."""
        assert self._phrases
        return SHARPNESS * self._phrases(phrases) @ self.embeddings.T

    def unrelated(self, phrase: str) -> np.ndarray:
        """A mask of the classes, less those nearest to a phrase: olive oil may well look like a bottle."""
        assert self._phrases
        (nearness,) = self._phrases.class_logits(self._phrases([phrase]))
        return nearness < np.sort(nearness)[-_RELATED]

    @cached_property
    def crowding(self) -> np.ndarray:
        """(M,) log odds to take off. Among the scraps of many views, one looks like anything by chance."""
        return _CROWDING * np.log(max(1.0, self.known.sum() / _IN_A_VIEW)) * (1 - self.beliefs)

    def as_unknown(self, phrase: str, rivals: np.ndarray) -> Features:
        """Whether each object is what a phrase names, by appearance alone. `rivals` masks the known classes."""
        (own,) = self.similarity(phrase)
        return {
            "bias": 1.0,
            "similarity": own - _TYPICAL_SIMILARITY,
            "over other classes": self.lead(own, rivals),
            "over the surroundings": own - own[self._neighbours].mean(axis=1),
            "belief": np.log(self.beliefs),
        }

    def lead(self, similarity: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """Of (M,) similarities over all the rival classes together."""
        return (similarity - np.log(self._odds[rivals].sum(axis=0) + 1e-30)).clip(*_LEADS)

    @cached_property
    def embeddings(self) -> np.ndarray:
        assert self._phrases
        known = np.array([item.embedding for item, is_known in zip(self.objects, self.known, strict=True) if is_known])
        rows = np.zeros((len(self.objects), known.shape[1]), np.float32)
        rows[self.known] = translated(known, self._phrases.model)
        return rows

    @cached_property
    def of_classes(self) -> np.ndarray:
        """(classes, M) similarities."""
        assert self._phrases
        return self._phrases.class_logits(self.embeddings).T

    @cached_property
    def _odds(self) -> np.ndarray:
        return np.exp(self.of_classes.astype(float))

    @cached_property
    def _neighbours(self) -> np.ndarray:
        """(M, K) objects with looks. A room that suits a phrase makes each thing in it a little likelier."""
        centers, seen = np.array([item.box.center for item in self.objects]), np.flatnonzero(self.known)
        return seen[KDTree(centers[seen]).query(centers, list(range(1, 1 + min(_NEIGHBOURS, len(seen)))))[1]]

"""A user's own classes, taught or only named, matched against what the map keeps of each object's looks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.room import unit
from refer_nodes.grounding import search
from refer_nodes.grounding.appearance import Appearances
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.nn.linear import read_weights
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.taught import TaughtClass, TaughtClasses, tones
from refer_nodes.scene import ObjectId, Scene, SceneObject

# Likenesses are cosines.
_LIKE, _LIKE_BY_FEATURES = 0.5, 0.6  # by both networks and colour; by DINOv2 alone
_AS_LIKE = 0.05  # behind the best; a second thing of the kind is about as like the examples as the first
_SAME_KIND = 0.1  # behind the best, by the namer alone
_COLOR_WEIGHT, _BELIEF_WEIGHT = 0.3, 0.1
_SURE_BY_NAME = 0.6  # probability; a wrong label stays in view, so it asks more than an answer does
_SHORTLIST = 8  # by their embeddings, of which DINOv2 then sees the thumbnails
_WORTH_A_LOOK = 0.3  # the belief that takes the place of a shortlist, without embeddings


class OwnClasses:
    def __init__(self, config: PerceptionConfig, device: str = "auto") -> None:
        self.taught = TaughtClasses(config.classes_folder, config.namer, device)
        self._phrases = PhraseVectors(config.namer) if config.namer else None
        self._search = search.Search(read_weights(search.SHIPPED_WEIGHTS))
        self._labels = [name for name in config.extra_names if name not in priors.classes()]

    def __bool__(self) -> bool:
        return bool(self.taught.current() or self._labels)

    def teach(self, name: str, examples: Sequence[np.ndarray], scene: Callable[[], Scene] | None = None) -> str:
        """What was done, and how many objects then have the name in the scene."""
        name, path = self.taught.teach(name, examples)
        count = scene and f" Mapped objects that match: {sum(item.label == name for item in scene().things)}."
        return f"Taught {name!r}.{count or ''} It is kept in {path}; delete that file to forget it."

    def applied(self, saved: Scene) -> Scene:
        """A saved map is laid out again only if that can rename something."""
        return scene_of(evidence_of(saved), self) if self and saved.evidence else saved

    def __call__(self, objects: Sequence[SceneObject], evidence: Evidence) -> dict[ObjectId, SceneObject]:
        """Those of the objects that match, under their new names. What a user has renamed keeps its name."""
        if not self:
            return {}
        thumbnails = {track.id: track.appearance.thumbnail for track in evidence.tracks if not track.name}
        if not (objects := [item for item in objects if thumbnails.get(item.id)]):
            return {}
        looks, found = Appearances(objects, self._phrases), []
        for label in self._labels if looks.known.any() else ():
            probability = self._search.by_looks(looks, label)
            weight, needed = looks.known * probability * looks.beliefs.clip(min=search.LEAST_BELIEF), _SURE_BY_NAME
            if priors.class_named(label) in priors.classes():  # a foosball table is among the tables
                weight, needed = weight * [priors.akin(label, item.label) for item in objects], search.OFFERED_AT
            sure = (probability > needed) & (weight > weight.max() / 2)
            found += [(0.0, label, objects[index]) for index in _apart(objects, weight, sure)]
        for taught in self.taught.current():
            likeness = self._excess(taught, looks, thumbnails)
            merit = np.where(likeness > 0, likeness + _BELIEF_WEIGHT * looks.beliefs, 0)
            best = (merit > 0) & (merit > merit.max() - _AS_LIKE)
            found += [(likeness[index], taught.name, objects[index]) for index in _apart(objects, merit, best)]
        return {
            item.id: replace(item, label=name, label_evidence={}, score=max(item.score, MAP.shown_at))
            for _, name, item in sorted(found, key=lambda one: one[0])  # the likest class has the last word
        }

    def _excess(self, taught: TaughtClass, looks: Appearances, thumbnails: Mapping[ObjectId, bytes]) -> np.ndarray:
        """(M,) by how much each object's likeness to the examples exceeds what makes a match."""
        pictures, likeness = [thumbnails[item.id] for item in looks.objects], np.zeros(len(looks.objects))
        by_namer, shortlist = None, np.flatnonzero(looks.beliefs > _WORTH_A_LOOK)
        if taught.embeddings is not None and looks.known.any():
            by_namer = _cosines_apart_from_the_mean(taught.embeddings.mean(axis=0), looks.embeddings)
            shortlist = np.argsort(-by_namer)[:_SHORTLIST]
        for index in shortlist:
            by_features = (taught.features @ self.taught.thumbnail_features(pictures[index])).max()
            likeness[index] = by_features - _LIKE_BY_FEATURES
            if by_namer is not None:
                likeness[index] = (by_features + by_namer[index]) / 2 - _LIKE
            if taught.pictures and (color := looks.objects[index].color):
                likeness[index] -= _COLOR_WEIGHT * taught.color_distance(color)
        # A second thing of the kind must also be like the first, and not only like the examples' background.
        best = int(likeness.argmax())
        colors = tones(np.array([item.color or (np.nan,) * 3 for item in looks.objects]))
        likeness -= _COLOR_WEIGHT * np.nan_to_num(np.linalg.norm(colors - colors[best], axis=1))
        if by_namer is not None:
            likeness[by_namer < by_namer[best] - _SAME_KIND] = 0
        return likeness


def _cosines_apart_from_the_mean(example: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """All embeddings of pictures share one direction, which would drown their differences."""
    common, both = unit(embeddings.mean(axis=0)), np.vstack([example, embeddings])
    rest = unit(both - np.outer(both @ common, common))
    return rest[1:] @ rest[0]


def _apart(objects: Sequence[SceneObject], merit: np.ndarray, chosen: np.ndarray) -> Iterator[int]:
    """Of the chosen, the best reading of each thing. A doubtful one must be the best of all."""
    kept: list[SceneObject] = []
    for index in sorted(np.flatnonzero(chosen), key=lambda index: -merit[index]):
        is_scrap = kept and objects[index].score < MAP.shown_at
        if not (is_scrap or search.overlaps(objects[index], kept)):
            kept.append(objects[index])
            yield index

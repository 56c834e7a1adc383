"""All that a query needs of a scene, and that does not depend on its words."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch

from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.detections import tidied
from refer_nodes.grounding.inputs import label_input, label_names, object_voxels, scene_input
from refer_nodes.grounding.network import EncodedScene, InstanceRefer
from refer_nodes.grounding.shortlist import MAX_COMPARED, Shortlist
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.nn.text import WordVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_words

_KEPT_PAIRS, _KEPT_SHAPES = 4 * MAX_COMPARED**2, 50_000
_LEAST_BELIEF = 0.7  # that the network reads of a doubtful object; it has seen none lower, and the search weighs them


class SceneEncoder:
    def __init__(self, network: InstanceRefer, vectors: WordVectors, device: torch.device, remember: bool) -> None:
        """With `remember`, AP's encoder runs once for each object, until the object changes."""
        self.network, self.vectors, self.device, self._remember = network, vectors, device, remember
        self._shapes: dict[tuple[Box, int] | None, torch.Tensor] = {}

    def _shapes_of(self, objects: Sequence[SceneObject]) -> torch.Tensor | None:
        config, ap = self.network.config, self.network.ap
        if not (ap and config.ap_unit_box and self._remember):
            return None
        known = self._shapes = self._shapes if len(self._shapes) < _KEPT_SHAPES else {}
        keys = [
            (item.box, zlib.crc32(item.cloud.points.tobytes())) if item.cloud and not item.is_structure else None
            for item in objects
        ]
        if new := {key: item for key, item in zip(keys, objects, strict=True) if key not in known}:
            known.update(zip(new, ap.shapes(object_voxels(list(new.values()), config).to(self.device)), strict=True))
        return torch.stack([known[key] for key in keys])

    @torch.no_grad()
    def label_vectors(self, names: list[str]) -> torch.Tensor:
        return self.network.label_matcher.label_vectors(label_input(names, self.vectors, self.device))

    @torch.no_grad()
    def __call__(self, scene: Scene) -> EncodedScene:
        names, shapes = label_names(scene.objects), self._shapes_of(scene.objects)
        inputs = scene_input(scene, names, self.network.config, with_voxels=shapes is None).to(self.device)
        return self.network.encode_scene(inputs, label_input(names, self.vectors, self.device), shapes)


class PreparedScene:
    """Up to MAX_COMPARED objects are encoded whole. A query picks its part of more, and adds the doubtful it needs."""

    def __init__(self, scene: Scene, encode: SceneEncoder, phrases: PhraseVectors | None) -> None:
        self.scene, self._encode = scene, encode
        is_open = encode.network.config.open_vocabulary
        self._tidy = tidy = tidied(scene) if is_open else scene
        self.words = sorted({word for label in {item.label for item in scene.objects} for word in label_words(label)})
        searchable = is_open and (scene.objects or scene.doubtful)
        self.catalogue = Catalogue(tidy, encode.label_vectors, phrases) if searchable else None
        self._parts: dict[tuple[int, ...], EncodedScene] = {}
        self.shown = len(tidy.objects)
        self.shortlist = Shortlist(tidy, encode.network, encode.device) if self.shown > MAX_COMPARED else None
        if self.shown and not self.shortlist:
            self.encoded(range(self.shown))

    def part_for(self, named: np.ndarray, attributes: torch.Tensor | None = None) -> list[int]:
        """The places among the objects and the doubtful of those that are compared, given each noun's mask of them."""
        around = self.shortlist(named[:, : self.shown], attributes) if self.shortlist else range(self.shown)
        return [*around, *(self.shown + np.flatnonzero(named[:, self.shown :].any(axis=0))).tolist()]

    def encoded(self, places: Iterable[int]) -> EncodedScene:
        if (key := tuple(places)) not in self._parts:
            while sum(len(kept) ** 2 for kept in self._parts) > _KEPT_PAIRS:
                del self._parts[next(iter(self._parts))]
            self._parts[key] = self._encode(replace(self._tidy, objects=tuple(map(self._as_compared, key))))
        return self._parts[key]

    def _as_compared(self, place: int) -> SceneObject:
        if place < self.shown:
            return self._tidy.objects[place]
        # Without its points, which are scraps, and which messages leave out.
        item = self._tidy.doubtful[place - self.shown]
        return replace(item, score=max(item.score, _LEAST_BELIEF), cloud=None)

"""All that a query needs of a scene, and that does not depend on its words."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.inputs import label_input, label_names, object_voxels, scene_input
from refer_nodes.grounding.network import EncodedScene, InstanceRefer
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.nn.text import WordVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_words

MAX_COMPARED = 400  # objects; every pair of them is measured
_LEAST_PART = 100  # of a larger map: what the nouns name, and enough round it to make a room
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
        self.words = sorted({word for label in {item.label for item in scene.objects} for word in label_words(label)})
        searchable = encode.network.config.open_vocabulary and (scene.objects or scene.doubtful)
        self.catalogue = Catalogue(scene, encode.label_vectors, phrases) if searchable else None
        self._parts: dict[tuple[int, ...], EncodedScene] = {}
        if 0 < len(scene.objects) <= MAX_COMPARED:
            self.part_for(np.zeros((1, len(scene.objects)), bool))

    def part_for(self, named: np.ndarray) -> tuple[list[int], EncodedScene | None]:
        """The places among the objects and the doubtful of those that are compared, given each noun's mask of them."""
        shown, doubtful = self.scene.objects, self.scene.doubtful
        around = range(len(shown)) if len(shown) <= MAX_COMPARED else self._around(named[:, : len(shown)])
        extra = np.flatnonzero(named[:, len(shown) :].any(axis=0)).tolist()
        key = (*around, *(len(shown) + index for index in extra))
        if key and key not in self._parts:
            # Without their points, which are scraps, and which messages leave out.
            added = (replace(doubtful[at], score=max(doubtful[at].score, _LEAST_BELIEF), cloud=None) for at in extra)
            while sum(len(kept) ** 2 for kept in self._parts) > _KEPT_PAIRS:
                del self._parts[next(iter(self._parts))]
            self._parts[key] = self._encode(replace(self.scene, objects=(*(shown[at] for at in around), *added)))
        return list(key), self._parts.get(key)

    @cached_property
    def _centers(self) -> np.ndarray:
        return np.array([item.box.center for item in self.scene.objects])

    def _around(self, named: np.ndarray) -> list[int]:
        """If even the named are too many, those round the rarest noun's objects that are nearest to the robot."""
        from scipy.spatial import KDTree

        seeds = min((row for row in named if row.any()), key=np.sum, default=np.ones(len(self._centers), bool))
        robot, spots = self.scene.robot, self._centers[seeds]
        if named.any(axis=0).sum() > MAX_COMPARED:  # leave room for the other nouns' objects
            here = (robot.x, robot.y) if robot else spots[0, :2]
            spots = spots[np.argsort(np.linalg.norm(spots[:, :2] - here, axis=1))[: MAX_COMPARED // 8]]
        distance = KDTree(spots).query(self._centers)[0]
        count = int(np.clip(named.any(axis=0).sum(), _LEAST_PART, MAX_COMPARED))
        return sorted(np.lexsort((distance, ~named.any(axis=0)))[:count].tolist())

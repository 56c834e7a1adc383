"""All that a query needs of a scene, and that does not depend on its words."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.inputs import class_index, label_doubt, label_input, label_names, object_voxels, scene_input
from refer_nodes.grounding.network import EncodedLanguage, EncodedScene, InstanceRefer
from refer_nodes.nn.text import WordVectors
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_words

MAX_COMPARED = 400  # objects; every pair of them is measured
_LEAST_PART = 100  # of a larger map: what the nouns name, and enough round it to make a room
_KEPT_PARTS, _KEPT_SHAPES = 4, 50_000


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
    def __call__(self, scene: Scene) -> EncodedScene:
        names, shapes = label_names(scene.objects), self._shapes_of(scene.objects)
        inputs = scene_input(scene, names, self.network.config, with_voxels=shapes is None).to(self.device)
        return self.network.encode_scene(inputs, label_input(names, self.vectors, self.device), shapes)


class PreparedScene:
    """A scene of up to MAX_COMPARED objects is encoded whole. Of a larger one, each query picks its part."""

    def __init__(self, scene: Scene, encode: SceneEncoder) -> None:
        self.scene, self._encode = scene, encode
        self.words = sorted({word for label in {item.label for item in scene.objects} for word in label_words(label)})
        self._whole = encode(scene) if 0 < len(scene.objects) <= MAX_COMPARED else None
        self._parts: dict[bytes, tuple[Scene, EncodedScene]] = {}

    def part_for(self, language: EncodedLanguage) -> tuple[Scene, EncodedScene]:
        if self._whole:
            return self.scene, self._whole
        named = self._named(language)
        if (key := named.tobytes()) not in self._parts:
            part = self._around(named)
            self._parts = dict([*self._parts.items(), (key, (part, self._encode(part)))][-_KEPT_PARTS:])
        return self._parts[key]

    @cached_property
    def _labels(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The labels' vectors; and each object's three likeliest labels, with their log weights."""
        encode, names = self._encode, label_names(self.scene.objects)
        vectors = encode.network.label_matcher.label_vectors(label_input(names, encode.vectors, encode.device))
        weights, labels = label_doubt(self.scene.objects, names).topk(min(3, len(names)))
        return vectors, labels, weights

    @cached_property
    def _centers(self) -> np.ndarray:
        return np.array([item.box.center for item in self.scene.objects])

    def _named(self, language: EncodedLanguage) -> np.ndarray:
        """(nouns, N): the objects that each noun could mean."""
        network = self._encode.network
        if language.mentions is None:
            assert language.class_logits is not None
            classes = [class_index(item.label, network.config.classes) for item in self.scene.objects]
            return (np.array(classes) == int(language.class_logits.argmax()))[None]
        vectors, labels, weights = self._labels
        fit = (network.label_matcher(language.mentions.noun, vectors)[0].cpu()[:, labels] + weights).amax(dim=-1)
        return (fit > (fit.amax(dim=1, keepdim=True) - 3).clamp(min=0))[
            language.mentions.present[0].cpu() > 0.5
        ].numpy()

    def _around(self, named: np.ndarray) -> Scene:
        """If even the named are too many, those round the rarest noun's objects that are nearest to the robot."""
        from scipy.spatial import KDTree

        seeds = min((row for row in named if row.any()), key=np.sum, default=np.ones(len(self._centers), bool))
        robot, spots = self.scene.robot, self._centers[seeds]
        if named.any(axis=0).sum() > MAX_COMPARED:  # leave room for the other nouns' objects
            here = (robot.x, robot.y) if robot else spots[0, :2]
            spots = spots[np.argsort(np.linalg.norm(spots[:, :2] - here, axis=1))[: MAX_COMPARED // 8]]
        distance = KDTree(spots).query(self._centers)[0]
        count = int(np.clip(named.any(axis=0).sum(), _LEAST_PART, MAX_COMPARED))
        kept = np.lexsort((distance, ~named.any(axis=0)))[:count]
        return replace(self.scene, objects=tuple(self.scene.objects[index] for index in sorted(kept)))

"""Batches of descriptions that people wrote, of scenes that were scanned or mapped."""

import hashlib
import math
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from refer_nodes.geometry.boxes import Box, aligned_iou, yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.grounding.inputs import SceneInput, class_index, label_input, label_names, scene_input
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.sparse import SparseVoxels
from refer_nodes.nn.text import WordVectors
from refer_nodes.scene import ObjectId, Scene, SceneObject, Support
from training.cache import cached
from training.grounder.data import IGNORED, POSITIVE_IOU, Batch, Batches, RoomSample, batch_of, truth_of
from training.language.descriptions import Description
from training.schedule import in_epochs

_HANDED = [("left", "right"), ("leftmost", "rightmost"), ("lefthand", "righthand"), ("clockwise", "counterclockwise")]
_MIRRORED = {**dict(_HANDED), **{right: left for left, right in _HANDED}, "anticlockwise": "clockwise"}
_AFTER_EXACTLY = {"next", "above", "below", "under", "underneath", "beneath", "over", "beside", "behind", "by", "in"}
_AFTER_EXACTLY |= {"on", "at", "near", "across", "against", "between", "there"}
_BEFORE_SIDE = {"the", "your", "its", "my", "their", "to", "on", "far", "top", "bottom", "upper", "lower"}


@dataclass(frozen=True)
class Example:
    scene: str
    words: list[str]
    label: str
    box: Box | None  # None: it is of nothing in the scene
    identity: ObjectId | None  # if the scene's objects are the true ones


def mirrored_words(words: Sequence[str]) -> list[str]:
    """In "right above the desk" the word names no side; in "on the right above the desk" it does."""
    return [
        word
        if word == "right" and after in _AFTER_EXACTLY and before not in _BEFORE_SIDE
        else _MIRRORED.get(word, word)
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
    ]


def augmented(scene: Scene, mirror: bool, yaw: float) -> Scene:
    """Mirrored in x if asked, then turned. A mirrored scene needs `mirrored_words`. The robot's pose is dropped."""
    sign = -1 if mirror else 1

    def cloud(old: Cloud | None) -> Cloud | None:
        return old and Cloud((old.points * [sign, 1, 1]) @ yaw_rotation(yaw).T, old.colors)

    def box(old: Box) -> Box:
        return Box((sign * old.center[0], *old.center[1:]), old.size, sign * old.yaw).moved(yaw, np.zeros(3))

    objects = (replace(item, box=box(item.box), cloud=cloud(item.cloud)) for item in scene.objects)
    return Scene(tuple(objects), cloud(scene.cloud))


def outline(scene: Scene) -> Scene:
    """Without its points."""
    return Scene(tuple(replace(item, cloud=None) for item in scene.objects))


@dataclass
class LabelledBatches:
    network: InstanceRefer
    vectors: WordVectors
    examples: Sequence[Example]
    scenes: Callable[[str], Scene]
    seed: int
    size: int  # descriptions
    per_scene: int  # so many of them share one encoding of their scene
    cache: Path | None = None  # for all that the frozen AP encoder and the geometry give
    rehearsal: Batches | None = None  # people's sentences have no tags, so the tagger keeps to generated ones
    mirror: bool = True

    def __post_init__(self) -> None:
        self._groups_at_once = max(1, self.size // self.per_scene)
        # Batches are made on the CPU, wherever the network trains.
        self._ap = InstanceRefer(self.network.config).ap
        if self._ap and self.network.ap:
            self._ap.load_state_dict(self.network.ap.state_dict())

    @cached_property
    def _by_scene(self) -> dict[str, list[Example]]:
        by_scene = defaultdict(list)
        for example in self.examples:
            by_scene[example.scene].append(example)
        return by_scene

    @cached_property
    def _groups(self) -> list[tuple[str, int]]:
        return [(name, start) for name, own in self._by_scene.items() for start in range(0, len(own), self.per_scene)]

    def __len__(self) -> int:
        return math.ceil(len(self._groups) / self._groups_at_once)

    def __call__(self, number: int) -> Batch:
        rng = random.Random(f"{self.seed} {number}")
        samples, spoken = self.rehearsal.rooms_at(number) if self.rehearsal else ([], [])
        for group in in_epochs(len(self._groups), self._groups_at_once, self.seed, number):
            name, start = self._groups[group]
            own = self._by_scene[name]
            order = random.Random(f"{self.seed} {name} {number // len(self)}").sample(own, len(own))
            sample, descriptions = self._room(name, order[start : start + self.per_scene], rng)
            samples.append(sample)
            spoken += descriptions
        return batch_of(samples, spoken, self.vectors)

    def _encoded(self, name: str, mirror: bool, yaw: float) -> tuple[Scene, SceneInput, torch.Tensor | None]:
        scene = self.scenes(name)
        inputs = scene_input(augmented(scene, mirror, yaw), label_names(scene.objects), self.network.config)
        if not (self._ap and self.network.ap) or next(self.network.ap.encoder.parameters()).requires_grad:
            return outline(scene), inputs, None
        voxels = inputs.object_voxels
        with torch.no_grad():
            shapes = self._ap.eval().shapes(voxels)
        emptied = SparseVoxels(voxels.features[:0].clone(), voxels.coords[:0].clone(), voxels.samples)
        return outline(scene), replace(inputs, object_voxels=emptied), shapes

    def _room(self, name: str, examples: list[Example], rng: random.Random) -> tuple[RoomSample, list[Description]]:
        config, mirror = self.network.config, self.mirror and rng.random() < 0.5
        if self.cache:  # the robot preset's inputs do not depend on the yaw
            key = " ".join([name, *(field.name for field in fields(SceneInput))])  # an older release's lack some
            path = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}-{mirror:d}.pt"
            stored = (Scene, SceneObject, Support, Box, SceneInput, SparseVoxels, bytes)
            scene, inputs, shapes = cached(path, lambda: self._encoded(name, mirror, 0.0), stored)
        else:
            scene, inputs, shapes = self._encoded(name, mirror, rng.uniform(-math.pi, math.pi))
        positives = [_positives(example, scene) for example in examples]
        descriptions = []
        for example, fitting in zip(examples, positives, strict=True):
            words, target = mirrored_words(example.words) if mirror else example.words, next(iter(fitting), None)
            descriptions.append(Description(words, [IGNORED] * len(words), target, target, 1, [], [], None))
        names = label_names(scene.objects)
        truth = truth_of(scene, inputs, names, descriptions, config)
        for row, (example, fitting) in enumerate(zip(examples, positives, strict=True)):
            if example.box is None:
                continue
            truth.positives[row] = False  # section 3.5: with no positive, there is no matching loss
            truth.positives[row, fitting] = True
            truth.target_class[row] = class_index(example.label, config.classes)
            if not fitting:
                truth.labels[row] = IGNORED
        return RoomSample(inputs, label_input(names, self.vectors, torch.device("cpu")), shapes, truth), descriptions


def _positives(example: Example, scene: Scene) -> list[int]:
    if example.identity is not None or example.box is None:
        return [index for index, item in enumerate(scene.objects) if item.id == example.identity]
    return [index for index, item in enumerate(scene.objects) if aligned_iou(item.box, example.box) > POSITIVE_IOU]

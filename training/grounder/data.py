"""Batches of generated rooms and descriptions for InstanceRefer."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch

from refer_nodes.geometry.boxes import aligned_iou
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import LabelInput, SceneInput, class_index, label_input, label_names, scene_input
from refer_nodes.grounding.localization import area_index
from refer_nodes.grounding.mentions import MAX_MENTIONS
from refer_nodes.nn.text import WordVectors, padded_vectors
from refer_nodes.scene import Scene
from training.grounder.naming import Naming, naming_batch
from training.grounder.shapes import ShapeBank
from training.language.descriptions import Description, describe
from training.language.nouns import things
from training.rooms.furnish import furnished_room
from training.rooms.observe import Observation, observe
from training.rooms.thor_layouts import ThorLayout, thor_room

POSITIVE_IOU = 0.3  # the paper's Γ
IGNORED = -100
_THOR_SHARE = 0.08
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Truth:
    """For Q descriptions of a room with N objects and L labels. Index N, or L, stands for "none"."""

    positives: torch.Tensor  # (Q, N + 1) mask
    alike: torch.Tensor  # (Q, N + 1) mask, in the rows where all that fit are meant alike
    attributed: torch.Tensor  # (Q, N): 1 where the target's attributes hold, -1 where they do not, 0 if unknown
    target_class: torch.Tensor  # (Q,)
    area: torch.Tensor  # (Q,)
    labels: torch.Tensor  # (Q, S): the label that each mention's noun means
    anchors: torch.Tensor  # (Q, S - 1, N + 1) mask of what each anchor's words fit; empty where there is no anchor
    referents: torch.Tensor  # (Q, S - 1): the anchor meant
    subjects: torch.Tensor  # (Q, S - 1): the object that it describes
    chained: torch.Tensor  # (Q, S - 1)

    def to(self, device: torch.device) -> "Truth":
        return Truth(**{field.name: getattr(self, field.name).to(device) for field in fields(self)})


@dataclass(frozen=True)
class RoomSample:
    scene: SceneInput
    labels: LabelInput
    shapes: torch.Tensor | None
    truth: Truth

    def to(self, device: torch.device) -> "RoomSample":
        shapes = None if self.shapes is None else self.shapes.to(device)
        return RoomSample(self.scene.to(device), self.labels.to(device), shapes, self.truth.to(device))


@dataclass(frozen=True)
class Batch:
    rooms: list[RoomSample]
    vectors: torch.Tensor  # (all rooms' Q, T, word_dim)
    mask: torch.Tensor
    tags: torch.Tensor
    naming: Naming | None = None

    def to(self, device: torch.device) -> "Batch":
        return Batch(
            [room.to(device) for room in self.rooms],
            self.vectors.to(device),
            self.mask.to(device),
            self.tags.to(device),
            self.naming and self.naming.to(device),
        )


def positives_of(scene: Scene, target: int) -> list[int]:
    """Section 3.5: every instance whose IoU with the true box exceeds Γ."""
    true = scene.objects[target]
    reach = max(true.box.size)
    return [
        index
        for index, item in enumerate(scene.objects)
        if index == target
        or (abs(item.box.center[0] - true.box.center[0]) < reach and aligned_iou(item.box, true.box) > POSITIVE_IOU)
    ]


def truth_of(
    scene: Scene, inputs: SceneInput, names: list[str], descriptions: Sequence[Description], config: GrounderConfig
) -> Truth:
    count, slots = len(scene.objects), MAX_MENTIONS - 1
    label_of = [names.index(item.label) for item in scene.objects]
    positives, alike = np.zeros((2, len(descriptions), count + 1), bool)
    attributed = np.zeros((len(descriptions), count), np.float32)
    anchors = np.zeros((len(descriptions), slots, count + 1), bool)
    labels = np.full((len(descriptions), MAX_MENTIONS), IGNORED)
    referents, subjects, chained = np.full((3, len(descriptions), slots), IGNORED)
    target_class, area = np.full((2, len(descriptions)), IGNORED)
    areas = area_index(inputs.center[:, :2] / inputs.room_size).tolist()
    for row, description in enumerate(descriptions):
        target = description.target
        if description.attributed is not None and description.named is not None:
            attributed[row, : len(description.attributed)] = np.where(description.attributed, 1, -1)
        if description.alike is not None:
            alike[row, : len(description.alike)] = description.alike
        labels[row, 0] = len(names) if description.named is None else label_of[description.named]
        if target is None:
            # The paper gives a description with no positive no loss; the robot learns to say so.
            positives[row, count] = config.open_vocabulary
        else:
            # With true boxes for instances, an overlapping neighbour is another object, not a second detection.
            positives[row, [target] if config.open_vocabulary else positives_of(scene, target)] = True
            target_class[row], area[row] = class_index(scene.objects[target].label, config.classes), areas[target]
        for slot, anchor in enumerate(description.anchors):
            anchors[row, slot, : len(anchor.members)] = anchor.members
            referents[row, slot] = count if anchor.referent is None else anchor.referent
            anchors[row, slot, referents[row, slot]] = True
            labels[row, slot + 1] = len(names) if anchor.referent is None else label_of[anchor.referent]
            chained[row, slot] = anchor.chained
            if anchor.subject is not None and target is not None and anchor.subject != anchor.referent:
                subjects[row, slot] = anchor.subject
    arrays = positives, alike, attributed, target_class, area, labels, anchors, referents, subjects, chained
    return Truth(*map(torch.from_numpy, arrays))


@dataclass
class Batches:
    config: GrounderConfig
    vectors: WordVectors
    bank: ShapeBank | None  # without one, objects have no points
    strange_words: Sequence[str] = ()
    thor_layouts: Sequence[ThorLayout] = ()
    seed: int = 0
    drills: float = 0.0  # about this share of descriptions are `Speaker.drill`s
    rooms: int = 3
    descriptions: int = 24

    def observation(self, rng: random.Random) -> Observation:
        while True:
            use_thor = self.thor_layouts and rng.random() < _THOR_SHARE
            room = thor_room(rng.choice(self.thor_layouts), rng) if use_thor else furnished_room(rng)
            observation = observe(room, rng, self.strange_words, [entry.same[0] for entry in things()])
            if sum(not item.is_structure for item in observation.room.items) > 1:
                return observation

    def __call__(self, step: int) -> Batch:
        batch = batch_of(*self.rooms_at(step), self.vectors)
        if not self.config.open_vocabulary:
            return batch
        return replace(batch, naming=naming_batch(self.vectors, random.Random(f"{self.seed} names {step}")))

    def rooms_at(self, step: int) -> tuple[list[RoomSample], list[Description]]:
        rng = random.Random(f"{self.seed} {step}")
        samples, spoken = [], []
        for _ in range(self.rooms):
            observation = self.observation(rng)
            descriptions = describe(
                observation,
                self.descriptions,
                rng,
                self.strange_words,
                self.drills * (1.5 if observation.mapped else 0.5),
            )
            if self.bank is None:
                scene, shapes = observation.scene, None
            elif self.config.open_vocabulary:
                scene, shapes = observation.scene, self.bank.features_of(observation, rng)
            else:
                scene, shapes = self.bank.with_points(observation, rng), None
            names = label_names(scene.objects)
            inputs = scene_input(scene, names, self.config)
            truth = truth_of(scene, inputs, names, descriptions, self.config)
            samples.append(RoomSample(inputs, label_input(names, self.vectors, _CPU), shapes, truth))
            spoken += descriptions
        return samples, spoken


def batch_of(samples: list[RoomSample], spoken: Sequence[Description], words: WordVectors) -> Batch:
    vectors, mask = padded_vectors(words, [description.words for description in spoken])
    tags = torch.full(mask.shape, IGNORED)
    tags[mask] = torch.tensor([tag for description in spoken for tag in description.tags])
    return Batch(samples, vectors, mask, tags)

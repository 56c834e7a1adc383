"""A Scene as RGBD2Cap's input tensors: B objects, each with K neighbours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.room import RoomFrame
from refer_nodes.nn import features
from refer_nodes.nn.text import WordVectors, label_words, padded_vectors
from refer_nodes.scene import ObjectId, Scene


@dataclass(frozen=True)
class Sighting:
    """An object in a frame."""

    scene: torch.Tensor  # (C,) the frame's global feature
    region: torch.Tensor  # (C,)


@dataclass(frozen=True)
class CaptionInput:
    """Along the second axis, 0 is the object and 1 to K are its neighbours. What was never in a frame has zeros."""

    scene: torch.Tensor  # (B, C)
    regions: torch.Tensor  # (B, 1 + K, C)
    labels: torch.Tensor  # (B, 1 + K, word_dim)
    look: torch.Tensor  # (B, 1 + K, LOOK_FEATURES + 2): also whether it is the only one, and whether the object is
    pairs: torch.Tensor  # (B, K, PAIR_FEATURES)
    present: torch.Tensor  # (B, K) mask

    def to(self, device: torch.device) -> "CaptionInput":
        return CaptionInput(**{field.name: getattr(self, field.name).to(device) for field in fields(self)})

    @staticmethod
    def joined(inputs: Sequence["CaptionInput"]) -> "CaptionInput":
        return CaptionInput(
            **{field.name: torch.cat([getattr(one, field.name) for one in inputs]) for field in fields(CaptionInput)}
        )


def nearest_neighbours(scene: Scene, layout: Layout, count: int) -> np.ndarray:
    """(N, count) indexes of each object's nearest others; -1 where there are too few. Large things seem nearer."""
    remoteness = layout.clearance + 0.2 * layout.distance - 0.3 * np.minimum(layout.length, 1.5)[None]
    remoteness[:, [item.is_structure for item in scene.objects]] = np.inf
    np.fill_diagonal(remoteness, np.inf)
    remoteness = np.pad(remoteness, ((0, 0), (0, count)), constant_values=np.inf)
    order = np.argsort(remoteness, axis=1, kind="stable")[:, :count]
    return np.where(np.isfinite(np.take_along_axis(remoteness, order, axis=1)), order, -1)


def caption_input(
    scene: Scene,
    layout: Layout,
    subjects: Sequence[int],
    sightings: Mapping[ObjectId, Sighting],
    vectors: WordVectors,
    config: CaptionerConfig,
) -> tuple[CaptionInput, np.ndarray]:
    """The input for the objects at `subjects`, and the (B, K) indexes of their neighbours."""
    objects = scene.objects
    room = RoomFrame(layout, features.floor_height(objects))
    neighbours = nearest_neighbours(scene, layout, config.neighbours)[subjects]
    group = np.column_stack([subjects, neighbours])

    labels = np.array([item.label for item in objects])
    alone = ((labels[:, None] == labels[None]).sum(axis=1) == 1)[group]
    look = features.look_features(objects, layout, room.origin[2])[group]
    look = np.concatenate([look, alone[..., None], (labels[group] == labels[group[:, :1]])[..., None]], axis=-1)
    pairs = features.pair_features(layout, room.front, room.inward)[group[:, :1], neighbours]
    words, mask = padded_vectors(vectors, [label_words(label) for label in labels])
    unseen = Sighting(*torch.zeros(2, config.feature_dim))
    seen = [sightings.get(item.id, unseen) for item in objects]
    inputs = CaptionInput(
        scene=torch.stack([seen[index].scene for index in subjects]).float(),
        regions=torch.stack([sighting.region for sighting in seen]).float()[group],
        labels=(words.sum(dim=1) / mask.sum(dim=1, keepdim=True))[group],
        look=torch.from_numpy(look).float(),
        pairs=torch.from_numpy(pairs).float(),
        present=torch.from_numpy(neighbours >= 0),
    )
    return inputs, neighbours

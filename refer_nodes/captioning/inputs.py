"""A Scene as RGBD2Cap's input tensors: B objects, each with K neighbours."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.truths import RANKS, SUPERLATIVES, Truths
from refer_nodes.captioning.vocabulary import STYLES
from refer_nodes.geometry.room import RoomFrame
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.nn import features
from refer_nodes.nn.text import WordVectors, padded_vectors
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.words import label_words

OWN_FEATURES = features.LOOK_FEATURES + 3 + len(SUPERLATIVES)
TIE_FEATURES = features.PAIR_FEATURES + 11


@dataclass(frozen=True)
class FrameFeatures:
    """An object in a frame."""

    scene: torch.Tensor  # (C,) the frame's global feature
    region: torch.Tensor  # (C,)


@dataclass(frozen=True)
class CaptionInput:
    """Along the second axis, 0 is the object and 1 to K are its neighbours. What was never in a frame has zeros."""

    scene: torch.Tensor  # (B, C)
    regions: torch.Tensor  # (B, 1 + K, C)
    labels: torch.Tensor  # (B, 1 + K, word_dim)
    own: torch.Tensor  # (B, 1 + K, OWN_FEATURES): size and colour, and how it stands among its distractors
    ties: torch.Tensor  # (B, K, TIE_FEATURES): how the object stands towards each neighbour
    styles: torch.Tensor  # (B,)
    present: torch.Tensor  # (B, K) mask

    def to(self, device: torch.device) -> "CaptionInput":
        return CaptionInput(**{field.name: getattr(self, field.name).to(device) for field in fields(self)})

    @staticmethod
    def joined(inputs: Sequence["CaptionInput"]) -> "CaptionInput":
        return CaptionInput(
            **{field.name: torch.cat([getattr(one, field.name) for one in inputs]) for field in fields(CaptionInput)}
        )


def _least(costs: np.ndarray, count: int) -> np.ndarray:
    """(B, count) indexes of each row's least costs; -1 where too few are finite."""
    costs = np.pad(costs, ((0, 0), (0, count)), constant_values=np.inf)
    order = np.argsort(costs, axis=1, kind="stable")[:, :count]
    return np.where(np.isfinite(np.take_along_axis(costs, order, axis=1)), order, -1)


def _worth_naming(truths: Truths, subjects: Sequence[int], config: CaptionerConfig) -> np.ndarray:
    """(B, K): each subject's nearest others, then the landmarks that it is the closest to, or the farthest from."""
    layout = truths.layout
    remoteness = layout.clearance + 0.2 * layout.distance - 0.3 * np.minimum(layout.length, 1.5)[None]
    remoteness[:, truths.landmark == 0] = np.inf
    np.fill_diagonal(remoteness, np.inf)
    nearest = _least(remoteness[subjects], config.neighbours)
    ranks = np.min([np.where(truths.relations[name], 2 * place, np.inf) for place, name in enumerate(RANKS)], axis=0)
    costs = np.pad((ranks + 0.4 * remoteness - 2 * truths.landmark)[subjects], ((0, 0), (0, 1)), constant_values=np.inf)
    np.put_along_axis(costs, nearest, np.inf, axis=1)
    return np.hstack([nearest, _least(costs, config.landmarks)])


def caption_input(
    scene: Scene,
    truths: Truths,
    subjects: Sequence[int],
    frame_features: Mapping[ObjectId, FrameFeatures],
    vectors: WordVectors,
    config: CaptionerConfig,
) -> tuple[CaptionInput, np.ndarray]:
    """The input for the objects at `subjects`, and the (B, K) indexes of their neighbours."""
    objects, layout = scene.objects, truths.layout
    storeys = Storeys.of(objects)
    room = RoomFrame(layout, storeys.floors[0])
    neighbours = _worth_naming(truths, subjects, config)
    group = np.column_stack([subjects, neighbours])

    standing = np.column_stack([truths.only, 2 * truths.landmark, *truths.superlatives.values()])
    own = np.hstack([features.look_features(objects, layout, storeys), standing])[group]
    own = np.dstack([own, truths.distractors[group, group[:, :1]]])
    # Whether a distractor is next to the like of this neighbour too, so that naming it tells little.
    beside = (layout.clearance < 0.45) @ truths.distractors.T.astype(float) > 0
    shared = truths.distractors.astype(float) @ beside - beside > 0
    ties = np.dstack([features.pair_features(layout, room.front, room.inward), *truths.relations.values(), shared])
    words, mask = padded_vectors(vectors, [label_words(item.label) for item in objects])
    unseen = FrameFeatures(*torch.zeros(2, config.feature_dim))
    seen = [frame_features.get(item.id, unseen) for item in objects]
    inputs = CaptionInput(
        scene=torch.stack([seen[index].scene for index in subjects]).float(),
        regions=torch.stack([one.region for one in seen]).float()[group],
        labels=(words.sum(dim=1) / mask.sum(dim=1, keepdim=True))[group],
        own=torch.from_numpy(own).float(),
        ties=torch.from_numpy(ties[group[:, :1], neighbours]).float(),
        # By its id, so that the wording varies between objects and not over time.
        styles=torch.tensor([zlib.crc32(str(objects[index].id).encode()) % STYLES for index in subjects]),
        present=torch.from_numpy(neighbours >= 0),
    )
    return inputs, neighbours

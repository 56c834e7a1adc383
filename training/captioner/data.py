"""Batches of objects and true captions for RGBD2Cap."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch.nn.utils.rnn import pad_sequence

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.inputs import CaptionInput, FrameFeatures, caption_input
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import STYLES, Vocabulary
from refer_nodes.nn.text import WordVectors
from refer_nodes.scene import ObjectId, Scene
from training.captioner.views import ViewedRoom
from training.language.captions import CaptionWriter
from training.rooms.furnish import furnished_room
from training.rooms.observe import observe

PADDING = -1
_RENDERED_SHARE = 0.6  # the rest are rooms of boxes, as saved maps and object lists are


@dataclass(frozen=True)
class Example:
    scene: Scene
    frame_features: dict[ObjectId, FrameFeatures]
    colors: list[str | None]  # the true name for each object


@dataclass(frozen=True)
class Batch:
    inputs: CaptionInput
    tokens: torch.Tensor  # (B, T)

    def to(self, device: torch.device) -> "Batch":
        return Batch(self.inputs.to(device), self.tokens.to(device))


def example_of(viewed: ViewedRoom, rng: random.Random) -> Example:
    """The room as a mapper might report it, with the features and colours of whatever was in a frame."""
    observation = observe(viewed.room, rng)
    items = observation.room.items
    objects = list(observation.scene.objects[: len(items)])
    frame_features: dict[ObjectId, FrameFeatures] = {}
    # Sometimes only a corner of the room is known, as from one frame.
    if rng.random() < 0.15:
        kept = sorted(rng.sample(range(len(items)), min(len(items), rng.randint(1, 8))))
        objects, items = [objects[index] for index in kept], [items[index] for index in kept]
    exposure = rng.uniform(0.8, 1.08)
    for place, (seen, item) in enumerate(zip(objects, items, strict=True)):
        index = viewed.room.items.index(item)
        if seen.color is not None and index in viewed.frame_features:
            frame_features[seen.id] = viewed.frame_features[index]
            gain = exposure * (rng.uniform(0.4, 0.9) if rng.random() < 0.15 else 1.0)  # some stand in shadow
            red, green, blue = (min(255.0, gain * channel) for channel in viewed.colors[index])
            objects[place] = replace(seen, color=(red, green, blue))
    colors = [None if seen.color is None else item.said_color for seen, item in zip(objects, items, strict=True)]
    return Example(Scene(tuple(objects)), frame_features, colors)


@dataclass
class Batches:
    config: CaptionerConfig
    vectors: WordVectors
    viewed: Sequence[ViewedRoom]
    seed: int = 0
    size: int = 64

    def __call__(self, step: int) -> Batch:
        rng, vocabulary = random.Random(f"{self.seed} {step}"), Vocabulary(self.config)
        inputs: list[CaptionInput] = []
        captions: list[torch.Tensor] = []
        while len(captions) < self.size:
            rendered = rng.random() < _RENDERED_SHARE
            example = example_of(rng.choice(self.viewed) if rendered else ViewedRoom(furnished_room(rng), {}, {}), rng)
            scene = example.scene
            things = [index for index, item in enumerate(scene.objects) if not item.is_structure]
            if not things:
                continue
            subjects, truths = rng.sample(things, min(len(things), 20)), Truths(scene)
            tensors, neighbours = caption_input(
                scene, truths, subjects, example.frame_features, self.vectors, self.config
            )
            styles = [rng.randrange(STYLES) for _ in subjects]
            writer = CaptionWriter(truths, example.colors, rng)
            inputs.append(replace(tensors, styles=torch.tensor(styles)))
            for said in map(writer.tokens, subjects, neighbours, styles):
                captions.append(torch.tensor([vocabulary.index[token] for token in said]))
        return Batch(CaptionInput.joined(inputs), pad_sequence(captions, batch_first=True, padding_value=PADDING))

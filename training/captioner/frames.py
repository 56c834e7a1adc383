"""Rendered frames with true 2D boxes and captions."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import Vocabulary
from refer_nodes.classes.priors import prior
from refer_nodes.frame import Box2D, Frame
from refer_nodes.scene import Scene, SceneObject
from training.language.captions import CAPTION_WORDS, CaptionWriter
from training.rendering.library import MeshLibrary
from training.rendering.raycast import camera_with, random_viewpoint
from training.rendering.textured import TexturedCaster
from training.rooms.furnish import furnished_room

_LEAST_SHARE = 0.003  # of the picture
_VOCABULARY = Vocabulary(CaptionerConfig(CAPTION_WORDS))


@dataclass(frozen=True)
class LabelledFrame:
    frame: Frame
    scene: Scene  # the true objects that show in it
    boxes: list[Box2D]
    colors: list[str | None]
    masks: list[np.ndarray]
    walls: np.ndarray  # a mask of walls and ceiling
    glimpsed: tuple[SceneObject, ...]  # too small in the picture to need a caption, though a caption may name them

    def captions(self, style: int, rng: random.Random) -> list[str]:
        """A true caption for each object."""
        objects, truths = self.scene.objects, Truths(self.scene)
        writer, labels = CaptionWriter(truths, self.colors, rng), [item.label for item in objects]
        captions = []
        for subject, distances in enumerate(truths.layout.clearance):
            around = np.array([index for index in np.argsort(distances) if index != subject][:7], int)
            tokens = [_VOCABULARY.index[token] for token in writer.tokens(subject, around, style)[:-1]]
            said = _VOCABULARY.read(tokens, labels, subject, around.tolist())
            assert said
            captions.append(said.text)
        return captions


def labelled_frames(
    library: MeshLibrary, views: int, size: tuple[int, int], rng: random.Random
) -> Iterator[LabelledFrame]:
    """Of one room. `size` is height and width."""
    room = furnished_room(rng, allowed=lambda kind: library.can_draw(kind) and kind.name != "object")
    caster = TexturedCaster(room, library, rng)
    for _ in range(views):
        rendering = caster.render(camera_with(size[1], size[0], rng.uniform(58, 75)), random_viewpoint(room, rng))
        pixels = np.bincount(rendering.instances.ravel() + 1)[1:]
        spans = ndimage.find_objects(rendering.instances + 1)
        labels = [prior(item.kind.name) for item in room.items]
        things = [index for index in np.flatnonzero(pixels).tolist() if labels[index].family != "structure"]
        shown = [index for index in things if pixels[index] > _LEAST_SHARE * rendering.instances.size]
        if shown:
            items = [room.items[index] for index in shown]
            yield LabelledFrame(
                rendering.frame,
                Scene(tuple(SceneObject(n, prior(item.kind.name).name, item.box) for n, item in enumerate(items))),
                [(columns.start, rows.start, columns.stop, rows.stop) for rows, columns in (spans[n] for n in shown)],
                [item.said_color for item in items],
                [rendering.instances == index for index in shown],
                np.array([item.kind.name in ("wall", "ceiling") for item in room.items])[rendering.instances],
                tuple(SceneObject(-1, labels[n].name, room.items[n].box) for n in things if n not in shown),
            )

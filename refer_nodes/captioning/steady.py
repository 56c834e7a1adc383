"""Captions of a map that keeps changing a little."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from refer_nodes.captioning.caption import Caption
from refer_nodes.classes.priors import class_named
from refer_nodes.scene import ObjectId, Scene, SceneObject

_MOVED = 0.15  # metres
_RECOLORED = 30.0
_NEIGHBOURHOOD = 1.5


def _unchanged(before: SceneObject, now: SceneObject) -> bool:
    moved = max(
        math.dist(before.box.center, now.box.center), math.dist(sorted(before.box.size), sorted(now.box.size)) / 2
    )
    recolored = math.dist(before.color or (0, 0, 0), now.color or (0, 0, 0))
    return (before.label, before.support) == (now.label, now.support) and moved < _MOVED and recolored < _RECOLORED


class SteadyCaptions:
    """A caption is written again only when its object changes, or a distractor, or something that it names.

    One that names nothing, or does not single its object out, also waits for a change of neighbours.
    """

    def __init__(self, caption: Callable[[Scene, Sequence[ObjectId]], list[Caption]]) -> None:
        self._caption = caption
        self._kept: dict[ObjectId, tuple[Caption, dict[ObjectId, SceneObject]]] = {}

    def __call__(self, scene: Scene) -> list[Caption]:
        things = scene.things
        centers = np.array([item.box.center for item in things]).reshape(-1, 3)
        nouns = np.array([class_named(item.label).split()[-1] for item in things])
        place = {item.id: index for index, item in enumerate(things)}

        def grounds(caption: Caption) -> dict[ObjectId, SceneObject]:
            named = [place[identity] for identity in (caption.object.id, *caption.mentions) if identity in place]
            relevant = np.isin(nouns, nouns[named])
            if not (caption.unique and caption.mentions):
                relevant |= np.linalg.norm(centers - caption.object.box.center, axis=1) < _NEIGHBOURHOOD
            return {things[index].id: things[index] for index in np.flatnonzero(relevant)}

        def stands(caption: Caption, before: dict[ObjectId, SceneObject]) -> bool:
            now = grounds(caption)
            return now.keys() == before.keys() and all(_unchanged(before[key], now[key]) for key in now)

        self._kept = {key: kept for key, kept in self._kept.items() if key in place and stands(*kept)}
        for caption in self._caption(scene, [identity for identity in place if identity not in self._kept]):
            self._kept[caption.object.id] = caption, grounds(caption)
        return [replace(self._kept[item.id][0], object=item) for item in things if item.id in self._kept]

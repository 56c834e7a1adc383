"""What each object rests on or in: by the surfaces that were seen, and by boxes where there are none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.relations import CONTACT, is_lifted
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.layout.arms import with_arms
from refer_nodes.layout.containment import boxes_over
from refer_nodes.scene import Scene, SceneObject, Support

_OVERHANG = 1.5  # a thing's footprint may be this many times its support's
_HIDDEN = 0.25  # metres of a support that may go unseen round a thing, in its shadow or above the camera
_UNSEEN_SHELF = 0.15  # metres: a surface within a box is taken to be as far off as this
_MOST_POINTS = 4000


def _distance(item: SceneObject, holder: SceneObject) -> float:
    """From its foot to the holder's surface. Infinite if that was seen, and is elsewhere."""
    box, by_boxes = item.box, min(abs(item.box.bottom - holder.box.top), _UNSEEN_SHELF)
    if not holder.cloud:
        return by_boxes
    offsets = box.to_local(holder.cloud.points[:: 1 + len(holder.cloud) // _MOST_POINTS]) + np.array(
        [0, 0, box.size[2] / 2]
    )
    beside = np.linalg.norm((np.abs(offsets[:, :2]) - np.array(box.size[:2]) / 2).clip(min=0), axis=1)
    # Behind a cupboard's front, its box is all that is known.
    if beside.min() > max(_HIDDEN, priors.prior(holder.label).least_depth):
        return math.inf
    return by_boxes + float(np.hypot(beside, offsets[:, 2]).min())


def _relation(box: Box, holder: SceneObject) -> Support:
    within = box.center[2] < holder.box.top and not priors.has(priors.class_named(holder.label), "open")
    return Support("in" if within else "on", holder.id)


def _on_things(things: Sequence[SceneObject]) -> Iterator[tuple[SceneObject, Support]]:
    owner = np.array([index for index, item in enumerate(things) for _ in item.boxes], int)
    own, parts = Layout([item.box for item in things]), Layout([box for item in things for box in item.boxes])
    carried, part = boxes_over(np.column_stack([own.center[:, :2], own.bottom]), parts, 0.0, CONTACT)
    small = (own.length * own.width)[carried] < _OVERHANG * (parts.length * parts.width)[part]
    able = small & is_lifted(own.bottom[carried] - parts.bottom[part], parts.size[part, 2]) & (owner[part] != carried)
    best: dict[int, tuple[float, float, int]] = {}
    for index, holder in zip(carried[able].tolist(), owner[part[able]].tolist(), strict=True):
        if (distance := _distance(things[index], things[holder])) < math.inf:
            option = round(distance, 3), things[holder].box.volume, holder  # of two as near, the inner one
            best[index] = min(best.get(index, option), option)
    return ((things[index], _relation(things[index].box, things[holder])) for index, (*_, holder) in best.items())


def _on_floors(objects: Sequence[SceneObject]) -> Iterator[tuple[SceneObject, Support]]:
    storeys = Storeys.of(objects)
    floors = sorted((item for item in objects if item.label.lower() == "floor"), key=lambda item: item.box.volume)
    of_storey = {int(storeys.number(floor.box.center[2])): floor for floor in floors}  # the largest
    for item, number in zip(objects, storeys.number([item.box.center[2] for item in objects]).tolist(), strict=True):
        if (floor := of_storey.get(number)) and not item.is_structure and item.box.bottom < floor.box.top + CONTACT:
            yield item, Support("on", floor.id)


def with_supports(scene: Scene) -> Scene:
    """The scene with each object's `arms` and `support` set. What hangs, or rests on something unmapped, has none."""
    objects = with_arms(scene.objects)
    # What lies in a wall is held by that, and carries nothing, whatever its box touches.
    loose = [item for item in objects if not (item.is_structure or priors.has(priors.class_named(item.label), "flat"))]
    supports = dict(_on_floors(objects)) | dict(_on_things(loose))
    return replace(scene, objects=tuple(replace(item, support=supports.get(item)) for item in objects))

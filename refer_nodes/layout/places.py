"""Each object's place: the room, or the area of an open plan, that it stands in."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from refer_nodes.layout import partitions
from refer_nodes.layout.floor_plan import PlanFrame
from refer_nodes.layout.grouping import grouped
from refer_nodes.layout.neighbours import Neighbours, neighbours
from refer_nodes.layout.place_model import PlaceModel, shipped_model
from refer_nodes.scene import STRUCTURE_LABELS, Scene, SceneObject
from refer_nodes.words import label_words, natural_order

_SURE = 0.6  # the probability that a name needs: a wrong one is worse than none
_BELOW_FLOOR = 0.3  # metres that an object may reach below its own floor
_LOWEST_STOREY = 1.5  # floors nearer in height are parts of one, as in a list with a floor for each room


@dataclass(frozen=True)
class LinkedStorey:
    things: list[SceneObject]
    links: Neighbours


def with_places(scene: Scene, model: PlaceModel | None = None) -> Scene:
    """The scene with each object's `place` set. Walls, floors and ceilings get none."""
    model = model or shipped_model()
    found = [place for storey in linked_storeys(scene) for place in _named_places(storey, model)]
    names, so_far = {}, Counter[str]()
    # A map's ids rise with time, so a place keeps its number when another of its kind is found.
    for name, members in sorted(found, key=lambda place: _by_id(place[1][0])):
        so_far[name] += 1
        names.update(dict.fromkeys(members, name if so_far[name] == 1 else f"{name} {so_far[name]}"))
    return replace(scene, objects=tuple(replace(item, place=names.get(item, "")) for item in scene.objects))


def linked_storeys(scene: Scene) -> Iterator[LinkedStorey]:
    """Each storey that holds anything, with its objects in the order of their ids."""
    nouns = {label: " ".join(label_words(label)) for label in {item.label for item in scene.objects}}
    floors: list[float] = []
    for height in sorted(item.box.top for item in scene.objects if nouns[item.label] == "floor"):
        if not floors or height - floors[-1] > _LOWEST_STOREY:
            floors.append(height)
    objects = sorted(scene.objects, key=_by_id)
    levels = np.searchsorted(floors[1:], [item.box.bottom + _BELOW_FLOOR for item in objects], side="right")
    storeys = defaultdict(list)
    for level, item in zip(levels.tolist(), objects, strict=True):
        storeys[level].append(item)
    points = np.empty((0, 3)) if scene.cloud is None else scene.cloud.points
    for level, members in storeys.items():
        if things := [item for item in members if nouns[item.label] not in STRUCTURE_LABELS]:
            boxes, walls = [item.box for item in things], [item.box for item in members if nouns[item.label] == "wall"]
            frame = PlanFrame.of(boxes + walls, floors[level] if floors else min(box.bottom for box in boxes))
            footprints = frame.footprints(boxes)
            surfaces = partitions.of_cloud(points, frame, footprints)
            yield LinkedStorey(things, neighbours(footprints, partitions.of_walls(frame.footprints(walls)), surfaces))


def _by_id(item: SceneObject) -> tuple[list[str], str]:
    return natural_order(str(item.id)), repr(item.id)


def _named_places(storey: LinkedStorey, model: PlaceModel) -> Iterator[tuple[str, list[SceneObject]]]:
    contents = model.contents(storey.things)
    group = grouped(storey.links, contents, lambda pairs: model.same_place(pairs.features))
    members = defaultdict(list)
    for number, item in zip(group.tolist(), storey.things, strict=True):
        members[number].append(item)
    for number, probabilities in enumerate(contents.probabilities(group)):
        if probabilities.max() > _SURE:
            yield model.places[probabilities.argmax()], members[number]

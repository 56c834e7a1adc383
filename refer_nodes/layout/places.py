"""Each object's place: the room, or the area of an open plan, that it stands in."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from refer_nodes.geometry.storeys import Storeys
from refer_nodes.layout import partitions
from refer_nodes.layout.floor_plan import PlanFrame
from refer_nodes.layout.grouping import grouped
from refer_nodes.layout.neighbours import Neighbours, neighbours
from refer_nodes.layout.place_model import PlaceModel, shipped_model
from refer_nodes.scene import STRUCTURE_LABELS, ObjectId, Scene, SceneObject
from refer_nodes.words import label_name, natural_order

_SURE = 0.6  # the probability that a name needs: a wrong one is worse than none


@dataclass(frozen=True)
class LinkedStorey:
    things: list[SceneObject]
    links: Neighbours


def with_places(scene: Scene, model: PlaceModel | None = None, given: Mapping[ObjectId, str] | None = None) -> Scene:
    """The scene with each object's `place` set. Walls, floors and ceilings get none.

    `given` is what users call some objects' places. The rest of each such place takes that name too.
    """
    model, given = model or shipped_model(), given or {}
    found = [place for storey in linked_storeys(scene) for place in _named_places(storey, model)]
    names, so_far = {}, Counter(set(given.values()))
    # A map's ids rise with time, so a place keeps its number when another of its kind is found.
    for name, members in sorted(found, key=lambda place: _by_id(place[1][0])):
        if own := [given[item.id] for item in members if item.id in given]:
            name = Counter(own).most_common(1)[0][0]
        elif name:
            so_far[name] += 1
            name = name if so_far[name] == 1 else f"{name} {so_far[name]}"
        names.update({item: given.get(item.id, name) for item in members})
    return replace(scene, objects=tuple(replace(item, place=names.get(item, "")) for item in scene.objects))


def linked_storeys(scene: Scene) -> Iterator[LinkedStorey]:
    """Each storey that holds anything, with its objects in the order of their ids."""
    nouns = {label: label_name(label) for label in {item.label for item in scene.objects}}
    objects, building = sorted(scene.objects, key=_by_id), Storeys.of(scene.objects)
    levels = building.number(np.array([item.box.center[2] for item in objects]))
    storeys = defaultdict(list)
    for level, item in zip(levels.tolist(), objects, strict=True):
        storeys[level].append(item)
    points = np.empty((0, 3)) if scene.cloud is None else scene.cloud.points
    for level, members in storeys.items():
        if things := [item for item in members if nouns[item.label] not in STRUCTURE_LABELS]:
            boxes, walls = [item.box for item in things], [item.box for item in members if nouns[item.label] == "wall"]
            frame = PlanFrame.of(boxes + walls, building.floors[level])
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
        yield model.places[probabilities.argmax()] if probabilities.max() > _SURE else "", members[number]

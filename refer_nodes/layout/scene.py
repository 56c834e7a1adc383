"""A Scene, as a pure function of the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from refer_nodes.geometry.boxes import Box, fit_box, vector3, yaw_rotation
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.transforms import apply
from refer_nodes.layout.objects import things
from refer_nodes.layout.places import with_places
from refer_nodes.layout.supports import with_supports
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.packing import packed
from refer_nodes.mapping.structure import Structure
from refer_nodes.scene import ObjectId, Scene, SceneObject

Rename = Callable[[Sequence[SceneObject], Evidence], dict[ObjectId, SceneObject]]
_FLOOR_THICKNESS = 0.04
_FLOOR_SAMPLE = 5000  # points of each storey


def _walls_and_floors(structure: Structure, points: np.ndarray) -> list[SceneObject]:
    """`points` are all that the map has seen."""
    if structure.given is not None:
        return structure.given
    storeys = structure.storeys
    objects = [SceneObject(f"wall-{number}", "wall", wall) for number, wall in enumerate(structure.walls_on(None), 1)]
    sample = points[:: max(1, len(points) // (_FLOOR_SAMPLE * max(1, len(storeys.floors))))].astype(float)
    for number, floor in enumerate(storeys.floors):
        if len(own := sample[storeys.number(sample[:, 2]) == number]):
            walls = structure.walls_on(floor)
            yaw = Layout(walls).common_yaw if walls else fit_box(own).yaw
            low, high = np.quantile(own @ yaw_rotation(yaw), [0.02, 0.98], axis=0)
            low[2], high[2] = floor - _FLOOR_THICKNESS, floor
            box = Box(vector3(yaw_rotation(yaw) @ (low + high) / 2), vector3(high - low), yaw)
            objects.append(SceneObject(f"floor-{number + 1}" if number else "floor", "floor", box))
    return objects


def _tilted(scene: Scene, transform: np.ndarray, frame_id: str) -> Scene:
    """Moved by a turn so slight that its boxes may stay upright."""

    def moved(item: SceneObject) -> SceneObject:
        box = replace(item.box, center=vector3(apply(transform, np.array(item.box.center))))
        return replace(item, box=box, cloud=item.cloud and item.cloud.moved(transform))

    objects, unsure = (tuple(map(moved, group)) for group in (scene.objects, scene.doubtful))
    return Scene(objects, scene.cloud and scene.cloud.moved(transform), frame_id, scene.robot, doubtful=unsure)


def scene_of(evidence: Evidence, rename: Rename | None = None) -> Scene:
    """What `rename` gives a name is shown, however doubtful it was."""
    cloud = evidence.surfaces.cloud()
    shown, doubtful = things(evidence)
    if renamed := rename([*shown, *doubtful], evidence) if rename else {}:
        shown = list(({item.id: item for item in shown} | renamed).values())
        doubtful = [item for item in doubtful if item.id not in renamed]
    objects = (*shown, *_walls_and_floors(evidence.structure, cloud.points))
    scene = Scene(objects, cloud if len(cloud) else None, evidence.frame_id, evidence.robot, evidence.anchor)
    scene = replace(scene, doubtful=tuple(doubtful))
    scene = with_places(scene, given={track.id: track.place_name for track in evidence.tracks if track.place_name})
    if evidence.anchor and evidence.is_reported_in_anchor:
        scene = _tilted(scene, evidence.anchor.pose, evidence.anchor.frame_id)
    return with_supports(scene).backed_by(partial(packed, evidence))

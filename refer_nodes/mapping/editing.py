"""A user's corrections to the map. They are kept with the evidence, so that later views do not undo them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import fit_box
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.track import Track
from refer_nodes.scene import STRUCTURE_LABELS, Scene, SceneObject
from refer_nodes.sources.object_list import LONGEST_LABEL


class _Action(NamedTuple):
    least_ids: int
    most_ids: int
    takes_name: bool


ACTIONS = {
    "rename": _Action(1, 1, takes_name=True),
    "merge": _Action(2, 1000, takes_name=False),
    "remove": _Action(1, 1000, takes_name=False),
    "name-place": _Action(1, 1, takes_name=True),
}


def _merge(evidence: Evidence, first: Track, others: list[Track], shown: list[SceneObject]) -> None:
    any_listed = not all(len(track.voxels) for track in (first, *others))
    for other in others:
        first.absorb(other)
        evidence.tracks.remove(other)
    if any_listed:  # with no points to join, one box holds them all
        box = fit_box(np.vstack([item.box.corners() for item in shown]))
        first.become_listed(replace(shown[0], box=box, arms=(), cloud=None))


def edit(evidence: Evidence, scene: Scene, action: str, ids: Sequence[str], name: str = "") -> str:
    """`scene` is the evidence as its user sees it. Nothing changes unless all is well. Returns what was done."""
    if action not in ACTIONS:
        raise InputError(f"the action is one of {', '.join(ACTIONS)}, not {action[:50]!r}")
    (least, most, takes_name), ids, name = ACTIONS[action], list(dict.fromkeys(ids)), " ".join(name.split())
    if not least <= len(ids) <= most:
        raise InputError(f"{action} takes {'one id' if most == 1 else f'{least} to {most} different ids'}")
    if takes_name != bool(name) or len(name) > LONGEST_LABEL or not name.isprintable():
        raise InputError(f"{action} takes {f'a name of 1 to {LONGEST_LABEL} characters' if takes_name else 'no name'}")
    if action == "rename" and name.lower() in STRUCTURE_LABELS:
        raise InputError(f"{name!r} is no object's name: remove the object instead")
    shown = {str(item.id): item for item in scene.things}
    if unknown := [identity for identity in ids if identity not in shown]:
        raise InputError(f"the map has no object {unknown[0][:100]!r}")
    by_id = {str(track.id): track for track in evidence.tracks}
    first, *others = tracks = [by_id[identity] for identity in ids]
    what = ", ".join(f"{shown[identity].label} {identity}" for identity in ids)
    evidence.revision += 1
    if action == "name-place":
        # All that is there holds the name, so that it outlasts any one object.
        place = shown[ids[0]].place
        for identity in [key for key, item in shown.items() if place and item.place == place] or ids:
            by_id[identity].place_name = name
        return f"the place of {what} is now {name!r}"
    if action == "merge":
        _merge(evidence, first, others, [shown[identity] for identity in ids])
        tracks, name = [first], shown[ids[0]].label
    for track in tracks:
        track.name, track.is_removed, track.is_edited = name, action == "remove", True
        track.misses = track.recent_misses = 0.0
    return {"rename": f"{what} is now {name!r}", "merge": f"{what} are now {name} {ids[0]}"}.get(
        action, f"removed {what}"
    )

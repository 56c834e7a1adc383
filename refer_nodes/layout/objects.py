"""Which tracks are shown, and as what."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, fit_box, vector3
from refer_nodes.geometry.cloud import UNKNOWN_COLOR
from refer_nodes.layout.completion import Walls, deepened, hung
from refer_nodes.layout.existence import beliefs, label_of
from refer_nodes.layout.listed import Listed
from refer_nodes.layout.reflections import reflections
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.track import Track
from refer_nodes.scene import SceneObject

_laid_out: WeakKeyDictionary[Track, tuple[object, SceneObject]] = WeakKeyDictionary()


def _is_shown(track: Track, belief: float) -> bool:
    return not track.is_removed and bool(
        track.given or belief >= (MAP.scanned_shown_at if track.is_scanned else MAP.shown_at)
    )


def shown_among(tracks: Sequence[Track], evidence: Evidence) -> list[Track]:
    """Judged beside each other alone, which is enough for the tracks of one view."""
    return [track for track, belief in beliefs(tracks, evidence).items() if _is_shown(track, belief)]


def _perceived(track: Track, floor: float | None, walls: list[Box]) -> SceneObject:
    total, color, label = sum(track.votes.values()), track.appearance.color, label_of(track, floor)
    shares = {
        name: vote / total
        for name, vote in track.votes.items()
        if vote > MAP.faint_label * total and priors.could_be_whole(name, track.box, floor)
    }
    if color is None and ((colors := track.solid.colors_or_gray) != UNKNOWN_COLOR).any():
        color = vector3(np.median(colors, axis=0))
    if track.is_scanned:  # it has no viewer, and its window is as deep as its reveal
        box = fit_box(track.solid.points.astype(float), MAP.box_trim)
        box = priors.completed(label, replace(box, size=vector3(np.add(box.size, MAP.scan_growth))), floor)
    else:
        box = priors.completed(label, deepened(label, track.box, track.toward_viewers), floor)
        box = hung(box, track.solid.points, walls) if priors.has(label, "flat") else box
    item = SceneObject(track.id, label, box, color=color, cloud=track.solid, label_evidence=shares)
    item = replace(item, last_seen=track.last_seen or None, embedding=track.appearance.embedding)
    return replace(
        item, is_blurred=track.is_scanned and item.embedding is not None, thumbnail=track.appearance.thumbnail
    )


def _remembered(track: Track, floor: float | None, walls: Walls) -> SceneObject:
    """A keyframe changes few tracks, and each change gives its track a new `solid`."""
    near = walls.near(track.solid) if any(priors.has(label, "flat") for label in track.ranked_labels) else []
    inputs = track.solid, floor, near
    if track not in _laid_out or _laid_out[track][0] != inputs:
        _laid_out[track] = inputs, _perceived(track, floor, near)
    return _laid_out[track][1]


def things(evidence: Evidence) -> tuple[list[SceneObject], list[SceneObject]]:
    """Those that are shown, and the doubtful ones."""
    listed = Listed([track.given for track in evidence.tracks if track.given and not len(track.voxels)])
    shown: list[SceneObject] = []
    doubtful: list[SceneObject] = []
    mirrored = reflections(evidence.tracks, evidence)
    walls_on = cache(lambda floor: Walls(evidence.structure.walls_on(floor)))
    for track, belief in beliefs([one for one in evidence.tracks if one not in mirrored], evidence).items():
        floor = evidence.floor_under(track)
        item = track.given or replace(_remembered(track, floor, walls_on(floor)), score=belief)
        if not track.is_removed and (track.given or track.is_edited or not listed.stand_for(item)):
            item = replace(item, label=track.name, score=1.0, label_evidence={}) if track.name else item
            (shown if _is_shown(track, belief) else doubtful).append(item)
    return shown, doubtful

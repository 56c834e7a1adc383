"""Which tracks are shown, and as what."""

from dataclasses import replace

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import vector3
from refer_nodes.geometry.cloud import UNKNOWN_COLOR
from refer_nodes.layout.completion import deepened, hung, is_depicted, potted
from refer_nodes.layout.listed import Listed
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.track import Track
from refer_nodes.scene import SceneObject

SHOWN_AT = 0.55  # belief
_LONE_VIEW_SCORE = 0.75  # what one detection needs, with no other view to bear it out
_SIZES, _SIZE_DOUBT = (100, 600, 2000), (0.1, 0.0, -0.15)  # in cells: small things are misnamed most
_LONE_VIEW_DOUBT = 0.12  # and how much more for each other view that measured its place
_MANY_VIEWS, _FEW_VIEWS_DOUBT = 6, 0.22
_FAINT = 0.02  # share of the votes


def _floor_of(track: Track, evidence: Evidence) -> float | None:
    return evidence.structure.storeys.floor_under(track.center[2])


def _label(track: Track, floor: float | None) -> str:
    """Only the whole object shows whether it is too small, or too high up, for its likeliest label."""
    return next((name for name in track.ranked_labels() if priors.could_be_whole(name, track.box, floor)), track.label)


def is_shown(track: Track, evidence: Evidence) -> bool:
    if track.given or track.is_edited:
        return not track.is_removed
    alone = _LONE_VIEW_SCORE + _LONE_VIEW_DOUBT * max(0.0, track.looks - 1)
    doubt = float(np.interp(track.most_cells, _SIZES, _SIZE_DOUBT)) if track.most_cells else 0.0
    if track.belief < (SHOWN_AT + doubt / 2 if track.hits > 1.5 else alone + doubt):
        return False
    floor = _floor_of(track, evidence)
    return priors.could_be_whole(_label(track, floor), track.box, floor)


def _perceived(track: Track, evidence: Evidence) -> SceneObject:
    floor, total, color = _floor_of(track, evidence), sum(track.votes.values()), track.appearance.color
    label = _label(track, floor)
    shares = {
        name: vote / total
        for name, vote in track.votes.items()
        if vote > _FAINT * total and priors.could_be_whole(name, track.box, floor)
    }
    if color is None and ((colors := track.solid.colors_or_gray) != UNKNOWN_COLOR).any():
        color = vector3(np.median(colors, axis=0))
    # Beside objects that many views bear out, one that few do is less sure than its detections say.
    doubt = _FEW_VIEWS_DOUBT / max(track.hits, 1.0) ** 2 if evidence.keyframes >= _MANY_VIEWS else 0.0
    box = priors.completed(label, deepened(label, track.box, track.toward_viewers), floor)
    item = SceneObject(track.id, label, box, track.belief * (1 - doubt), color, track.solid, shares)
    return replace(item, last_seen=track.last_seen or None, embedding=track.appearance.embedding)


def doubtful(evidence: Evidence) -> list[SceneObject]:
    return [_perceived(one, evidence) for one in evidence.tracks if not (one.is_removed or is_shown(one, evidence))]


def things(evidence: Evidence) -> list[SceneObject]:
    """The shown tracks, each put right by what is round it."""
    shown = {
        track: track.given or _perceived(track, evidence) for track in evidence.tracks if is_shown(track, evidence)
    }
    placed = dict(shown)
    for track, item in ((track, item) for track, item in shown.items() if not track.given):
        floor = _floor_of(track, evidence)
        if priors.has(item.label, "potted") and floor is not None:
            others = (other.box for other in shown.values() if other is not item)
            placed[track] = replace(item, box=potted(item.box, others, floor))
        elif priors.has(item.label, "flat"):
            placed[track] = replace(item, box=hung(item.box, track.solid.points, evidence.structure.walls_on(floor)))
    pictures = [item.box for item in placed.values() if priors.has(item.label, "depicts")]
    listed = Listed([track.given for track in evidence.tracks if track.given and not len(track.voxels)])
    return [
        replace(item, label=track.name, score=1.0, label_evidence={}) if track.name else item
        for track, item in placed.items()
        if track.given or track.is_edited or not (is_depicted(item, pictures) or listed.stand_for(item))
    ]

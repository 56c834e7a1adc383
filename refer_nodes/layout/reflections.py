"""Telling what was seen in a mirror from what was seen through a doorway. Depth places both behind the wall."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.track import Track

_FLIP = np.array([1, -1, 1])  # in a wall's frame
_COLUMN = 12  # heights at which the wall beneath an opening is looked for


class _Map:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _cloud(self) -> Cloud:
        return Cloud(self._evidence.surfaces.points)

    def has_surface(self, points: np.ndarray, reach: float = MAP.mirror_slack) -> np.ndarray:
        """(N,) mask."""
        return np.isfinite(self._cloud.tree.query(points, distance_upper_bound=reach)[0])

    def has_object(self, points: np.ndarray, label: str) -> bool:
        kin = (one for one in self._evidence.tracks if len(one.voxels) and priors.akin(one.label, label))
        return any(one.box.contains(points, MAP.mirror_slack).mean() > MAP.mirrored_share for one in kin)


def _is_reflection(track: Track, wall: Box, opening: np.ndarray, floor: float, seen: _Map) -> bool:
    """`opening` is where the line of sight passes the wall."""
    local = wall.to_local(track.summary.sample)
    if np.abs(local[:, 1]).min() < MAP.mirror_slack:  # a cupboard's front may have been taken for a wall
        return False
    original = wall.to_map(local * _FLIP)
    if seen.has_object(original, track.label):
        return True
    # The original may be behind the camera. An opening with wall beneath it is then a mirror more often than a hatch,
    # until the floor is seen bare where the original would stand. A door that has been shut since is no opening.
    heights = np.linspace(floor + 2 * MAP.mirror_slack, opening[2], _COLUMN)
    solid = seen.has_surface(np.column_stack([np.tile(opening[:2], (_COLUMN, 1)), heights]), MAP.touch)
    beneath, there = (seen.has_surface(part).mean() for part in (original * [1, 1, 0] + [0, 0, floor], original))
    return bool(solid.sum() > 1 and not solid[-1] and not there < MAP.mirrored_share < beneath)


def reflections(tracks: Sequence[Track], evidence: Evidence) -> set[Track]:
    """Each is judged from its best view, so one look from the other side of the wall clears it."""
    judged = [track for track in tracks if track.viewpoint is not None and not (track.is_edited or track.given)]
    eyes = np.reshape([track.viewpoint for track in judged], (-1, 3))
    centers = np.reshape([track.box.center for track in judged], (-1, 3))
    found, seen = set(), _Map(evidence)
    for wall in evidence.structure.walls_on(None):
        if (floor := evidence.structure.storeys.floor_under(wall.center[2])) is None:
            continue
        eye, center = wall.to_local(eyes), wall.to_local(centers)
        for index in np.flatnonzero((eye[:, 1] * center[:, 1] < 0) & (np.abs(center[:, 1]) > MAP.off_wall)):
            passing = eye[index] + (center[index] - eye[index]) * eye[index, 1] / (eye[index, 1] - center[index, 1])
            opening = wall.to_map(passing)
            within = abs(passing[0]) < wall.size[0] / 2 and floor < opening[2] < wall.top
            if within and _is_reflection(judged[index], wall, opening, floor, seen):
                found.add(judged[index])
    return found

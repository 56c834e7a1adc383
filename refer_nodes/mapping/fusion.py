"""Adding a view or a scan to the evidence."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.frame import Box2D, Frame, Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.mapping.association import affinity, is_part, same_object, within_reach
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.track import Track
from refer_nodes.mapping.visibility import ScanSight, Sight, Visibility
from refer_nodes.perception.instances import Instance, View
from refer_nodes.scene import Pose2D

_FORGOTTEN_AT = 0.15  # belief
_DETECTABLE_CELLS = 60
_EARLIER_VIEW_WEIGHT, _MOST_EARLIER_MISSES = 0.2, 1.0
_GONE_WEIGHT = 5.0  # seeing through an object's place is far stronger evidence than not detecting it
_LEAST_WEIGHT = 0.01  # of a surface seen in the dark: it is an obstacle still, but its colour is unknown

Readings = dict[Track, list[Instance]]


@dataclass(frozen=True, eq=False)
class _Seen:
    """What one view or scan looked at, and how well."""

    cloud: Cloud
    extent: Cloud  # points whose bounds hold it all
    has_color: bool
    keenness: float = 1.0
    exposure: np.ndarray | float = 1.0  # of each point

    def could_show(self, track: Track) -> bool:
        """Shape alone shows little of what a picture has shown."""
        return self.has_color or not track.appearance.in_color


def add_view(evidence: Evidence, frame: Frame, view: View, keenness: float = 1.0) -> dict[Track, Box2D]:
    """Returns where each track was detected in the frame.

    `keenness` is below 1 for views in which objects are often overlooked, so that a miss says less.
    """
    surface, evidence.keyframes = view.surface, evidence.keyframes + 1
    position, forward = surface.map_from_camera[:3, 3], surface.map_from_camera[:3, 2]
    evidence.robot = Pose2D(float(position[0]), float(position[1]), heading_of(forward))
    evidence.structure.add(view.floor, view.walls, position[2], evidence.keyframes)
    frustum, sight = np.vstack([surface.points[surface.valid], position]), Sight(surface)
    lasting = surface.valid & ~view.passing
    seen = _Seen(surface.cloud(lasting), Cloud(frustum), frame.has_color, keenness, sight.exposure[lasting])
    boxes = {}
    for track, instances in _fuse(evidence, view.instances, sight, seen).items():
        boxes[track] = max((found.detection for found in instances), key=lambda found: found.area).box
        track.last_seen = frame.stamp or track.last_seen
        if frame.has_color:
            track.appearance.offer_picture(frame.color, boxes[track])
    return boxes


def add_scan(evidence: Evidence, scan: Scan, instances: list[Instance] | None, floor: float) -> None:
    """`instances` is None if nothing has looked for any."""
    evidence.keyframes += 1
    evidence.structure.add(floor, [], keyframe=evidence.keyframes)
    if instances is None:
        evidence.surfaces.add(scan.cloud, keyframe=evidence.keyframes)
        evidence.revision += 1
    else:
        _fuse(evidence, instances, ScanSight(scan), _Seen(scan.cloud, scan.cloud, has_color=False))


def _fuse(evidence: Evidence, instances: list[Instance], sight: Sight | ScanSight, seen: _Seen) -> Readings:
    surfaces, evidence.revision = evidence.surfaces, evidence.revision + 1
    surfaces.misses += 2 * sight.of(surfaces.points).vacant
    surfaces.keep(surfaces.misses <= surfaces.hits)
    nearby = [track for track in evidence.tracks if len(track.voxels) and within_reach(track, seen.extent)]
    visible = {track: sight.of(track.voxels.points) for track in nearby}
    readings = _assign(evidence, instances, visible, seen.keenness)
    for track, visibility in visible.items():
        if track not in readings:
            counts = seen.could_show(track) and not track.is_edited
            _contradict(track, visibility, seen.keenness * visibility.exposure * counts)
    for track, found in readings.items():
        track.see(found, visible.get(track), sight.viewer)
        track.last_keyframe = evidence.keyframes
        track.appearance.in_color |= seen.has_color
    for track in readings:
        kin = (other for other in readings if other is not track and priors.akin(other.label, track.label))
        track.apart_from.update(other.id for other in kin)
    _merge(evidence, readings, nearby)
    surfaces.add(seen.cloud, np.maximum(seen.exposure, _LEAST_WEIGHT), evidence.keyframes)
    for track in {*nearby, *readings}:
        if len(track.voxels) and seen.could_show(track):
            track.looks = seen.keenness * float(np.median(surfaces.hits_at(track.solid.points)))
    evidence.tracks = [track for track in evidence.tracks if not _is_forgotten(track)]
    return readings


def _is_forgotten(track: Track) -> bool:
    return track.misses > track.hits if track.is_edited else bool(track.misses) and track.belief <= _FORGOTTEN_AT


def _assign(
    evidence: Evidence, instances: list[Instance], visible: dict[Track, Visibility], keenness: float
) -> Readings:
    readings: Readings = defaultdict(list)
    affinities = {
        instance: {track: affinity(instance, track, visibility) for track, visibility in visible.items()}
        for instance in instances
    }
    # The surest go first. A second instance joins a track only as a part of the first.
    for instance in sorted(instances, key=lambda found: -max(affinities[found].values(), default=0.0)):
        open_tracks = {
            track: value
            for track, value in affinities[instance].items()
            if value and (track not in readings or is_part(instance, readings[track][0]))
        }
        track = max(open_tracks, key=open_tracks.__getitem__, default=None)
        if track is None:
            track, evidence.next_id = Track(evidence.next_id), evidence.next_id + 1
            # Earlier views that held this surface and found nothing there speak against it too.
            earlier = float(np.median(evidence.surfaces.hits_at(instance.cloud.points)))
            track.misses = min(_MOST_EARLIER_MISSES, keenness * _EARLIER_VIEW_WEIGHT * earlier)
            evidence.tracks.append(track)
        readings[track].append(instance)
    return dict(readings)


def _contradict(track: Track, visibility: Visibility, keenness: float) -> None:
    solid = track.voxels.hits > track.voxels.misses
    if not solid.any():
        track.miss(1.0)
    elif (
        visibility.vacant[solid].mean() > 0.4 and visibility.vacant[solid].sum() > 2 * visibility.confirmed[solid].sum()
    ):
        track.miss(_GONE_WEIGHT)
    elif (in_view := visibility.confirmed[solid].mean()) > 0.35:
        track.miss(
            keenness
            * min(1.0, in_view / 0.6)
            * min(1.0, visibility.cells / _DETECTABLE_CELLS / 4)
            * (visibility.cells > _DETECTABLE_CELLS)
        )


def _merge(evidence: Evidence, readings: Readings, nearby: list[Track]) -> None:
    """Joins tracks that have turned out to be one object. An edited one lives on, or else the older."""
    candidates = list(dict.fromkeys([*nearby, *readings]))
    for track in list(readings):
        for other in list(candidates):
            if other is not track and track in candidates and other in candidates and same_object(track, other):
                track, other = sorted((track, other), key=lambda one: (not one.is_edited, evidence.tracks.index(one)))
                track.absorb(other)
                evidence.tracks.remove(other)
                candidates.remove(other)
                readings[track] = readings.get(track, []) + readings.pop(other, [])

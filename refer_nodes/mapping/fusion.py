"""Adding a view or a scan to the evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from refer_nodes.frame import Box2D, Frame, Scan
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.quantiles import quantiles
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.mapping.association import Judge, fitted, same_object, within_reach
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.stems import joined_at_stems
from refer_nodes.mapping.summary import Summary
from refer_nodes.mapping.track import Track
from refer_nodes.mapping.visibility import ScanSight, Sight, Visibility
from refer_nodes.perception.instances import Instance, View
from refer_nodes.scene import Pose2D

Readings = dict[Track, list[Instance]]


@dataclass(frozen=True, eq=False)
class _Seen:
    """What one view or scan looked at, and how well."""

    cloud: Cloud
    extent: Cloud  # points whose bounds hold it all
    has_color: bool
    exposure: np.ndarray | float = 1.0  # of each point

    def could_show(self, track: Track) -> bool:
        """Shape alone shows little of what a picture has shown."""
        return self.has_color or not track.appearance.in_color


def add_view(evidence: Evidence, frame: Frame, view: View, judge: Judge = fitted) -> dict[Track, Box2D]:
    """Returns where each track was detected in the frame."""
    surface, evidence.keyframes = view.surface, evidence.keyframes + 1
    position, forward = surface.map_from_camera[:3, 3], surface.map_from_camera[:3, 2]
    evidence.robot = Pose2D(float(position[0]), float(position[1]), heading_of(forward))
    evidence.structure.add(view.floor, view.walls, position[2], evidence.keyframes)
    frustum, sight = np.vstack([surface.points[surface.valid], position]), Sight(surface)
    lasting = surface.valid & ~view.passing
    seen = _Seen(surface.cloud(lasting), Cloud(frustum), frame.has_color, sight.exposure[lasting])
    boxes = {}
    # Perception finds regions in the dark too, by depth alone. Their names and colours would spoil what is known.
    lit = [one for one in view.instances if not frame.has_color or sight.exposure[one.cells].mean() > MAP.lit_enough]
    for track, instances in _fuse(evidence, joined_at_stems(lit, surface), sight, seen, judge).items():
        boxes[track] = max((found.detection for found in instances), key=lambda found: found.area).box
        track.last_seen = frame.stamp or track.last_seen
        if frame.has_color:
            track.appearance.offer_picture(frame.color, boxes[track])
    return boxes


def add_scan(
    evidence: Evidence, scan: Scan, instances: list[Instance], floor: float, walls: Sequence[Box] = ()
) -> dict[Frame, dict[Track, Box2D]]:
    """Returns where the tracks are in the views that were rendered of them."""
    evidence.keyframes += 1
    evidence.structure.add(floor, list(walls), keyframe=evidence.keyframes)
    readings = _fuse(evidence, instances, ScanSight(scan), _Seen(scan.cloud, scan.cloud, has_color=False), fitted)
    pictured: dict[Frame, dict[Track, Box2D]] = defaultdict(dict)
    for track, (found, *_) in readings.items():
        if found.picture:
            pictured[found.picture][track] = found.detection.box
            track.appearance.offer_picture(found.picture.color, found.detection.box)
    return pictured


def add_surfaces(evidence: Evidence, scan: Scan) -> None:
    """Of a scan in which nothing has looked for objects."""
    evidence.keyframes, evidence.revision = evidence.keyframes + 1, evidence.revision + 1
    evidence.surfaces.add(scan.cloud, keyframe=evidence.keyframes)


def _fuse(
    evidence: Evidence, instances: list[Instance], sight: Sight | ScanSight, seen: _Seen, judge: Judge
) -> Readings:
    surfaces, evidence.revision = evidence.surfaces, evidence.revision + 1
    surfaces.misses += 2 * sight.of(surfaces.points).vacant
    surfaces.keep(surfaces.misses <= surfaces.hits)
    solid = [track for track in evidence.tracks if len(track.voxels)]
    nearby = list(compress(solid, within_reach([track.solid for track in solid], [seen.extent])[:, 0]))
    visible = {track: sight.of(track.voxels.points) for track in nearby}
    readings = _assign(evidence, instances, nearby, sight, judge)
    for track, visibility in visible.items():
        if track not in readings:
            _contradict(track, visibility, float(seen.could_show(track) and not track.is_edited))
    for track, found in readings.items():
        track.see(found, visible.get(track), sight.viewer)
        track.last_keyframe = evidence.keyframes
        track.appearance.in_color |= seen.has_color
    clouds = [track.solid for track in readings]
    for track, near in zip(readings, within_reach(clouds, clouds), strict=True):
        track.apart_from.update(other.id for other in compress(readings, near) if other is not track)
    if sight.viewer is not None:  # a scan shows each object whole
        _merge(evidence, readings, nearby, sight, judge)
    surfaces.add(seen.cloud, np.maximum(seen.exposure, MAP.least_exposure), evidence.keyframes)
    for track in {*nearby, *readings}:
        if len(track.voxels) and seen.could_show(track):
            track.times_measured = float(quantiles(surfaces.hits_at(track.summary.sample), [0.5])[0])
    evidence.tracks = [track for track in evidence.tracks if not track.is_forgotten]
    return readings


def _assign(
    evidence: Evidence, instances: list[Instance], tracks: list[Track], sight: Sight | ScanSight, judge: Judge
) -> Readings:
    """Each instance goes to its likeliest track, the surest first. Two share a track only as pieces of one thing."""
    new = [Summary.of(instance) for instance in instances]
    of_track, of_each_other = np.hsplit(same_object(new, [*tracks, *new], sight, judge), [len(tracks)])
    of_track = np.nan_to_num(of_track)
    members: dict[Track, list[int]] = defaultdict(list)
    for index in np.argsort(-of_track.max(axis=1, initial=0), kind="stable").tolist():
        likely = (tracks[column] for column in np.argsort(-of_track[index]) if of_track[index, column] > MAP.same_at)
        free = (
            one
            for one in likely
            if one.is_edited or not (of_each_other[index, members.get(one, [])] < MAP.same_at).any()
        )
        if (track := next(free, None)) is None:
            track, evidence.next_id = Track(evidence.next_id), evidence.next_id + 1
            evidence.tracks.append(track)
        members[track].append(index)
    return {track: [instances[index] for index in indices] for track, indices in members.items()}


def _contradict(track: Track, visibility: Visibility, weight: float) -> None:
    """A view that measured the track's place found no object there."""
    solid = track.voxels.hits > track.voxels.misses
    solid |= not solid.any()
    vacant, in_view = visibility.vacant[solid].mean(), visibility.confirmed[solid].mean()
    if vacant > max(MAP.seen_through, 2 * in_view):
        track.see_through()
    elif in_view > MAP.in_view[0] and visibility.cells > MAP.detectable_cells[0]:
        plainness = min(1.0, in_view / MAP.in_view[1]) * min(1.0, visibility.cells / MAP.detectable_cells[1])
        track.miss(weight * visibility.exposure * plainness)


def _merge(evidence: Evidence, readings: Readings, nearby: list[Track], sight: Sight | ScanSight, judge: Judge) -> None:
    """Joins tracks that have turned out to be one object. An edited one lives on, or else the older."""
    changed, every = list(readings), list(dict.fromkeys([*readings, *nearby]))
    same = same_object(changed, every, sight, judge)
    groups = {track: [track] for track in every}
    differ = {frozenset((changed[row], every[column])) for row, column in np.argwhere(same <= MAP.same_at)}
    for row, column in sorted(np.argwhere(same > MAP.same_at).tolist(), key=lambda pair: -same[pair[0], pair[1]]):
        first, second = groups[changed[row]], groups[every[column]]
        joined = [*first, *second]
        if first is second or sum(track.is_edited for track in joined) > 1:
            continue
        if not any(frozenset((one, other)) in differ for one in first for other in second):
            groups |= dict.fromkeys(joined, joined)
    for group in {id(group): group for group in groups.values() if group[1:]}.values():
        track, *others = sorted(group, key=lambda one: (not one.is_edited, evidence.tracks.index(one)))
        for other in others:
            track.absorb(other)
            evidence.tracks.remove(other)
            readings[track] = readings.get(track, []) + readings.pop(other, [])

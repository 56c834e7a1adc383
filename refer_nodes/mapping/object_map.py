"""Fusing views into one set of objects."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from refer_nodes.frame import Box2D, Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import heading_of, interpolate
from refer_nodes.mapping.association import affinity, is_part, same_object, within_reach
from refer_nodes.mapping.completion import hung, is_depicted, potted
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.listed import Listed
from refer_nodes.mapping.structure import Structure
from refer_nodes.mapping.track import Track
from refer_nodes.mapping.visibility import ScanSight, Sight, Visibility
from refer_nodes.perception import priors
from refer_nodes.perception.instances import Instance, View
from refer_nodes.scene import ObjectId, Pose2D, Scene, SceneObject

CONTEXT_VOXEL = 0.05
SHOWN_AT = 0.55  # belief
_LONE_VIEW_SCORE = 0.75  # what one detection needs, with no other view to bear it out
_SIZES, _SIZE_DOUBT = (100, 600, 2000), (0.1, 0.0, -0.15)  # in cells: small things are misnamed most
_LONE_VIEW_DOUBT = 0.12  # and how much more for each other view that measured its place
_MANY_VIEWS, _FEW_VIEWS_DOUBT = 6, 0.22
_FORGOTTEN_AT = 0.15
_DETECTABLE_CELLS = 60
_EARLIER_VIEW_WEIGHT, _MOST_EARLIER_MISSES = 0.2, 1.0
_GONE_WEIGHT = 5.0  # seeing through an object's place is far stronger evidence than not detecting it
_LEAST_WEIGHT = 0.01  # of a surface seen in the dark: it is an obstacle still, but its colour is unknown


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
        return self.has_color or not track.seen_in_color


class ObjectMap:
    def __init__(self, saved: Scene | None = None, frame_id: str = "map", first_id: int = 1) -> None:
        saved = saved or Scene(frame_id=frame_id)
        self.frame_id, self.robot, self.anchor = saved.frame_id, saved.robot, saved.anchor
        self._tracks = [Track.resumed(item) for item in saved.things]
        self._listed = Listed([item for item in saved.things if item.cloud is None])
        self.structure = Structure([item for item in saved.objects if item.is_structure])
        self._context = VoxelCloud(CONTEXT_VOXEL)
        if saved.cloud is not None:
            self._context.add(saved.cloud)
        self.next_id = max([first_id, *(int(item.id) + 1 for item in saved.objects if str(item.id).isdecimal())])
        self._scene: Scene | None = saved
        self._resumed, self._views, self._corrected_at = bool(saved.objects), 0, 0

    def add(self, view: View, keenness: float = 1.0) -> dict[ObjectId, Box2D]:
        """Takes a view in, and returns where the map's objects were detected in it.

        `keenness` is below 1 for views in which objects are often overlooked, so that a miss says less.
        """
        surface = view.surface
        position, forward = surface.map_from_camera[:3, 3], surface.map_from_camera[:3, 2]
        self.robot = Pose2D(float(position[0]), float(position[1]), heading_of(forward))
        self.structure.add(view.floor, view.walls, float(position[2]))
        frustum, sight = np.vstack([surface.points[surface.valid], position]), Sight(surface)
        lasting = surface.valid & ~view.passing
        seen = _Seen(surface.cloud(lasting), Cloud(frustum), view.has_color, keenness, sight.exposure[lasting])
        readings = self._fuse(view.instances, sight, seen)
        largest = {
            track: max((found.detection for found in instances), key=lambda found: found.area)
            for track, instances in readings.items()
        }
        return {track.id: detection.box for track, detection in largest.items() if self._is_shown(track)}

    def add_scan(self, scan: Scan, instances: list[Instance] | None, floor: float) -> None:
        """`instances` is None if nothing has looked for any."""
        self.structure.add(floor, [])
        if instances is None:
            self._context.add(scan.cloud)
            self._scene = None
            return
        self._fuse(instances, ScanSight(scan), _Seen(scan.cloud, scan.cloud, has_color=False))

    def _fuse(self, instances: list[Instance], sight: Sight | ScanSight, seen: _Seen) -> dict[Track, list[Instance]]:
        self._scene, self._views = None, self._views + 1
        self._context.misses += 2 * sight.of(self._context.points).vacant
        self._context.keep(self._context.misses <= self._context.hits)
        nearby = [track for track in self._tracks if len(track.voxels) and within_reach(track, seen.extent)]
        visible = {track: sight.of(track.voxels.points) for track in nearby}
        readings = self._assign(instances, visible, seen.keenness)
        for track, visibility in visible.items():
            if track not in readings:
                self._contradict(track, visibility, seen.keenness * visibility.exposure * seen.could_show(track))
        for track, found in readings.items():
            track.see(found, visible.get(track), sight.viewer)
            track.last_view = self._views
            track.seen_in_color |= seen.has_color
        for track in readings:
            kin = (other for other in readings if other is not track and priors.akin(other.label, track.label))
            track.apart_from.update(other.id for other in kin)
        self._merge(readings, nearby)
        self._context.add(seen.cloud, np.maximum(seen.exposure, _LEAST_WEIGHT))
        for track in {*nearby, *readings}:
            if len(track.voxels) and seen.could_show(track):
                track.looks = seen.keenness * float(np.median(self._context.hits_at(track.solid.points)))
        self._tracks = [track for track in self._tracks if not track.misses or track.belief > _FORGOTTEN_AT]
        return readings

    def correct(self, jump: np.ndarray, drifted: bool) -> None:
        """Follows a jump of the localiser. What was loaded, and not seen since, lies where it should already.

        A `drifted` error, as a loop closure mends, grew since the last jump: the later an object was seen, the more
        it moves. Otherwise the robot was lost from the start, and everything moves alike.
        """
        for track in self._tracks:
            since = (track.last_view - self._corrected_at) / max(self._views - self._corrected_at, 1)
            if not track.as_loaded and (share := since if drifted else 1.0) > 0:
                track.move(interpolate(np.eye(4), jump, share))
        if not drifted and not self._resumed:
            self._context.move(jump)
            self.structure.move(jump)
        self._corrected_at, self._scene = self._views, None

    def scene(self) -> Scene:
        if self._scene is None:
            things = self._things()
            cloud = self._context.cloud()
            objects = (*things, *self.structure.objects(cloud.points))
            self._scene = Scene(objects, cloud, self.frame_id, self.robot, self.anchor)
        return self._scene

    def _things(self) -> list[SceneObject]:
        """The shown tracks, each put right by what is round it."""
        shown = {track: self._summary(track) for track in self._tracks if self._is_shown(track)}
        placed = dict(shown)
        for track, item in shown.items():
            if track.as_loaded:
                continue
            if item.label == "plant" and (floor := self._floor_of(track)) is not None:
                others = (other.box for other in shown.values() if other is not item)
                placed[track] = replace(item, box=potted(item.box, others, floor))
            elif "flat" in priors.prior(item.label).traits:
                walls = self.structure.walls_on(self._floor_of(track))
                placed[track] = replace(item, box=hung(item.box, track.solid.points, walls))
        pictures = [item.box for item in placed.values() if priors.akin(item.label, "picture")]
        return [
            item
            for track, item in placed.items()
            if track.as_loaded or not (is_depicted(item, pictures) or self._listed.stand_for(item))
        ]

    def _floor_of(self, track: Track) -> float | None:
        return self.structure.storeys.floor_under(track.box.center[2]) if len(track.voxels) else None

    def _summary(self, track: Track) -> SceneObject:
        """Beside objects that many views bear out, one that few do is less sure than its detections say."""
        item = track.summary(self._floor_of(track))
        if track.as_loaded or self._views < _MANY_VIEWS:
            return item
        return replace(item, score=item.score * (1 - _FEW_VIEWS_DOUBT / max(track.hits, 1.0) ** 2))

    def _assign(
        self, instances: list[Instance], visible: dict[Track, Visibility], keenness: float
    ) -> dict[Track, list[Instance]]:
        readings: dict[Track, list[Instance]] = defaultdict(list)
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
                track = Track(self.next_id)
                self.next_id += 1
                # Earlier views that held this surface and found nothing there speak against it too.
                track.misses = min(
                    _MOST_EARLIER_MISSES,
                    keenness * _EARLIER_VIEW_WEIGHT * float(np.median(self._context.hits_at(instance.cloud.points))),
                )
                self._tracks.append(track)
            readings[track].append(instance)
        return dict(readings)

    def _contradict(self, track: Track, visibility: Visibility, keenness: float) -> None:
        solid = track.voxels.hits > track.voxels.misses
        if not solid.any():
            track.miss(1.0)
        elif (
            visibility.vacant[solid].mean() > 0.4
            and visibility.vacant[solid].sum() > 2 * visibility.confirmed[solid].sum()
        ):
            track.miss(_GONE_WEIGHT)
        elif (in_view := visibility.confirmed[solid].mean()) > 0.35:
            track.miss(
                keenness
                * min(1.0, in_view / 0.6)
                * min(1.0, visibility.cells / _DETECTABLE_CELLS / 4)
                * (visibility.cells > _DETECTABLE_CELLS)
            )

    def _merge(self, readings: dict[Track, list[Instance]], nearby: list[Track]) -> None:
        """Joins tracks that have turned out to be one object. The older id lives on."""
        candidates = list(dict.fromkeys([*nearby, *readings]))
        for track in list(readings):
            for other in list(candidates):
                if other is not track and track in candidates and other in candidates and same_object(track, other):
                    track, other = sorted((track, other), key=self._tracks.index)
                    track.absorb(other)
                    self._tracks.remove(other)
                    candidates.remove(other)
                    readings[track] = readings.get(track, []) + readings.pop(other, [])

    def _is_shown(self, track: Track) -> bool:
        if track.as_loaded:
            return True
        alone = _LONE_VIEW_SCORE + _LONE_VIEW_DOUBT * max(0.0, track.looks - 1)
        doubt = float(np.interp(track.most_cells, _SIZES, _SIZE_DOUBT)) if track.most_cells else 0.0
        if track.belief < (SHOWN_AT + doubt / 2 if track.hits > 1.5 else alone + doubt):
            return False
        floor = self._floor_of(track)
        return priors.could_be_whole(track.summary(floor).label, track.box, floor)

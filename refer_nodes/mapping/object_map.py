"""Fusing views into one set of objects."""

import math
from collections import defaultdict

import numpy as np

from refer_nodes.frame import Box2D
from refer_nodes.mapping.association import affinity, same_object, within_reach
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.structure import Structure
from refer_nodes.mapping.track import Track
from refer_nodes.mapping.visibility import Sight, Visibility
from refer_nodes.perception import priors
from refer_nodes.perception.instances import Instance, View
from refer_nodes.scene import ObjectId, Pose2D, Scene

CONTEXT_VOXEL = 0.05
SHOWN_AT = 0.55  # belief
_LONE_VIEW_SCORE = 0.75  # what one detection needs, with no other view to bear it out
_FORGOTTEN_AT = 0.15
_DETECTABLE_CELLS = 60
_EARLIER_VIEW_WEIGHT, _MOST_EARLIER_MISSES = 0.2, 1.0
_GONE_WEIGHT = 5.0  # seeing through an object's place is far stronger evidence than not detecting it


class ObjectMap:
    def __init__(self, saved: Scene | None = None, frame_id: str = "map") -> None:
        saved = saved or Scene(frame_id=frame_id)
        self.frame_id, self._robot = saved.frame_id, saved.robot
        self._tracks = [Track.resumed(item) for item in saved.things]
        self.structure = Structure([item for item in saved.objects if item.is_structure])
        self._context = VoxelCloud(CONTEXT_VOXEL)
        if saved.cloud is not None:
            self._context.add(saved.cloud)
        self._next_id = 1 + max((int(item.id) for item in saved.objects if str(item.id).isdecimal()), default=0)
        self._scene: Scene | None = saved

    def add(self, view: View) -> dict[ObjectId, Box2D]:
        """Takes a view in, and returns where the map's objects were detected in it."""
        self._scene = None
        surface, sight = view.surface, Sight(view.surface)
        position, forward = surface.map_from_camera[:3, 3], surface.map_from_camera[:3, 2]
        self._robot = Pose2D(float(position[0]), float(position[1]), math.atan2(forward[1], forward[0]))
        self.structure.add(view.floor, view.walls)
        self._context.misses += 2 * sight.of(self._context.points).vacant
        self._context.keep(self._context.misses <= self._context.hits)

        frustum = np.vstack([surface.points[surface.valid], position])
        bounds = np.stack([frustum.min(axis=0), frustum.max(axis=0)])
        nearby = [track for track in self._tracks if len(track.voxels) and within_reach(track, bounds)]
        visible = {track: sight.of(track.voxels.points) for track in nearby}
        readings = self._assign(view.instances, visible)
        for track, visibility in visible.items():
            if track not in readings:
                self._contradict(track, visibility)
        for track, instances in readings.items():
            track.see(instances, visible.get(track))
        for track in readings:
            track.apart_from.update(other.id for other in readings if other is not track and other.label == track.label)
        self._merge(readings, nearby)
        self._context.add(surface.cloud(surface.valid & ~view.passing))
        self._tracks = [track for track in self._tracks if not track.misses or track.belief > _FORGOTTEN_AT]
        largest = {
            track: max((found.detection for found in instances), key=lambda found: found.area)
            for track, instances in readings.items()
        }
        return {track.id: detection.box for track, detection in largest.items() if self._is_shown(track)}

    def scene(self) -> Scene:
        if self._scene is None:
            floor = self.structure.floor
            things = [track.summary(floor) for track in self._tracks if self._is_shown(track)]
            cloud = self._context.cloud()
            self._scene = Scene((*things, *self.structure.objects(cloud.points)), cloud, self.frame_id, self._robot)
        return self._scene

    def _assign(self, instances: list[Instance], visible: dict[Track, Visibility]) -> dict[Track, list[Instance]]:
        readings = defaultdict(list)
        for instance in instances:
            affinities = {track: affinity(instance, track, visibility) for track, visibility in visible.items()}
            track = max(affinities, key=affinities.__getitem__, default=None)
            if track is None or not affinities[track]:
                track = Track(self._next_id)
                self._next_id += 1
                # Earlier views that held this surface and found nothing there speak against it too.
                track.misses = min(
                    _MOST_EARLIER_MISSES,
                    _EARLIER_VIEW_WEIGHT * float(np.median(self._context.hits_at(instance.cloud.points))),
                )
                self._tracks.append(track)
            readings[track].append(instance)
        return dict(readings)

    @staticmethod
    def _contradict(track: Track, visibility: Visibility) -> None:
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
                min(1.0, in_view / 0.6)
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
        needed = SHOWN_AT if track.hits > 1.5 else _LONE_VIEW_SCORE
        box = track.summary(self.structure.floor).box
        plausible = not priors.too_small(track.label, box) and not priors.too_large(track.label, box)
        return track.belief >= needed and plausible

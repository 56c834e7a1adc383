"""Frames in, Scene out: perception and fusion."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Keyframe, Scan
from refer_nodes.geometry.transforms import heading_of, separation
from refer_nodes.mapping.novelty import Novelty
from refer_nodes.mapping.object_map import ObjectMap
from refer_nodes.nn.threads import one_thread
from refer_nodes.perception.cloud_views import CloudViews
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.instances import Detect, View
from refer_nodes.perception.perceiver import Looks, Perceiver
from refer_nodes.perception.planes import floor_of_cloud, level_pose
from refer_nodes.scene import Pose2D, Scene

LEVEL_FRAME = "refer_level"  # of a map made with no pose: on the floor below the camera, x ahead
# Metres and radians. A smaller change is the localiser's noise; a larger one than the second is no drift.
_JUMP, _RELOCALISATION = (0.15, 0.07), (0.8, 0.3)
_RENDERED_KEENNESS = 0.3  # views of a cloud are blurred, and full of gaps

_log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
OnKeyframe = Callable[[Keyframe], None]


class _Prepared(NamedTuple):
    capture: Capture
    seen: Frame | Scan
    looks: Looks | None


def _ahead(items: Iterable[_Item]) -> Iterator[_Item]:
    """Each item, once the one after it has been made."""
    waiting: list[_Item] = []
    for item in items:
        yield from waiting
        waiting = [item]
    yield from waiting


def _same_view(first: Frame, second: Frame) -> bool:
    if first.depth.shape != second.depth.shape:
        return False
    both = (first.depth > 0) & (second.depth > 0)
    return bool(both.any() and np.quantile(np.abs(first.depth[both] / second.depth[both] - 1), 0.7) < 0.02)


class Mapper:
    def __init__(
        self,
        config: PerceptionConfig | None = None,
        device: str = "auto",
        map_frame: str = "map",
        only: Detect | None = None,
    ) -> None:
        self._config = config or PerceptionConfig()
        self.perceiver = Perceiver(self._config, device, only)
        self._map_frame = map_frame
        self.reset()

    def reset(self, saved: Scene | None = None) -> None:
        """Starts again, from a saved scene if one is given."""
        self._map = ObjectMap(saved, self._map_frame)
        self._novelty = Novelty()
        self._map_from_odom: np.ndarray | None = None
        self._unposed: tuple[ObjectMap, Frame | None] | None = None  # apart, so that losing TF loses no map

    def scene(self) -> Scene:
        return (self._unposed[0] if self._unposed else self._map).scene()

    def lasting_scene(self) -> Scene:
        """The map in the map frame, even while frames have no pose."""
        return self._map.scene()

    def _prepare(self, capture: Capture, if_new: bool) -> _Prepared | None:
        """Decodes a capture, and sets the networks to work on it."""
        seen = capture.decode()
        if isinstance(seen, Scan):
            return _Prepared(capture, seen, None)
        if min(seen.depth.shape) < 16 or max(seen.depth.shape) > 8 * min(seen.depth.shape):
            raise InputError(
                f"an image of {seen.camera.width}×{seen.camera.height} is too small, or too narrow, to see in"
            )
        if if_new and not self._novelty.admits(seen, capture.frame_id):
            return None
        frame = seen.upright()
        return _Prepared(capture, frame, self.perceiver.look(frame))

    def add(self, capture: Capture, on_keyframe: OnKeyframe = lambda _: None, if_new: bool = False) -> bool:
        """A frame is one keyframe. A scan is as many as the views rendered of it, which may be none.

        With `if_new`, a frame that shows too little that is new is passed over, and the result is false.
        """
        if prepared := self._prepare(capture, if_new):
            self._fuse(*prepared, on_keyframe)
        return bool(prepared)

    def add_new(self, captures: Iterable[Capture], on_keyframe: OnKeyframe = lambda _: None) -> None:
        """As `add` with `if_new` for each, but the networks work on the next frame while one is fused."""
        for prepared in _ahead(filter(None, (self._prepare(capture, if_new=True) for capture in captures))):
            self._fuse(*prepared, on_keyframe)

    def _fuse(self, capture: Capture, seen: Frame | Scan, looks: Looks | None, on_keyframe: OnKeyframe) -> None:
        self._follow_localiser(capture)
        if isinstance(seen, Scan):
            self._add_scan(seen, capture, on_keyframe)
        else:
            target, frame = self._level(seen) if seen.map_from_camera is None else (self._posed(), seen)
            view = self._view(target, frame, looks)
            with one_thread():
                on_keyframe(Keyframe(frame, target.add(view)))

    def _follow_localiser(self, capture: Capture) -> None:
        """When `map` to `odom` jumps, what was mapped before must jump with it, or it would be mapped again."""
        if capture.map_from_odom is None or capture.map_from_sensor is None:
            return
        before, self._map_from_odom = self._map_from_odom, capture.map_from_odom
        if before is not None:
            jump = capture.map_from_odom @ np.linalg.inv(before)
            distance, angle = separation(capture.map_from_sensor, np.linalg.inv(jump) @ capture.map_from_sensor)
            if distance > _JUMP[0] or angle > _JUMP[1]:
                self._map.correct(jump, drifted=distance < _RELOCALISATION[0] and angle < _RELOCALISATION[1])

    def _posed(self) -> ObjectMap:
        if self._map.frame_id == LEVEL_FRAME:
            self._map = ObjectMap(frame_id=self._map_frame)
        self._unposed = None
        return self._map

    def _view(self, target: ObjectMap, frame: Frame, looks: Looks | None) -> View:
        return self.perceiver(frame, target.structure.floor, target.structure.walls, looks)

    def _add_rendered(self, target: ObjectMap, frame: Frame, looks: Looks | None) -> Keyframe:
        view = self._view(target, frame, looks)
        # The gaps in a rendered view are painted in, so only the points have true colours.
        view = replace(view, instances=[replace(found, color=None) for found in view.instances])
        return Keyframe(frame, target.add(view, _RENDERED_KEENNESS))

    def _add_scan(self, scan: Scan, capture: Capture, on_keyframe: OnKeyframe) -> None:
        if (pose := capture.map_from_sensor) is None:
            if self._unposed is None:
                _log.warning("The cloud has no pose in %r: mapping it alone, with its z as up.", self._map_frame)
            target = ObjectMap(frame_id=capture.frame_id)
            self._unposed = target, None
        else:
            target = self._posed()
        floor = floor_of_cloud(scan.cloud.points)
        floor = floor if target.structure.floor is None else min(floor, target.structure.floor)
        if scan.cloud.colors is None or not self._config.cloud_views:
            target.add_scan(scan, self.perceiver.segment_cloud(scan.cloud, floor), floor)
        else:
            target.structure.add(floor, [])
            for frame, looks in _ahead((one, self.perceiver.look(one)) for one in CloudViews(scan.cloud, floor)):
                on_keyframe(self._add_rendered(target, frame, looks))
            target.add_scan(scan, None, floor)
        # The rendered views' cameras are not the robot's.
        target.robot = None
        if pose is not None and not scan.whole:
            target.robot = Pose2D(float(pose[0, 3]), float(pose[1, 3]), heading_of(pose[:3, 0]))

    def _level(self, frame: Frame) -> tuple[ObjectMap, Frame]:
        """With no pose, views can be fused only while the camera stands still."""
        if self._unposed is None:
            _log.warning(
                "The camera has no pose in %r: working frame by frame, with 'up' taken from the floor.", self._map_frame
            )
        target, first = self._unposed or (None, None)
        if target is None or first is None or not _same_view(frame, first):
            target = ObjectMap(frame_id=LEVEL_FRAME)
            first = replace(frame, map_from_camera=level_pose(frame, self._config.max_range))
            self._unposed = target, first
        return target, replace(frame, map_from_camera=first.map_from_camera)

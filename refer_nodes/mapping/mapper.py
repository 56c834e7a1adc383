"""Frames in, Scene out: perception and fusion."""

import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Keyframe, Scan
from refer_nodes.geometry.gravity import UP, turn_onto
from refer_nodes.geometry.transforms import heading_of, separation
from refer_nodes.mapping.conventions import Conventions
from refer_nodes.mapping.faults import Faults
from refer_nodes.mapping.novelty import Novelty
from refer_nodes.mapping.object_map import ObjectMap
from refer_nodes.mapping.scan_up import up_of_scan
from refer_nodes.mapping.upright import empty_scene, moved_cloud, tilted, up_of, upright_note
from refer_nodes.nn.threads import one_thread
from refer_nodes.notices import Notices, Skipped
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
_SLIGHT_TILT = math.radians(25)  # of a scan, whose boxes then stay in its own coordinates

_log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
OnKeyframe = Callable[[Keyframe], None]


class _Prepared(NamedTuple):
    capture: Capture
    seen: Frame | Scan
    looks: Looks | None
    restart: Scene | None = None  # the map begins again from this first


def _ahead(items: Iterable[_Item]) -> Iterator[_Item]:
    """Each item, once the one after it has been made."""
    waiting: list[_Item] = []
    for item in items:
        yield from waiting
        waiting = [item]
    yield from waiting


def _decoded(capture: Capture) -> Frame | Scan:
    seen = capture.decode()
    if isinstance(seen, Frame) and (min(seen.depth.shape) < 16 or max(seen.depth.shape) > 8 * min(seen.depth.shape)):
        raise InputError(f"an image of {seen.camera.width}×{seen.camera.height} is too small, or too narrow, to see in")
    return seen


def _readable(captures: Iterable[Capture]) -> Iterator[tuple[Capture, Frame | Scan]]:
    skipped, any_read = Skipped("frame"), False
    for capture in captures:
        try:
            seen = _decoded(capture)
        except InputError as error:
            skipped.add(error)
        else:
            any_read = True
            yield capture, seen
    if skipped and not any_read:
        raise InputError(skipped.commonest)
    skipped.report()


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
        self._saved = saved if saved and saved.objects and saved.frame_id != LEVEL_FRAME else None
        self._conventions = Conventions(up_of(self._saved) if self._saved else None)
        self._judged_points = 0  # of the largest whole map whose up was found
        self._novelty, self._faults, self._notices = Novelty(), Faults(self._config.max_range), Notices()
        self._map_from_odom: np.ndarray | None = None
        self._unposed: tuple[ObjectMap, Frame | None] | None = None  # apart, so that losing TF loses no map

    def scene(self) -> Scene:
        return (self._unposed[0] if self._unposed else self._map).scene()

    def lasting_scene(self) -> Scene:
        """The map in the map frame, even while frames have no pose."""
        return self._map.scene()

    def problem(self) -> str | None:
        """What is wrong with the input, or why the map is empty."""
        return self._faults.problem(empty=not self.scene().things)

    def add(self, capture: Capture, on_keyframe: OnKeyframe = lambda _: None, if_new: bool = False) -> bool:
        """A frame is one keyframe. A scan is as many as the views rendered of it, which may be none.

        With `if_new`, a frame that shows too little that is new is passed over, and the result is false.
        """
        added = False
        for prepared in self._prepare(capture, _decoded(capture), if_new):
            self._fuse(prepared, on_keyframe)
            added = True
        self._say_what_was_put_right()
        return added

    def add_new(self, captures: Iterable[Capture], on_keyframe: OnKeyframe = lambda _: None) -> None:
        """As `add` with `if_new` for each, but the networks work on the next frame while one is fused.

        A frame that cannot be decoded is skipped, unless that leaves none.
        """
        each = (self._prepare(capture, seen, if_new=True) for capture, seen in _readable(captures))
        for prepared in _ahead(itertools.chain.from_iterable(each)):
            self._fuse(prepared, on_keyframe)
        self._say_what_was_put_right()

    def _say_what_was_put_right(self) -> None:
        for note in filter(None, (*self._conventions.notes(), upright_note(self.scene()))):
            self._notices.warn(note)

    def _prepare(self, capture: Capture, seen: Frame | Scan, if_new: bool) -> Iterator[_Prepared]:
        """Sets the networks to work on it; or on all the first views, if it shows that they were misread."""
        if isinstance(seen, Scan):
            self._faults.observe(seen)
            yield _Prepared(capture, seen, None)
            return
        again, restart = self._conventions.observe(capture, seen), None
        if again:
            restart = self._saved or empty_scene(self._map_frame, self._conventions.up)
            self._novelty, self._faults = Novelty(), Faults(self._config.max_range)
        for source, frame in (self._conventions.applied(*view) for view in again or [(capture, seen)]):
            self._faults.observe(frame)
            if not if_new or self._novelty.admits(frame, source.frame_id):
                upright = frame.upright()
                yield _Prepared(source, upright, self.perceiver.look(upright), restart)
                restart = None

    def _fuse(self, prepared: _Prepared, on_keyframe: OnKeyframe) -> None:
        capture, seen, looks, restart = prepared
        if restart:  # with new ids, since others may know the old ones
            self._map, self._map_from_odom = ObjectMap(restart, first_id=self._map.next_id), None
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
        pose = capture.map_from_sensor
        up, begins = self._up_for(scan, posed=pose is not None)
        level_from_map, slight = turn_onto(up), begins and math.cos(_SLIGHT_TILT) < up @ UP < 1
        if begins:
            frame_id = capture.frame_id if pose is None else self._map_frame
            self._begin_with(empty_scene(frame_id, UP if slight else up), posed=pose is not None)
        target = self._unposed[0] if pose is None and self._unposed else self._posed()
        level = scan if up @ UP == 1 else replace(scan, cloud=moved_cloud(scan.cloud, level_from_map))
        self._fuse_scan(target, level, on_keyframe)
        # The rendered views' cameras are not the robot's.
        target.robot = None
        if pose is not None and not scan.whole:
            pose = level_from_map @ pose
            target.robot = Pose2D(float(pose[0, 3]), float(pose[1, 3]), heading_of(pose[:3, 0]))
        if slight:
            self._notices.warn(
                f"The cloud is tilted by {math.degrees(math.acos(up @ UP)):.0f}°; its boxes stay in its own frame."
            )
            self._begin_with(tilted(target.scene(), level_from_map.T), posed=pose is not None)

    def _up_for(self, scan: Scan, posed: bool) -> tuple[np.ndarray, bool]:
        """And whether the map must begin with this scan. Only a whole map shows which way is up."""
        if not posed:
            return up_of_scan(scan.cloud), True
        # SLAM's first cloud is a scrap, so it is judged again as it grows. Each one holds all that came before.
        if not scan.whole or self._saved or len(scan.cloud) < 2 * self._judged_points:
            return self._conventions.up, False
        first, self._judged_points, up = not self._judged_points, len(scan.cloud), up_of_scan(scan.cloud)
        if first or up @ self._conventions.up < math.cos(_SLIGHT_TILT):
            return up, True
        return self._conventions.up, False

    def _begin_with(self, scene: Scene, posed: bool) -> None:
        if posed:
            self._map, self._conventions = ObjectMap(scene, first_id=self._map.next_id), Conventions(up_of(scene))
        else:
            self._notices.warn(f"The cloud has no pose in {self._map_frame!r}, so it is mapped alone.")
            self._unposed = ObjectMap(scene), None

    def _fuse_scan(self, target: ObjectMap, scan: Scan, on_keyframe: OnKeyframe) -> None:
        floor = floor_of_cloud(scan.cloud.points)
        floor = floor if target.structure.floor is None else min(floor, target.structure.floor)
        if scan.cloud.colors is None or not self._config.cloud_views:
            target.add_scan(scan, self.perceiver.segment_cloud(scan.cloud, floor), floor)
        else:
            target.structure.add(floor, [])
            for frame, looks in _ahead((one, self.perceiver.look(one)) for one in CloudViews(scan.cloud, floor)):
                on_keyframe(self._add_rendered(target, frame, looks))
            target.add_scan(scan, None, floor)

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

"""Which map a view or a scan goes into, and keeping that map true to its frame."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Scan
from refer_nodes.geometry.gravity import UP, turn_onto
from refer_nodes.geometry.transforms import heading_of, separation
from refer_nodes.mapping.conventions import Conventions
from refer_nodes.mapping.object_map import ObjectMap
from refer_nodes.mapping.scan_up import up_of_scan
from refer_nodes.mapping.upright import empty_scene, moved_cloud, tilted, up_of
from refer_nodes.notices import Notices
from refer_nodes.perception.planes import level_pose
from refer_nodes.scene import LEVEL_FRAME, Pose2D, Scene

# Metres and radians. A smaller change is the localiser's noise; a larger one than the second is no drift.
_JUMP, _RELOCALISATION = (0.15, 0.07), (0.8, 0.3)
_SLIGHT_TILT = math.radians(25)  # of a scan, whose boxes then stay in its own coordinates


def _same_view(first: Frame, second: Frame) -> bool:
    if first.depth.shape != second.depth.shape:
        return False
    both = (first.depth > 0) & (second.depth > 0)
    return bool(both.any() and np.quantile(np.abs(first.depth[both] / second.depth[both] - 1), 0.7) < 0.02)


class Mapper:
    """What has a pose goes into the lasting map. What has none is kept apart, so that missing TF loses no map."""

    def __init__(self, map_frame: str = "map", saved: Scene | None = None, notices: Notices | None = None) -> None:
        self._map_frame, self._notices = map_frame, notices or Notices()
        self._saved = saved if saved and saved.objects else None
        self._map = ObjectMap(self._saved, map_frame)
        self._alone: ObjectMap | None = None
        self._still_since: Frame | None = None  # the first frame of the map that stands alone
        self._map_from_odom: np.ndarray | None = None
        self._judged_points = 0  # of the largest whole map whose up was found
        if self._saved and self._saved.frame_id == LEVEL_FRAME:  # it answers until frames with poses come
            self._saved = None
        self.conventions = Conventions(up_of(self._saved) if self._saved else None)

    def scene(self) -> Scene:
        return (self._alone or self._map).scene()

    def lasting_scene(self) -> Scene:
        return self._map.scene()

    def takes(self, capture: Capture) -> bool:
        """Not what has no pose, while there is a map to answer from. It raises for a pose in another frame."""
        if capture.map_from_sensor is None:
            return not self._map.scene().things
        saved_in = self._saved and (self._saved.anchor or self._saved).frame_id
        if saved_in and saved_in != self._map_frame:
            raise InputError(
                f"the loaded map is in the frame {saved_in!r}, and poses are in {self._map_frame!r}, so nothing is"
                f" added to it. Launch with map_frame:={saved_in}, or reset the map."
            )
        return True

    def first_scene(self) -> Scene:
        """What the lasting map began with, by the conventions as they now stand."""
        return self._saved or empty_scene(self._map_frame, self.conventions.up)

    def begin_again(self, scene: Scene) -> None:
        """With new ids, since others may know the old ones."""
        self._map, self._map_from_odom = ObjectMap(scene, first_id=self._map.next_id), None

    def place_frame(self, capture: Capture, frame: Frame, max_range: float) -> tuple[ObjectMap, Frame]:
        """The map for this frame, and the frame with a pose in it. With no TF, views fuse while the camera is still."""
        if frame.map_from_camera is not None:
            return self._lasting(capture), frame
        self._notices.warn(
            f"The camera has no pose in {self._map_frame!r}: working frame by frame, with 'up' taken from the floor."
        )
        if self._alone is None or self._still_since is None or not _same_view(frame, self._still_since):
            self._alone = ObjectMap(frame_id=LEVEL_FRAME)
            self._still_since = replace(frame, map_from_camera=level_pose(frame, max_range))
        return self._alone, replace(frame, map_from_camera=self._still_since.map_from_camera)

    @contextlib.contextmanager
    def placing_scan(self, capture: Capture, scan: Scan) -> Iterator[tuple[ObjectMap, Scan]]:
        """Gives the map for this scan, and the scan with z up."""
        pose = capture.map_from_sensor
        up, begins = self._up_for(scan, posed=pose is not None)
        level_from_map, slight = turn_onto(up), begins and math.cos(_SLIGHT_TILT) < up @ UP < 1
        frame_id = capture.frame_id if pose is None else self._map_frame
        if begins:
            target = self._begin_with(empty_scene(frame_id, UP if slight else up), posed=pose is not None)
        else:
            target = self._lasting(capture)
        yield target, scan if up @ UP == 1 else replace(scan, cloud=moved_cloud(scan.cloud, level_from_map))
        target.robot = None  # the rendered views' cameras are not the robot's
        if pose is not None and not scan.whole:
            pose = level_from_map @ pose
            target.robot = Pose2D(float(pose[0, 3]), float(pose[1, 3]), heading_of(pose[:3, 0]))
        if slight:
            degrees = math.degrees(math.acos(up @ UP))
            self._notices.warn(f"The cloud is tilted by {degrees:.0f}°; its boxes stay in its own frame.")
            self._begin_with(tilted(target.scene(), level_from_map.T), posed=pose is not None)

    def _up_for(self, scan: Scan, posed: bool) -> tuple[np.ndarray, bool]:
        """And whether the map must begin with this scan. Only a whole map shows which way is up."""
        if not posed:
            return up_of_scan(scan.cloud), True
        # SLAM's first cloud is a scrap, so it is judged again as it grows. Each one holds all that came before.
        of_other_views = bool(self._saved or (self._map.scene().objects and not self._judged_points))
        if not scan.whole or of_other_views or len(scan.cloud) < 2 * self._judged_points:
            return self.conventions.up, False
        first, self._judged_points, up = not self._judged_points, len(scan.cloud), up_of_scan(scan.cloud)
        if first or up @ self.conventions.up < math.cos(_SLIGHT_TILT):
            return up, True
        return self.conventions.up, False

    def _begin_with(self, scene: Scene, posed: bool) -> ObjectMap:
        if posed:
            self.begin_again(scene)
            self._alone, self.conventions = None, Conventions(up_of(scene))
            return self._map
        self._notices.warn(f"The cloud has no pose in {self._map_frame!r}, so it is mapped alone.")
        self._alone, self._still_since = ObjectMap(scene), None
        return self._alone

    def _lasting(self, capture: Capture) -> ObjectMap:
        if self._map.frame_id == LEVEL_FRAME:
            self._map = ObjectMap(frame_id=self._map_frame)
        self._alone = None
        self._follow_localiser(capture)
        return self._map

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

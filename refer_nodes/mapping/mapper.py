"""Which map a view or a scan goes into, and keeping that map true to its frame."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Scan
from refer_nodes.geometry.gravity import UP, direction_name, turn_onto
from refer_nodes.geometry.transforms import heading_of, separation
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.conventions import Conventions
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.mapping.registration import Registration
from refer_nodes.mapping.scan_up import up_of_scan
from refer_nodes.notices import Notices
from refer_nodes.perception.planes import level_pose
from refer_nodes.scene import LEVEL_FRAME, Anchor, Packed, Pose2D, Scene

_SLIGHT_TILT = math.radians(25)  # of a scan, whose boxes then stay in its own coordinates


def _same_view(first: Frame, second: Frame) -> bool:
    if first.depth.shape != second.depth.shape:
        return False
    both = (first.depth > 0) & (second.depth > 0)
    return bool(both.any() and np.quantile(np.abs(first.depth[both] / second.depth[both] - 1), 0.7) < MAP.still_depth)


def _empty(frame_id: str, up: np.ndarray) -> Evidence:
    """In `frame_id`; or, as boxes stand upright, in a frame with the same origin that is turned to have z up."""
    return Evidence(frame_id) if up @ UP == 1 else Evidence(f"{frame_id}_upright", Anchor(frame_id, turn_onto(up).T))


def _up_of(evidence: Evidence) -> np.ndarray:
    """In the input's own frame."""
    return evidence.anchor.pose[:3, 2] if evidence.anchor else UP


class Mapper:
    """What has a pose goes into the lasting map. What has none is kept apart, so that missing TF loses no map."""

    def __init__(self, map_frame: str = "map", saved: Scene | None = None) -> None:
        self._map_frame, self._notices = map_frame, Notices()
        self.lasting = evidence_of(saved) if saved and (saved.objects or saved.evidence) else Evidence(map_frame)
        # One with no pose answers until frames with poses come.
        self._saved = None if self.lasting.is_empty or self.lasting.frame_id == LEVEL_FRAME else saved
        if self.lasting.is_empty:
            self.lasting = Evidence(map_frame)
        self._alone: Evidence | None = None
        self._still_since: Frame | None = None  # the first frame of the map that stands alone
        self._map_from_odom: np.ndarray | None = None
        self._register = Registration()
        self._judged_points = 0  # of the largest whole map whose up was found
        self.conventions = Conventions(_up_of(self.lasting) if self._saved else None)

    @property
    def current(self) -> Evidence:
        return self._alone or self.lasting

    def notes(self) -> Iterator[str]:
        """What is not read as the standards have it."""
        yield from self.conventions.notes()
        if (anchor := self.current.anchor) and self.current.is_reported_in_anchor:
            degrees = math.degrees(math.acos(anchor.pose[2, 2]))
            yield f"The cloud is tilted by {degrees:.0f}°; its boxes stay in its own frame."
        elif anchor:
            x, y, z = map(direction_name, anchor.pose[:3, :3].T)
            yield (
                f"In {anchor.frame_id!r}, up is {z} and not z. Boxes are given in the frame {self.current.frame_id!r},"
                f" which has the same origin, with its x, y and z along {x}, {y} and {z}."
            )

    def takes(self, capture: Capture) -> bool:
        """Not what has no pose, while there is a map to answer from. It raises for a pose in another frame."""
        if capture.map_from_sensor is None:
            return not self.lasting.tracks
        if self._saved and (saved_in := self.lasting.input_frame) != self._map_frame:
            raise InputError(
                f"the loaded map is in the frame {saved_in!r}, and poses are in {self._map_frame!r}, so nothing is"
                f" added to it. Launch with map_frame:={saved_in}, or reset the map."
            )
        return True

    def beginning(self) -> Evidence:
        """What the lasting map began with, by the conventions as they now stand."""
        return evidence_of(self._saved) if self._saved else _empty(self._map_frame, self.conventions.up)

    def begin_again(self, evidence: Evidence) -> None:
        evidence.next_id = max(evidence.next_id, self.lasting.next_id)  # others may know the old ids
        self.lasting, self._map_from_odom, self._register = evidence, None, Registration()

    def settle(self, scene: Scene) -> None:
        """The map never goes back behind this scene of it, as after an edit."""
        if self._alone is None and scene.frame_id != LEVEL_FRAME and scene.evidence:
            self._saved = scene.backed_by(partial(Packed, *scene.evidence()))
            self.conventions.settle_up()

    def place_frame(self, capture: Capture, frame: Frame, max_range: float) -> tuple[Evidence, Frame]:
        """The map for this frame, and the frame with a pose in it. With no TF, views fuse while the camera is still."""
        if frame.map_from_camera is not None:
            return self._lasting(capture), self._register(frame, max_range)
        self._notices.warn(
            f"The camera has no pose in {self._map_frame!r}: working frame by frame, with 'up' taken from the floor."
        )
        if self._alone is None or self._still_since is None or not _same_view(frame, self._still_since):
            self._alone = Evidence(LEVEL_FRAME)
            self._still_since = replace(frame, map_from_camera=level_pose(frame, max_range))
        return self._alone, replace(frame, map_from_camera=self._still_since.map_from_camera)

    @contextlib.contextmanager
    def placing_scan(self, capture: Capture, scan: Scan) -> Iterator[tuple[Evidence, Scan]]:
        """Gives the map for this scan, and the scan with z up."""
        pose = capture.map_from_sensor
        up, begins = self._up_for(scan, posed=pose is not None)
        target = self._begin_with_scan(capture, up) if begins else self._lasting(capture)
        level_from_map = turn_onto(up)
        yield target, scan if up @ UP == 1 else replace(scan, cloud=scan.cloud.moved(level_from_map))
        target.robot, target.revision = None, target.revision + 1  # the rendered views' cameras are not the robot's
        if pose is not None and not scan.whole:
            pose = level_from_map @ pose
            target.robot = Pose2D(float(pose[0, 3]), float(pose[1, 3]), heading_of(pose[:3, 0]))

    def _up_for(self, scan: Scan, posed: bool) -> tuple[np.ndarray, bool]:
        """And whether the map must begin with this scan. Only a whole map shows which way is up."""
        if not posed:
            return up_of_scan(scan.cloud, self._notices), True
        # SLAM's first cloud is a scrap, so it is judged again as it grows. Each one holds all that came before.
        of_other_views = bool(self._saved or not (self.lasting.is_empty or self._judged_points))
        if not scan.whole or of_other_views or len(scan.cloud) < 2 * self._judged_points:
            return self.conventions.up, False
        first, self._judged_points = not self._judged_points, len(scan.cloud)
        up = up_of_scan(scan.cloud, self._notices)
        if first or up @ self.conventions.up < math.cos(_SLIGHT_TILT):
            return up, True
        return self.conventions.up, False

    def _begin_with_scan(self, capture: Capture, up: np.ndarray) -> Evidence:
        posed = capture.map_from_sensor is not None
        target = _empty(self._map_frame if posed else capture.frame_id, up)
        target.is_reported_in_anchor = bool(math.cos(_SLIGHT_TILT) < up @ UP < 1)
        if posed:
            self.begin_again(target)
            self._alone, self.conventions = None, Conventions(up)
        else:
            self._notices.warn(f"The cloud has no pose in {self._map_frame!r}, so it is mapped alone.")
            self._alone, self._still_since = target, None
        return target

    def _lasting(self, capture: Capture) -> Evidence:
        if self.lasting.frame_id == LEVEL_FRAME:
            self.lasting = Evidence(self._map_frame)
        self._alone = None
        self._follow_localiser(capture)
        return self.lasting

    def _follow_localiser(self, capture: Capture) -> None:
        """When `map` to `odom` jumps, what was mapped before must jump with it, or it would be mapped again."""
        if capture.map_from_odom is None or capture.map_from_sensor is None:
            return
        before, self._map_from_odom = self._map_from_odom, capture.map_from_odom
        if before is not None:
            jump = capture.map_from_odom @ np.linalg.inv(before)
            distance, angle = separation(capture.map_from_sensor, np.linalg.inv(jump) @ capture.map_from_sensor)
            if distance > MAP.jump[0] or angle > MAP.jump[1]:
                drifted = distance < MAP.relocalisation[0] and angle < MAP.relocalisation[1]
                # Until its first jump the robot may have been lost, and have seen through all that was loaded.
                was_lost = self.lasting.corrected_at == self.lasting.loaded_at
                self.lasting.correct(jump, drifted)
                self._register = Registration()
                if self._saved and was_lost:
                    self.lasting.restore(evidence_of(self._saved))

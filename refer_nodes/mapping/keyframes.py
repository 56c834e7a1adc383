"""Passing over frames by their stamp and pose alone, before they are decoded."""

import numpy as np

from refer_nodes.frame import Capture
from refer_nodes.geometry.transforms import separation
from refer_nodes.mapping.config import MAP

_MOST_CAMERAS = 64


class KeyframeGate:
    def __init__(self) -> None:
        self._last: dict[str, Capture] = {}
        self._slots: dict[str, float] = {}

    def admits(self, capture: Capture) -> bool:
        """Whether the capture is far enough from its camera's last admitted one, in time or in pose."""
        if capture.map_from_sensor is not None and not np.isfinite(capture.map_from_sensor).all():
            return True  # to be refused with its cause, and never compared with
        last, before = self._last.get(capture.frame_id), self._slots.get(capture.frame_id)
        slot = self._slots[capture.frame_id] = capture.stamp // MAP.decoding_slot
        # Frames with no stamps at all are judged by their poses alone.
        if slot == before and capture.stamp:
            return False
        if last is not None and not self._is_new(capture, last):
            return False
        if len(self._last) > _MOST_CAMERAS:
            self._last, self._slots = {}, {}
        self._last[capture.frame_id] = capture
        return True

    @staticmethod
    def _is_new(capture: Capture, last: Capture) -> bool:
        elapsed = capture.stamp - last.stamp
        if not 0 <= elapsed < MAP.idle_interval:
            return True
        if capture.map_from_sensor is None or last.map_from_sensor is None:
            return elapsed > MAP.unposed_interval or not capture.stamp
        distance, angle = separation(capture.map_from_sensor, last.map_from_sensor)
        return distance > MAP.new_pose[0] or angle > MAP.new_pose[1]

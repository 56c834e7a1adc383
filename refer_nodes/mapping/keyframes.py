"""Passing over frames by their stamp and pose alone, before they are decoded."""

import math

import numpy as np

from refer_nodes.frame import Capture
from refer_nodes.geometry.transforms import separation

_MIN_INTERVAL = 0.3  # seconds
_UNPOSED_INTERVAL = 0.9
IDLE_INTERVAL = 3.0  # a still camera keeps looking, to notice changes
_NEW_DISTANCE = 0.25
_NEW_ANGLE = math.radians(10)
_MOST_CAMERAS = 64


class KeyframeGate:
    def __init__(self) -> None:
        self._last: dict[str, Capture] = {}

    def admits(self, capture: Capture) -> bool:
        """Whether the capture is far enough from its camera's last admitted one, in time or in pose."""
        if capture.map_from_sensor is not None and not np.isfinite(capture.map_from_sensor).all():
            return True  # to be refused with its cause, and never compared with
        last = self._last.get(capture.frame_id)
        if last is not None and not self._is_new(capture, last):
            return False
        if len(self._last) > _MOST_CAMERAS:
            self._last.clear()
        self._last[capture.frame_id] = capture
        return True

    @staticmethod
    def _is_new(capture: Capture, last: Capture) -> bool:
        elapsed = capture.stamp - last.stamp
        if not 0 <= elapsed < IDLE_INTERVAL:
            return True
        # Frames with no stamps at all are judged by their poses alone.
        if elapsed < _MIN_INTERVAL and capture.stamp:
            return False
        if capture.map_from_sensor is None or last.map_from_sensor is None:
            return elapsed > _UNPOSED_INTERVAL or not capture.stamp
        distance, angle = separation(capture.map_from_sensor, last.map_from_sensor)
        return distance > _NEW_DISTANCE or angle > _NEW_ANGLE

"""Frames in, Scene out: perception and fusion."""

import logging
from dataclasses import replace

import numpy as np

from refer_nodes.frame import Capture, Frame, Keyframe
from refer_nodes.mapping.object_map import ObjectMap
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.detector import Detector
from refer_nodes.perception.instances import perceive
from refer_nodes.perception.planes import level_pose
from refer_nodes.perception.surface import surface_of
from refer_nodes.perception.taught import TaughtClasses
from refer_nodes.scene import Scene

LEVEL_FRAME = "refer_level"  # of a map made with no pose: on the floor below the camera, x ahead

_log = logging.getLogger(__name__)


def _same_view(first: Frame, second: Frame) -> bool:
    if first.depth.shape != second.depth.shape:
        return False
    both = (first.depth > 0) & (second.depth > 0)
    return bool(both.any() and np.quantile(np.abs(first.depth[both] / second.depth[both] - 1), 0.7) < 0.02)


class Mapper:
    def __init__(self, config: PerceptionConfig | None = None, device: str = "auto", map_frame: str = "map") -> None:
        self._config = config or PerceptionConfig()
        self._detector = Detector(self._config, device)
        self._taught = TaughtClasses(self._config.classes_folder, device)
        self._map_frame = map_frame
        self.reset()

    def reset(self, saved: Scene | None = None) -> None:
        """Starts again, from a saved scene if one is given."""
        self._map = ObjectMap(saved, self._map_frame)
        self._unposed: tuple[ObjectMap, Frame] | None = None  # kept apart, so that losing TF loses no map

    def scene(self) -> Scene:
        return (self._unposed[0] if self._unposed else self._map).scene()

    def add(self, capture: Capture) -> Keyframe:
        frame = capture.decode()
        if frame.map_from_camera is None:
            target, frame = self._level(frame)
        else:
            if self._map.frame_id == LEVEL_FRAME:
                self._map = ObjectMap(frame_id=self._map_frame)
            target, self._unposed = self._map, None
        assert frame.map_from_camera is not None
        surface = surface_of(frame, frame.map_from_camera, self._config.max_range)
        detections = self._taught.revise(frame.color, self._detector(frame.color))
        view = perceive(
            surface, detections, frozenset(self._config.ignored_labels), target.structure.floor, target.structure.walls
        )
        return Keyframe(frame, target.add(view))

    def _level(self, frame: Frame) -> tuple[ObjectMap, Frame]:
        """With no pose, views can be fused only while the camera stands still."""
        if self._unposed is None:
            _log.warning(
                "The camera has no pose in %r: working frame by frame, with 'up' taken from the floor.", self._map_frame
            )
        if self._unposed is None or not _same_view(frame, self._unposed[1]):
            self._unposed = (
                ObjectMap(frame_id=LEVEL_FRAME),
                replace(frame, map_from_camera=level_pose(frame, self._config.max_range)),
            )
        target, first = self._unposed
        return target, replace(frame, map_from_camera=first.map_from_camera)

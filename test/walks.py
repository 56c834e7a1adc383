"""Mapping a staged room with a detector that knows the true 2D boxes."""

from dataclasses import replace

from refer_nodes.frame import Capture
from refer_nodes.pipeline import Pipeline

STANDS = (-1.5, -0.7, 0.0, 0.8, 1.6)


class Walk:
    def __init__(self, saved=None):
        self._detections = []
        self.pipeline = Pipeline(only=lambda frame: self._detections)
        self.pipeline.reset(saved)

    def see(self, stage, stands=STANDS, map_from_odom=None, change=lambda frame: frame, blind=False, **view):
        for x in stands:
            frame, detections = stage.view(x, **view)
            self._detections = [] if blind else detections
            pose = frame.map_from_camera if map_from_odom is None else map_from_odom @ frame.map_from_camera
            capture = Capture.of(change(replace(frame, map_from_camera=pose)))
            self.pipeline.add(replace(capture, map_from_odom=map_from_odom))
        return self.pipeline.scene().things

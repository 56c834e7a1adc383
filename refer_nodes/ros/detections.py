"""The map as `vision_msgs/Detection3DArray`, and back. TYPE is None where that package is not installed."""

import importlib
import importlib.util
from dataclasses import replace
from typing import Any

import numpy as np
from std_msgs.msg import Header

from refer_nodes import msg
from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.ros.conversions import object_from, object_message
from refer_nodes.scene import Scene

_vision: Any = importlib.util.find_spec("vision_msgs") and importlib.import_module("vision_msgs.msg")
TYPE = _vision and _vision.Detection3DArray


def detections_message(scene: Scene, header: Header) -> Any:
    detections = []
    for item in map(object_message, scene.things):
        result = _vision.ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score, result.pose.pose = item.label, item.score, item.box.center
        box = _vision.BoundingBox3D(center=item.box.center, size=item.box.size)
        detections.append(_vision.Detection3D(header=header, results=[result], bbox=box, id=item.id))
    return TYPE(header=header, detections=detections)


def scene_from_detections(message: Any, map_from_frame: np.ndarray, map_frame: str) -> Scene:
    """The message's frame must have z up. A detection with no id, or a repeated one, goes by its place in the list."""
    ids = [detection.id for detection in message.detections]
    keeps_ids = all(ids) and len(set(ids)) == len(ids)
    objects = []
    for place, detection in enumerate(message.detections):
        if detection.results:
            best = max((result.hypothesis for result in detection.results), key=lambda one: one.score)
            box = msg.Box3D(center=detection.bbox.center, size=detection.bbox.size)
            identity = detection.id if keeps_ids else str(place)
            item = object_from(msg.Object(id=identity, label=best.class_id, score=best.score, box=box))
            objects.append(replace(item, box=item.box.moved(heading_of(map_from_frame[:3, 0]), map_from_frame[:3, 3])))
    if not objects:
        raise InputError("it names no object, and the map is emptied only by the reset service")
    return Scene(tuple(objects), frame_id=map_frame)

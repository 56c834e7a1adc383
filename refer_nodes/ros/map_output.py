"""What the mapper publishes."""

from typing import Any

import numpy as np
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from refer_nodes import msg
from refer_nodes.frame import Capture, Keyframe
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.mapper import LEVEL_FRAME
from refer_nodes.ros import conversions, detections
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.markers import MarkerPublisher, box_marker, text_marker
from refer_nodes.scene import Scene
from refer_nodes.viz.style import label_color


class MapOutput:
    def __init__(self, node: ReferNode) -> None:
        self._node = node
        self._objects = node.create_publisher(msg.ObjectArray, "objects", latched())
        self._cloud = node.create_publisher(PointCloud2, "cloud", latched())
        self._keyframes = node.create_publisher(msg.Keyframe, "keyframe", latched(5))
        self._level_frame = node.create_publisher(TFMessage, "/tf_static", latched())
        self._markers = MarkerPublisher(node)
        self._detections = detections.TYPE and node.create_publisher(detections.TYPE, "detections", latched())
        self._published: Scene | None = None

    def keyframe(self, capture: Capture, keyframe: Keyframe, scene: Scene) -> None:
        header = Header(stamp=Time(nanoseconds=round(max(capture.stamp, 0) * 1e9)).to_msg(), frame_id=capture.frame_id)
        if scene.frame_id == LEVEL_FRAME and keyframe.frame.map_from_camera is not None:
            camera_from_level = keyframe.frame.sensor_from_camera @ np.linalg.inv(keyframe.frame.map_from_camera)
            link = conversions.transform_message(header, LEVEL_FRAME, camera_from_level)
            self._level_frame.publish(TFMessage(transforms=[link]))
        self.scene(scene, header.stamp)
        self._keyframes.publish(conversions.keyframe_message(keyframe, header))

    def scene(self, scene: Scene, stamp: Any = None) -> None:
        if scene is self._published:
            return
        self._published = scene
        header = self._node.header(scene.frame_id) if stamp is None else Header(stamp=stamp, frame_id=scene.frame_id)
        self._objects.publish(conversions.scene_message(scene, header))
        # Unstamped, so that RViz can draw it long after TF's history has passed.
        self._cloud.publish(conversions.cloud_message(scene.cloud or Cloud.joined([]), Header(frame_id=scene.frame_id)))
        boxes = [(item.id, box_marker("boxes", item, label_color(item), 0.012)) for item in scene.things]
        labels = [
            (item.id, text_marker("labels", item, f"{item.label} {item.id}", label_color(item), 0.06, 0.08))
            for item in scene.things
        ]
        self._markers.show(boxes + labels, scene.frame_id)
        if self._detections:
            self._detections.publish(detections.detections_message(scene, header))

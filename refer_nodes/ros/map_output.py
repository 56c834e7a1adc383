"""What the mapper publishes."""

from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from refer_nodes import msg
from refer_nodes.frame import Capture, Keyframe
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.ros import conversions, detections
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.map_view import MapView
from refer_nodes.ros.tf import StaticLinks
from refer_nodes.scene import LEVEL_FRAME, Scene


class MapOutput:
    def __init__(self, node: ReferNode, links: StaticLinks, map_frame: str) -> None:
        self._node, self._links, self.view = node, links, MapView(node, links, map_frame)
        self._objects = node.create_publisher(msg.ObjectArray, "objects", latched())
        self._surfaces = node.create_publisher(PointCloud2, "surfaces", latched())
        self._keyframes = node.create_publisher(msg.Keyframe, "keyframe", latched(5))
        self._detections = detections.TYPE and node.create_publisher(detections.TYPE, "detections", latched())
        self._published: Scene | None = None

    def keyframe(self, capture: Capture, keyframe: Keyframe, scene: Scene) -> None:
        header = Header(stamp=conversions.stamp_message(capture.stamp), frame_id=capture.frame_id)
        if scene.frame_id == LEVEL_FRAME and keyframe.frame.map_from_camera is not None:
            camera_from_level = keyframe.frame.sensor_from_camera @ np.linalg.inv(keyframe.frame.map_from_camera)
            self._links.set(conversions.transform_message(header, LEVEL_FRAME, camera_from_level))
        self.scene(scene, header.stamp)
        self._keyframes.publish(conversions.keyframe_message(keyframe, header))

    def scene(self, scene: Scene, stamp: Any = None) -> None:
        if scene is self._published:
            return
        self._published = scene
        if anchor := scene.anchor:
            self._links.set(
                conversions.transform_message(Header(frame_id=anchor.frame_id), scene.frame_id, anchor.pose)
            )
        header = self._node.header(scene.frame_id) if stamp is None else Header(stamp=stamp, frame_id=scene.frame_id)
        self._surfaces.publish(conversions.cloud_message(scene.cloud or Cloud.joined([]), header))
        self._objects.publish(conversions.scene_message(scene, header))
        self.view.show(scene)
        if self._detections:
            self._detections.publish(detections.detections_message(scene, header))

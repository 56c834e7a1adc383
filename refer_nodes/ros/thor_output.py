"""What the bridge publishes: a robot's topics and, apart from them, the simulator's truth."""

from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from refer_nodes import msg
from refer_nodes.frame import OPTICAL_FRAME, Frame
from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.camera import BODY_FROM_OPTICAL
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.markers import MarkerPublisher, box_marker
from refer_nodes.ros.names import own_tf
from refer_nodes.scene import Scene
from refer_nodes.thor.conventions import true_scene
from refer_nodes.thor.simulator import Event
from refer_nodes.viz.style import WHITE


def _organised(frame: Frame, header: Header) -> PointCloud2:
    points = frame.camera.rays() * np.where(frame.depth > 0, frame.depth, np.nan)[..., None]
    cloud = conversions.cloud_message(Cloud(points.reshape(-1, 3), frame.color.reshape(-1, 3)), header)
    cloud.height, cloud.width = frame.depth.shape
    cloud.row_step, cloud.is_dense = cloud.point_step * cloud.width, False
    return cloud


def _info(frame: Frame, header: Header) -> CameraInfo:
    camera = frame.camera
    return CameraInfo(
        header=header,
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(camera.matrix, ((0, 0), (0, 1))).ravel(),
    )


class ThorOutput:
    def __init__(self, node: ReferNode) -> None:
        robot, publisher = node.robot, node.create_publisher
        makers: dict[tuple[type, str], Callable[[Frame, Header], Any]] = {
            (CameraInfo, "color/camera_info"): _info,
            (CameraInfo, "depth/camera_info"): _info,
            (Image, "color/image_raw"): lambda frame, header: conversions.image_message(frame.color, header),
            (Image, "depth/image_raw"): lambda frame, header: conversions.image_message(frame.depth, header),
            (PointCloud2, "depth/points"): _organised,
        }
        self._camera = {publisher(kind, f"{robot}/camera/{name}", 5): make for (kind, name), make in makers.items()}
        self._clock, self._tf = publisher(Clock, "/clock", 10), publisher(TFMessage, own_tf("", robot), 100)
        self._odometry = publisher(Odometry, f"{robot}/odom", 10)
        self._labels = publisher(Image, "thor/instance_labels", 5)
        self._objects = publisher(msg.ObjectArray, "thor/true_objects", latched())
        self._reachable = publisher(PointCloud2, "thor/reachable", latched())
        self._markers, self._truth = MarkerPublisher(node, "thor/true_markers", ("truth",), inherited=300), Scene()
        mount = conversions.transform_message(Header(frame_id="camera_link"), OPTICAL_FRAME, BODY_FROM_OPTICAL)
        self._static = publisher(TFMessage, own_tf("", robot) + "_static", latched())
        self._static.publish(TFMessage(transforms=[mount]))

    def scene(self, event: Event, reachable: np.ndarray, stamp: Any) -> None:
        self._truth, header = true_scene(event.metadata), Header(stamp=stamp, frame_id="map")
        self._objects.publish(conversions.scene_message(self._truth, header))
        self._reachable.publish(conversions.cloud_message(Cloud(np.pad(reachable, ((0, 0), (0, 1)))), header))
        self._markers.show({"truth": [box_marker(one.box, WHITE, 0.006) for one in self._truth.things]}, "map")

    def frame(self, event: Event, stamp: Any, velocity: tuple[float, ...]) -> None:
        """`velocity` is ahead, to the left and about z."""
        frame, robot, odom_from_base = event.frame(), event.robot, np.eye(4)
        odom_from_base[:3, :3], odom_from_base[:2, 3] = yaw_rotation(robot.yaw), (robot.x, robot.y)
        assert frame.map_from_camera is not None
        links = {
            ("map", "odom"): np.eye(4),  # the simulator's odometry does not drift
            ("odom", "base_link"): odom_from_base,
            ("base_link", "camera_link"): np.linalg.inv(odom_from_base) @ frame.map_from_camera @ BODY_FROM_OPTICAL.T,
        }
        self._clock.publish(Clock(clock=stamp))
        transforms = [
            conversions.transform_message(Header(stamp=stamp, frame_id=parent), child, transform)
            for (parent, child), transform in links.items()
        ]
        self._tf.publish(TFMessage(transforms=transforms))
        odometry = Odometry(header=Header(stamp=stamp, frame_id="odom"), child_frame_id="base_link")
        odometry.pose.pose, twist = conversions.pose((robot.x, robot.y, 0), robot.yaw), odometry.twist.twist
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)
        self._odometry.publish(odometry)
        header = Header(stamp=stamp, frame_id=OPTICAL_FRAME)
        for output, make in self._camera.items():
            if output.get_subscription_count():
                output.publish(make(frame, header))
        if self._labels.get_subscription_count():
            self._labels.publish(conversions.image_message(event.labels(self._truth), header))

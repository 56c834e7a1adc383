"""The simulated robot, as a client of the running graph sees and drives it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from refer_nodes import msg, srv
from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame
from refer_nodes.ros import conversions
from refer_nodes.ros.base import latched
from refer_nodes.ros.camera import SENSOR_TYPES
from refer_nodes.ros.client import Client
from refer_nodes.scene import Pose2D, Scene
from refer_nodes.sources.assembly import seconds
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.rig import CameraRig
from refer_nodes.sources.topics import CAMERA_INFO, IMAGE, CameraTopics
from refer_nodes.thor.simulator import Refused

PATIENCE = 2400.0  # seconds; a first start downloads Unity and the models


class Agent:
    def __init__(self, client: Client, check: Callable[[], None]) -> None:
        """`check` raises if waiting is pointless."""
        self.client, self._check, node = client, check, client.node
        robot = node.get_namespace().rpartition("/")[0]
        self.latest: dict[str, Any] = {}
        kept = {"thor/true_objects": msg.ObjectArray, "thor/reachable": PointCloud2, "objects": msg.ObjectArray}
        for topic, kind in (kept | {"surfaces": PointCloud2}).items():
            node.create_subscription(
                kind, topic, lambda message, at=topic: self.latest.update({at: message}), latched()
            )
        self._odometry, self._navigation = (
            client.collect(Odometry, f"{robot}/odom", 100),
            client.collect(String, "thor/navigation", 10),
        )
        self._labels = client.collect(Image, "thor/instance_labels", 10)
        self._goal = node.create_publisher(PoseStamped, f"{robot}/goal_pose", 1)

        self._rig, self._captures = CameraRig("map", Decoder()), list[Capture]()
        topics = CameraTopics(
            *(f"{robot}/camera/{name}" for name in ("color/image_raw", "depth/image_raw", "color/camera_info"))
        )
        for topic, handle in self._rig.handlers([topics]).items():
            node.create_subscription(SENSOR_TYPES[CAMERA_INFO if "info" in topic else IMAGE], topic, handle, 10)
        node.create_subscription(TFMessage, f"{robot}/tf", lambda links: self._rig.add_transforms(links, False), 100)
        node.create_subscription(
            TFMessage, f"{robot}/tf_static", lambda links: self._rig.add_transforms(links, True), latched(10)
        )
        self.wait(lambda: self._captures and self._captures[-1].map_from_sensor is not None and self._labels, "a frame")

    def wait(self, done: Callable[[], Any], what: str, timeout: float = PATIENCE) -> None:
        def checked() -> Any:
            self._check()
            self._captures = [*self._captures, *self._rig.ready()][-10:]
            del self._labels[:-10]
            return done()

        if not self.client.wait(checked, timeout):
            raise InputError(f"waited {timeout:g} s for {what}")

    def call(self, kind: Any, service: str, **request: Any) -> Any:
        return self.client.call(kind, service, PATIENCE, self._check, **request)

    @property
    def pose(self) -> Pose2D:
        return conversions.planar_pose(self._odometry[-1].pose.pose)

    def act(self, action: str, **request: Any) -> float:
        """The stamp of the frame that shows the result. Raises `Refused` if the simulator would not do it."""
        response = self.call(srv.ThorAction, "thor/action", action=action, **request)
        if not response.success:
            raise Refused(response.message)
        self.wait(lambda: seconds(self._odometry[-1].header.stamp) >= seconds(response.stamp), "odometry", 60)
        return seconds(response.stamp)

    def view(self, stamp: float) -> tuple[Frame, np.ndarray]:
        """A frame from that stamp on, with its instance labels."""
        self.wait(lambda: min(self._captures[-1].stamp, seconds(self._labels[-1].header.stamp)) >= stamp, "a frame", 60)
        frame, labels = self._captures[-1].decode(), self._labels[-1]
        assert isinstance(frame, Frame)
        return frame, np.frombuffer(labels.data, np.uint16).reshape(labels.height, labels.width)

    def enter(self, scene: str) -> tuple[Scene, np.ndarray]:
        """The true objects, and the (N, 2) reachable positions."""
        before, topics = seconds(self._odometry[-1].header.stamp), ("thor/true_objects", "thor/reachable")
        self.act("scene", scene=scene)
        self.wait(lambda: all(self.stamp_of(topic) > before for topic in topics), "the scene's truth", 60)
        reachable = conversions.cloud_from(self.latest["thor/reachable"])
        if reachable is None:
            raise InputError(f"{scene} has no reachable positions")
        return conversions.scene_from(self.latest["thor/true_objects"]), reachable.points[:, :2].astype(float)

    def stamp_of(self, topic: str) -> float:
        return seconds(self.latest[topic].header.stamp) if topic in self.latest else -math.inf

    def drive(self, goal: Pose2D) -> float:
        """Metres travelled."""
        self.wait(self._goal.get_subscription_count, "the bridge", 60)
        self._navigation.clear()
        del self._odometry[:-1]
        self._goal.publish(
            PoseStamped(header=Header(frame_id="map"), pose=conversions.pose((goal.x, goal.y, 0), goal.yaw))
        )
        self.wait(lambda: any(status.data != "moving" for status in self._navigation), "the agent to arrive", 600)
        self.act("rotate")  # by nothing: its answer comes after the last odometry of the way
        way = np.array([(one.pose.pose.position.x, one.pose.pose.position.y) for one in self._odometry])
        return float(np.linalg.norm(np.diff(way, axis=0), axis=1).sum())

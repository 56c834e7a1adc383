"""The mapper's ears: finds the cameras' topics, subscribes as their publishers ask, and hands on Captures."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from tf2_msgs.msg import TFMessage

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.notices import Notices
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.tf import TfListener, find_tf
from refer_nodes.sources import topics as names
from refer_nodes.sources.decoding import ros_decoder
from refer_nodes.sources.rig import CameraRig, Handler

SENSOR_TYPES = {
    names.IMAGE: Image,
    names.COMPRESSED_IMAGE: CompressedImage,
    names.CAMERA_INFO: CameraInfo,
    names.POINT_CLOUD: PointCloud2,
}
_SEARCH_PERIOD = 0.25  # seconds
_FLOWING = 1.0  # since the last frame
_PATIENCE = 3.0


def sensor_topics(node: Node) -> dict[str, str]:
    """The type of each camera topic that has a publisher."""
    return {
        topic: types[0]
        for topic, types in node.get_topic_names_and_types()
        if types[0] in SENSOR_TYPES and node.count_publishers(topic)
    }


def matching_qos(node: Node, topic: str) -> QoSProfile:
    """Large images are mostly lost over best effort, so it is reliable whenever the publishers are."""
    offers = [publisher.qos_profile for publisher in node.get_publishers_info_by_topic(topic)]
    if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
        return QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
    kept = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return latched(5) if kept else QoSProfile(depth=5)


@dataclass(frozen=True)
class CameraSettings:
    topics: names.CameraTopics
    map_frame: str
    tf_topic: str  # empty to find it
    depth_scale: float | None


class CameraInput:
    def __init__(
        self,
        node: ReferNode,
        settings: CameraSettings,
        tf_topic: str,
        on_capture: Callable[[Capture], None],
        on_own_tf: Callable[[], None],
    ) -> None:
        """It starts on `tf_topic`. If that is /tf and the robot's own appears, it moves there and calls `on_own_tf`."""
        self._node, self._settings, self._on_capture, self._on_own_tf = node, settings, on_capture, on_own_tf
        self._decoder = ros_decoder(settings.depth_scale)
        self._subscriptions: dict[str, Any] = {}
        self._heard: set[str] = set()
        self._not_found: str | None = None
        self._unposed: str | None = None
        self._last_frame = time.monotonic() - _FLOWING
        self._last_flush = time.monotonic()
        self._problem: str | None = None
        self._skipped_logged, self._searched, self._notices = 0, 0.0, Notices()
        self._start_on(tf_topic)
        node.create_timer(_SEARCH_PERIOD, self._look_round, clock=node.steady_clock)
        node.diagnostics.checks.append(lambda: self._problem)

    def _start_on(self, tf_topic: str) -> None:
        """With nothing kept of another topic's transforms, nor any frame that waited for them."""
        self.rig = CameraRig(self._settings.map_frame, self._decoder)
        self._use([])
        self._tf = TfListener(self._node, tf_topic, self._receive_links)
        self._node.get_logger().info(f"TF comes from {tf_topic} and {tf_topic}_static")

    def _use(self, cameras: list[names.CameraTopics]) -> None:
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)
        self._cameras, self._handlers, self._subscriptions = cameras, self.rig.handlers(cameras), {}

    def _look_round(self) -> None:
        node = self._node
        # Never back to /tf: the robot's own is silent while its drivers restart.
        if self._tf.topic == "/tf" and (own := find_tf(node, node.robot, self._settings.tf_topic)) != "/tf":
            self._tf.close()
            self._start_on(own)
            self._on_own_tf()
        self._search()
        self._problem = self._what_is_wrong()
        if (skipped := self.rig.skipped) and len(skipped) != self._skipped_logged:
            node.diagnostics.values["frames skipped"] = summary = f"{len(skipped)}, mostly as {skipped.commonest}"
            if node.diagnostics.warn("skipped", f"Frames skipped so far: {summary}"):
                self._skipped_logged = len(skipped)

    def _what_is_wrong(self) -> str | None:
        if time.monotonic() - self._last_frame < _PATIENCE + _FLOWING:
            return self._unposed
        quiet = [topic for topic in self._subscriptions if topic not in self._heard]
        silence = f"nothing has arrived on {', '.join(quiet)}" if quiet else None
        return f"No frames: {self._not_found or silence or self.rig.stalled or 'the camera has stopped'}"

    def _receive_links(self, topic: str, message: TFMessage, static: bool) -> None:
        self._receive(topic, partial(self.rig.add_transforms, static=static), message)

    def _receive(self, topic: str, add: Handler, message: Any) -> None:
        self._heard.add(topic)
        with self._node.dropping_bad(f"a message on {topic}"):
            add(message)
            self._hand_on(flush=False)

    def _hand_on(self, flush: bool) -> None:
        for capture in self.rig.ready(flush):
            self._last_frame = self._last_flush = time.monotonic()
            self._node.diagnostics.counts["frames"] += 1
            posed = capture.map_from_sensor is not None
            missing = f"No TF from {capture.frame_id!r} to {self._settings.map_frame!r} on {self._tf.topic}"
            self._unposed = None if posed else f"{missing}: each view stands alone"
            self._on_capture(capture)

    def _search(self) -> None:
        """The choice must not depend on which driver started first, and one may come back with other settings."""
        now = time.monotonic()
        if not self.rig.waiting:
            self._last_flush = now
        elif now - self._last_flush > _PATIENCE:  # no later stamp has come to end the wait for TF
            with self._node.dropping_bad("a frame"):
                self._hand_on(flush=True)
        flowing = bool(self._cameras) and now - self._last_frame < _FLOWING
        if flowing and self._subscriptions.keys() == self._handlers.keys() and now - self._searched < _PATIENCE:
            return
        self._searched = now
        wanted = set(",".join(vars(self._settings.topics).values()).split(","))
        available = {
            topic: kind
            for topic, kind in sensor_topics(self._node).items()
            if topic.startswith(self._node.robot + "/") or topic in wanted
        }
        try:
            cameras, self._not_found = names.find_cameras(available, self._settings.topics), None
        except InputError as error:
            self._not_found, cameras = str(error), self._cameras if flowing else []
            if flowing and isinstance(error, names.SeveralChoices):
                self._notices.warn(f"Going on with {cameras[0].leading_topic}, which came first. To choose, {error}")
        if cameras:
            self._subscribe(cameras, available)

    def _subscribe(self, cameras: list[names.CameraTopics], available: dict[str, str]) -> None:
        node = self._node
        if cameras != self._cameras:
            self._use(cameras)
            node.get_logger().info("Reading " + ", ".join(sorted(self._handlers.keys() & available.keys())))
        for topic in self._handlers.keys() & available.keys():
            qos, old = matching_qos(node, topic), self._subscriptions.get(topic)
            if old is None or old.qos_profile != qos:
                if old is not None:
                    node.destroy_subscription(old)
                receive = partial(self._receive, topic, self._handlers[topic])
                self._subscriptions[topic] = node.create_subscription(
                    SENSOR_TYPES[available[topic]], topic, receive, qos
                )

"""The mapper's ears: finds the cameras' topics, subscribes as their publishers ask, and hands on Captures."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from tf2_msgs.msg import TFMessage

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.ros.base import ReferNode, latched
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
_TF_DEPTH = 200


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


class CameraInput:
    def __init__(
        self, node: ReferNode, named: names.CameraTopics, map_frame: str, on_capture: Callable[[Capture], None]
    ) -> None:
        self._node, self._named, self._map_frame, self._on_capture = node, named, map_frame, on_capture
        self._robot = node.get_namespace().rpartition("/")[0]
        self.rig = CameraRig(map_frame, ros_decoder())
        self._cameras: list[names.CameraTopics] = []
        self._handlers: dict[str, Handler] = {}
        self._subscriptions: dict[str, Any] = {}
        self._heard: set[str] = set()
        self._not_found: str | None = None
        self._unposed: str | None = None
        self._last_frame = time.monotonic() - _FLOWING
        self._last_flush = time.monotonic()
        self._links: dict[str, Any] = {}
        for topic, qos in (("/tf", QoSProfile(depth=_TF_DEPTH)), ("/tf_static", latched(100))):
            self._links[topic] = node.create_subscription(TFMessage, topic, partial(self._receive_links, topic), qos)
        node.create_timer(_SEARCH_PERIOD, self._search, clock=node.steady_clock)
        node.diagnostics.checks.append(self.problem)

    def problem(self) -> str | None:
        if time.monotonic() - self._last_frame < _PATIENCE + _FLOWING:
            return self._unposed
        quiet = [topic for topic in self._subscriptions if topic not in self._heard]
        silence = f"nothing has arrived on {', '.join(quiet)}" if quiet else None
        return f"No frames: {self._not_found or silence or self.rig.stalled or 'the camera has stopped'}"

    def _receive_links(self, topic: str, message: TFMessage) -> None:
        """All that waits, too. An executor takes one message a turn, so on a busy machine TF would fall behind."""
        handle, waiting = self._links[topic].handle, [message]
        with handle:
            while len(waiting) < _TF_DEPTH and (taken := handle.take_message(TFMessage, False)):
                waiting.append(taken[0])
        for links in waiting:
            self._receive(topic, partial(self.rig.add_transforms, static=topic == "/tf_static"), links)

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
            self._unposed = (
                None if posed else f"No TF from {capture.frame_id!r} to {self._map_frame!r}: each view stands alone"
            )
            self._on_capture(capture)

    def _search(self) -> None:
        """Runs until frames flow, and again whenever they stop: a driver may come back with other settings."""
        now = time.monotonic()
        if not self.rig.waiting:
            self._last_flush = now
        elif now - self._last_flush > _PATIENCE:  # no later stamp has come to end the wait for TF
            with self._node.dropping_bad("a frame"):
                self._hand_on(flush=True)
        flowing = now - self._last_frame < _FLOWING
        if flowing and self._subscriptions.keys() == self._handlers.keys():
            return
        wanted = set(",".join(vars(self._named).values()).split(","))
        available = {
            topic: kind
            for topic, kind in sensor_topics(self._node).items()
            if topic.startswith(self._robot + "/") or topic in wanted
        }
        try:
            # While frames flow, another camera that appears must not unseat this one.
            cameras = self._cameras if flowing else names.find_cameras(available, self._named)
        except InputError as error:
            self._not_found = str(error)
        else:
            self._not_found = None
            self._subscribe(cameras, available)

    def _subscribe(self, cameras: list[names.CameraTopics], available: dict[str, str]) -> None:
        node = self._node
        if cameras != self._cameras:
            for subscription in self._subscriptions.values():
                node.destroy_subscription(subscription)
            self._cameras, self._handlers, self._subscriptions = cameras, self.rig.handlers(cameras), {}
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

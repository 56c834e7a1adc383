"""The mapper's ears: finds the camera's topics, subscribes as their publishers ask, and hands on Captures."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.sources import topics as names
from refer_nodes.sources.assembly import FrameAssembler
from refer_nodes.sources.decoding import ros_decoder
from tf2_msgs.msg import TFMessage

SENSOR_TYPES = {
    names.IMAGE: Image,
    names.COMPRESSED_IMAGE: CompressedImage,
    names.CAMERA_INFO: CameraInfo,
    names.POINT_CLOUD: PointCloud2,
}
_SEARCH_PERIOD = 0.25
_PATIENCE = 16  # searches without a frame before the log says why


class CameraInput:
    def __init__(self, node: ReferNode, map_frame: str, on_capture: Callable[[Capture], None]) -> None:
        self._node, self._on_capture = node, on_capture
        robot = node.get_namespace().rpartition("/")[0]
        self._named = names.named_topics(lambda name, description: node.parameter(name, "", description), robot)
        self._robot, self._assembler = robot, FrameAssembler(map_frame, ros_decoder())
        self._found: names.CameraTopics | None = None
        self._subscriptions: dict[str, tuple[Any, tuple[Any, ...]]] = {}
        self._heard: set[str] = set()
        self._silent_searches = 0
        for topic, qos in (("/tf", QoSProfile(depth=200)), ("/tf_static", latched(100))):
            add = partial(self._assembler.add_transforms, static=topic == "/tf_static")
            node.create_subscription(TFMessage, topic, partial(self._receive, topic, add), qos)
        node.create_timer(_SEARCH_PERIOD, self._search, clock=node.steady_clock)

    def _receive(self, topic: str, add: Callable[[Any], None], message: Any) -> None:
        self._heard.add(topic)
        with self._node.dropping_bad(f"a message on {topic}"):
            add(message)
        for capture in self._assembler.ready():
            self._silent_searches = 0
            self._on_capture(capture)

    def _published(self) -> dict[str, str]:
        node = self._node
        topics = {
            topic: types[0]
            for topic, types in node.get_topic_names_and_types()
            if types[0] in SENSOR_TYPES and node.count_publishers(topic)
        }
        return {
            topic: kind
            for topic, kind in topics.items()
            if topic.startswith(self._robot + "/") or topic in vars(self._named).values()
        }

    def _search(self) -> None:
        """Runs until frames flow, and again whenever they stop: a driver may come back with other settings."""
        self._silent_searches += 1
        if self._found and self._silent_searches < 4 and self._found.depth_info_topic in self._subscriptions:
            return
        available, problem = self._published(), None
        try:
            # While frames flow, another camera that appears must not unseat this one.
            found = (
                self._found if self._found and self._silent_searches < 4 else names.find_topics(available, self._named)
            )
        except InputError as error:
            problem = str(error)
        else:
            self._subscribe(found, available)
        if self._silent_searches == _PATIENCE or self._silent_searches % (8 * _PATIENCE) == 0:
            quiet = [topic for topic in self._subscriptions if topic not in self._heard]
            problem = problem or (f"nothing has arrived on {', '.join(quiet)}" if quiet else self._assembler.stalled)
            if problem or self._silent_searches == _PATIENCE:
                self._node.get_logger().warning(f"No frames: {problem or 'the camera has stopped'}")

    def _subscribe(self, found: names.CameraTopics, available: dict[str, str]) -> None:
        node, assembler = self._node, self._assembler
        if found != self._found:
            for subscription, _ in self._subscriptions.values():
                node.destroy_subscription(subscription)
            self._found, self._subscriptions = found, {}
            node.get_logger().info("Reading " + ", ".join(topic for topic in vars(found).values() if topic))
        for topic, add in assembler.handlers(found).items():
            if SENSOR_TYPES.get(available.get(topic, "")) is None:
                continue
            offers = [publisher.qos_profile for publisher in node.get_publishers_info_by_topic(topic)]
            # Large images are mostly lost over best effort, so be reliable whenever the publishers are.
            reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
            kept = reliable and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
            if topic in self._subscriptions:
                if self._subscriptions[topic][1] == (reliable, kept):
                    continue
                node.destroy_subscription(self._subscriptions[topic][0])
            qos = (
                latched(5)
                if kept
                else QoSProfile(
                    depth=5, reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                )
            )
            self._subscriptions[topic] = (
                node.create_subscription(
                    SENSOR_TYPES[available[topic]], topic, partial(self._receive, topic, add), qos
                ),
                (reliable, kept),
            )

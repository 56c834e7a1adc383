"""Which TF topics are the robot's, reading them, and adding our own static links."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

from refer_nodes.ros.base import latched, waiting_messages
from refer_nodes.ros.names import own_tf

_DEPTH = 200


def has_tf(node: Node, topic: str) -> bool:
    """A mapper's links for RViz do not count, nor do those of a node whose name is still on its way."""
    static = node.get_publishers_info_by_topic(f"{topic}_static")
    return bool(node.count_publishers(topic)) or any(
        one.node_name not in ("mapper", "_NODE_NAME_UNKNOWN_") for one in static
    )


def find_tf(node: Node, robot: str, named: str = "") -> str:
    """The topic that is named; else the robot's own, if that exists; else /tf."""
    own = own_tf(named, robot)
    return own if named or not robot or has_tf(node, own) else "/tf"


class TfListener:
    def __init__(self, node: Node, topic: str, receive: Callable[[str, TFMessage, bool], None]) -> None:
        """`receive` takes a topic, its message, and whether that is static."""
        self.topic, self._node, self._receive = topic, node, receive
        self._subscriptions: dict[str, Any] = {
            name: node.create_subscription(TFMessage, name, partial(self._take, name), qos)
            for name, qos in ((topic, QoSProfile(depth=_DEPTH)), (f"{topic}_static", latched(100)))
        }

    def close(self) -> None:
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)

    def _take(self, name: str, first: TFMessage) -> None:
        for message in (first, *waiting_messages(self._subscriptions[name], _DEPTH)):
            self._receive(name, message, name != self.topic)


class StaticLinks:
    """Each link's child must be a frame of ours: a second parent would break the robot's tree."""

    def __init__(self, node: Node, topics: set[str]) -> None:
        self._node, self._lock = node, threading.Lock()
        self._links: dict[str, TransformStamped] = {}
        self._publishers = {topic: node.create_publisher(TFMessage, f"{topic}_static", latched()) for topic in topics}

    def set(self, link: TransformStamped) -> None:
        if not link.header.frame_id:  # of a sensor that names no frame
            return
        with self._lock:
            old, self._links[link.child_frame_id] = self._links.get(link.child_frame_id), link
            if old is None or (old.header.frame_id, old.transform) != (link.header.frame_id, link.transform):
                for publisher in self._publishers.values():  # all at once, as only the last message is kept
                    publisher.publish(TFMessage(transforms=list(self._links.values())))

    def keep_to(self, topic: str) -> None:
        with self._lock:
            for other in self._publishers.keys() - {topic}:
                self._node.destroy_publisher(self._publishers.pop(other))

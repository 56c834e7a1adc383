"""The heartbeat by which Nav2's lifecycle manager knows that an active node lives."""

import uuid
from collections.abc import Iterator

from bond.msg import Status
from rclpy.node import Node
from std_msgs.msg import Header

from refer_nodes.ros.threads import Guard, Pulse

_PERIOD, _TIMEOUT = 0.1, 4.0  # seconds, as Nav2's own servers have them


def _bonds(full_name: str) -> Iterator[tuple[str, set[str]]]:
    """A manager listens on `bond` in its own namespace, for the node's name as its `node_names` spell it."""
    parts = full_name.split("/")
    for depth in range(1, len(parts)):
        yield "/".join([*parts[:depth], "bond"]), {"/".join(parts[depth:]), full_name}


class Heartbeat:
    """It only speaks. Nav2's servers do nothing when their manager dies, and their beats would cost much to read."""

    def __init__(self, node: Node, guard: Guard) -> None:
        self._node, self._instance = node, str(uuid.uuid4())
        self._outputs = [
            (node.create_publisher(Status, topic, 5), names) for topic, names in _bonds(node.get_fully_qualified_name())
        ]
        self._pulse = Pulse(_PERIOD, lambda: self._send(active=True), guard)

    def stop(self) -> None:
        self._pulse.stop()
        if self._node.context.ok():
            self._send(active=False)

    def _send(self, active: bool) -> None:
        status = Status(instance_id=self._instance, active=active, heartbeat_period=_PERIOD, heartbeat_timeout=_TIMEOUT)
        status.header = Header(stamp=self._node.get_clock().now().to_msg())
        for publisher, names in self._outputs:
            for name in names if publisher.get_subscription_count() else ():
                status.id = name
                publisher.publish(status)

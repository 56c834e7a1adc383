"""RViz markers."""

import textwrap
from collections.abc import Iterable

from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from refer_nodes.geometry.boxes import BOX_EDGES
from refer_nodes.ros.base import latched
from refer_nodes.ros.conversions import point, pose, rgba
from refer_nodes.scene import SceneObject
from refer_nodes.viz.style import Rgb


def box_marker(namespace: str, item: SceneObject, color: Rgb, width: float) -> Marker:
    corners = item.box.corners()
    marker = Marker(
        ns=namespace,
        type=Marker.LINE_LIST,
        color=rgba(color),
        points=[point(corners[end]) for edge in BOX_EDGES for end in edge],
    )
    marker.scale.x = width
    return marker


def text_marker(namespace: str, item: SceneObject, text: str, color: Rgb, lift: float, height: float) -> Marker:
    above = pose((*item.box.center[:2], item.box.top + lift), 0.0)
    marker = Marker(
        ns=namespace, type=Marker.TEXT_VIEW_FACING, color=rgba(color), pose=above, text=textwrap.fill(text, 32)
    )
    marker.scale.z = height
    return marker


class MarkerPublisher:
    """Keeps each marker's number, so that RViz moves it rather than blinks it, and deletes it with its object."""

    def __init__(self, node: Node, topic: str = "markers") -> None:
        self._publisher = node.create_publisher(MarkerArray, topic, latched())
        self._numbers: dict[tuple[str, object], int] = {}
        self._next = 0

    def show(self, markers: Iterable[tuple[object, Marker]], frame_id: str) -> None:
        """`markers` pairs each with what it stands for. They replace all that this node showed before."""
        header = Header(frame_id=frame_id)  # no stamp: RViz then uses the latest transform
        before, self._numbers, shown = self._numbers, {}, []
        for key, marker in markers:
            number = before.pop((marker.ns, key), self._next)
            self._next = max(self._next, number + 1)
            self._numbers[marker.ns, key] = marker.id = number
            marker.header = header
            shown.append(marker)
        gone = [
            Marker(header=header, ns=namespace, id=number, action=Marker.DELETE)
            for (namespace, _), number in before.items()
        ]
        self._publisher.publish(MarkerArray(markers=gone + shown))

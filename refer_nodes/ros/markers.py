"""RViz markers, and publishing them so that none is left behind."""

import itertools
import textwrap
import threading
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from refer_nodes.geometry.boxes import BOX_EDGES, Box
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.conversions import point, pose, rgba
from refer_nodes.viz.style import Rgb

_SPACE = 0.6  # of the letters' height; unless told, rviz2 spaces words as for letters of 1 m
_SWEEP_TIME = 10.0  # seconds in which every RViz has found a new publisher


def line_marker(ends: np.ndarray, color: Rgb, width: float) -> Marker:
    """`ends` is (2 N, 3)."""
    origin = np.round(ends[0], -3)  # RViz holds the points in 32 bits, and only the pose in 64
    marker = Marker(
        type=Marker.LINE_LIST, color=rgba(color), pose=pose(origin, 0.0), points=list(map(point, ends - origin))
    )
    marker.scale.x = width
    return marker


def box_marker(box: Box, color: Rgb, width: float) -> Marker:
    return line_marker(box.corners()[np.ravel(BOX_EDGES)], color, width)


def solid_marker(box: Box, color: Rgb, alpha: float) -> Marker:
    marker = Marker(type=Marker.CUBE, color=rgba(color, alpha), pose=pose(box.center, box.yaw))
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, box.size)
    return marker


def arrow_marker(place: Iterable[float], yaw: float, color: Rgb) -> Marker:
    marker = Marker(type=Marker.ARROW, color=rgba(color), pose=pose(place, yaw))
    marker.scale.x, marker.scale.y, marker.scale.z = 0.45, 0.09, 0.09
    return marker


def text_marker(place: Iterable[float], text: str, color: Rgb, height: float, columns: int = 32) -> Marker:
    """`text` is wrapped, and a long paragraph is cut short."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()  # RViz draws bytes, not letters
    paragraphs = ("".join(filter(str.isprintable, line.expandtabs(1))) for line in plain.splitlines()[-3:])
    lines = "\n".join(textwrap.fill(one, columns, max_lines=4, placeholder=" ...") for one in paragraphs).strip() or "?"
    marker = Marker(type=Marker.TEXT_VIEW_FACING, color=rgba(color), pose=pose(place, 0.0), text=lines)
    marker.scale.x, marker.scale.z = _SPACE * height, height
    return marker


@lru_cache(4096)
def _deletion(namespace: str, number: int, frame_id: str) -> Marker:
    return Marker(header=Header(frame_id=frame_id), ns=namespace, id=number, action=Marker.DELETE)


class MarkerPublisher:
    """Each message is the whole truth about this node's namespaces, so RViz may miss any but the last.

    Markers are numbered from 0 up, and the numbers beyond are deleted one by one: DELETEALL would erase other nodes'
    markers too, in some viewers.
    """

    def __init__(self, node: ReferNode, topic: str, namespaces: Iterable[str], inherited: int) -> None:
        """`inherited` is how many more markers than we a node that died may have left in a namespace."""
        self._node, self._publisher = node, node.create_publisher(MarkerArray, topic, latched())
        self._most, self._spare = dict.fromkeys(namespaces, 0), inherited
        self._lock = threading.RLock()
        self.show({}, "map")
        self._sweep = node.create_timer(_SWEEP_TIME, self._end_sweep, clock=node.steady_clock)
        node.endings.callback(self._clear)

    def show(self, markers: Mapping[str, list[Marker]], frame_id: str) -> None:
        """By namespace. They replace all that this publisher showed before."""
        with self._lock:
            self._shown, self._frame_id, gone = markers, frame_id, []
            for namespace, before in self._most.items():
                shown = markers.get(namespace, [])
                for number, marker in enumerate(shown):
                    # With no stamp, and locked, RViz draws it whenever TF arrives, and follows the latest.
                    marker.header, marker.frame_locked = Header(frame_id=frame_id), True
                    marker.ns, marker.id = namespace, number
                most = self._most[namespace] = max(before, len(shown))
                gone += [_deletion(namespace, number, frame_id) for number in range(len(shown), most + self._spare)]
            self._publisher.publish(MarkerArray(markers=[*itertools.chain(*markers.values()), *gone]))

    def _end_sweep(self) -> None:
        self._sweep.cancel()
        with self._lock:
            self._spare = 0
            self.show(self._shown, self._frame_id)

    def _clear(self) -> None:
        if self._node.context.ok():
            self.show({}, self._frame_id)

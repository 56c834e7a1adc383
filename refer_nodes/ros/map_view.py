"""The map as RViz shows it: a cut-away cloud, boxes and labels, and a frame to look at them in."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.markers import MarkerPublisher, box_marker, text_marker
from refer_nodes.ros.names import view_frame
from refer_nodes.ros.tf import StaticLinks
from refer_nodes.ros.threads import Worker
from refer_nodes.scene import Scene
from refer_nodes.viz.cutaway import cutaway, shaded
from refer_nodes.viz.signs import signs
from refer_nodes.viz.style import WHITE, label_color, lightened

_REST = 10.0  # times as long as drawing took, so that a large map leaves the processor to mapping
_LONGEST_LAG = 2.0  # seconds by which a rest may delay the markers


class MapView:
    """The view frame hangs below whichever frame the map is in, so one RViz setting serves with TF or without."""

    def __init__(self, node: ReferNode, links: StaticLinks, map_frame: str) -> None:
        self._links, self._frame_id = links, view_frame(node.robot)
        self._publisher = node.create_publisher(PointCloud2, "cloud", latched())
        self._markers = MarkerPublisher(node, "markers", ("boxes", "labels"), inherited=300)
        self._scene = self._cut_from = Scene(frame_id=map_frame)
        self._cut, self._rested_at = Cloud.joined([]), 0.0
        self._centred_in: str | None = None
        self._centre(self._scene, np.zeros((0, 3)))
        self._worker = Worker(partial(node.dropping_bad, "a view of the map"))
        node.endings.callback(self._worker.stop)
        node.create_timer(1.0, lambda: self._worker.soon(self._draw_cloud), clock=node.steady_clock)

    def show(self, scene: Scene) -> None:
        self._scene = scene
        self._worker.soon(self._draw)

    def centre_anew(self) -> None:
        """On the next map. Otherwise the frame stays put, or the picture would jump as the map grows."""
        self._worker.soon(lambda: setattr(self, "_centred_in", None))

    def _draw(self) -> None:
        self._draw_cloud()
        scene, began = self._scene, time.monotonic()
        boxes = [
            box_marker(box, lightened(label_color(item), 0.3), 0.012) for item in scene.things for box in item.boxes
        ]
        labels = [text_marker(sign.place, sign.text, WHITE, sign.height) for sign in signs(scene.things, self._cut)]
        self._markers.show({"boxes": boxes, "labels": labels}, scene.frame_id)
        self._worker.stopping.wait(min(_REST * (time.monotonic() - began), _LONGEST_LAG))

    def _draw_cloud(self) -> None:
        scene, began = self._scene, time.monotonic()
        is_new = self._centred_in != scene.frame_id
        if scene is self._cut_from or (began < self._rested_at and not is_new):
            return
        self._cut_from = scene
        cloud = self._cut = shaded(cutaway(scene))
        if is_new:
            self._centre(scene, cloud.points if len(cloud) else np.array([one.box.center for one in scene.objects]))
        # Unstamped, so that RViz can draw it long after TF's history has passed.
        header = Header(frame_id=scene.frame_id)
        if compact(cloud.points).dtype == np.float64:  # which RViz cannot read
            cloud, header = replace(cloud, points=cloud.points - self._origin), Header(frame_id=self._frame_id)
        self._publisher.publish(conversions.cloud_message(cloud, header))
        self._rested_at = began + _REST * (time.monotonic() - began)

    def _centre(self, scene: Scene, points: np.ndarray) -> None:
        self._centred_in, self._origin = None, np.zeros(3)
        if len(points):
            middle = np.quantile(points[:, :2], [0.05, 0.95], axis=0).mean(axis=0)
            self._centred_in, self._origin = scene.frame_id, np.array([*middle, floor_at(scene)])
        scene_from_view = np.eye(4)
        scene_from_view[:3, 3] = self._origin
        self._links.set(conversions.transform_message(Header(frame_id=scene.frame_id), self._frame_id, scene_from_view))

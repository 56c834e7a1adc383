"""The `mapper` node: camera topics in, the object map out."""

import logging
import threading
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from refer_nodes import msg, srv
from refer_nodes.errors import InputError
from refer_nodes.files import data_folder
from refer_nodes.frame import Capture, Keyframe
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import quaternion_of
from refer_nodes.mapping.keyframes import KeyframeGate
from refer_nodes.mapping.mapper import LEVEL_FRAME, Mapper
from refer_nodes.mapping.storage import is_saved_map, load_map, save_map
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.camera import CameraInput
from refer_nodes.ros.markers import MarkerPublisher, box_marker, text_marker
from refer_nodes.scene import Scene
from refer_nodes.sources.object_list import read_object_list
from refer_nodes.viz.style import label_color
from tf2_msgs.msg import TFMessage

_BACKLOG = 3  # keyframes; with more waiting the oldest is dropped, so lag is bounded


class _ToRosLog(logging.Handler):
    def __init__(self, node: ReferNode) -> None:
        super().__init__()
        self._node = node

    def emit(self, record: logging.LogRecord) -> None:
        self._node.get_logger().warning(record.getMessage())


class MapperNode(ReferNode):
    """Callbacks only queue frames. A thread of its own maps them, so that TF and images keep arriving meanwhile."""

    def __init__(self) -> None:
        super().__init__("mapper")
        logging.getLogger("refer_nodes").addHandler(_ToRosLog(self))
        map_frame = self.parameter("map_frame", "map", "The fixed frame to build the map in; its z must be up")
        self._maps = data_folder(
            "maps",
            self.parameter("maps_folder", "", "Where save_map and load_map work; empty for the user's data folder"),
        )
        self._mapper = Mapper(self.parameters_for(PerceptionConfig), self.device(), map_frame)
        self._keyframe_gate = KeyframeGate()
        self._mapping = threading.Lock()
        self._backlog: deque[Capture] = deque(maxlen=_BACKLOG)
        self._published: Scene | None = None
        self._arrived, self._closing = threading.Event(), False

        self._objects = self.create_publisher(msg.ObjectArray, "objects", latched())
        self._cloud = self.create_publisher(PointCloud2, "cloud", latched())
        self._keyframes = self.create_publisher(msg.Keyframe, "keyframe", latched(5))
        self._level_frame = self.create_publisher(TFMessage, "/tf_static", latched())
        self._markers = MarkerPublisher(self)
        self._camera = CameraInput(self, map_frame, self._queue)
        self._serve(srv.MapFile, "save_map", self._save)
        self._serve(srv.MapFile, "load_map", self._load)
        self._serve(srv.Reset, "reset", self._reset)
        self._worker = threading.Thread(target=self._map_backlog, daemon=True)
        self._worker.start()

    def destroy_node(self) -> None:
        self._closing = True
        self._arrived.set()
        self._worker.join()
        super().destroy_node()

    def _queue(self, capture: Capture) -> None:
        if self._keyframe_gate.admits(capture):
            self._backlog.append(capture)
            self._arrived.set()

    def _map_backlog(self) -> None:
        while self._arrived.wait() and not self._closing:
            self._arrived.clear()
            while not self._closing:
                try:
                    with self._mapping, self.dropping_bad("a frame"):
                        if not self._backlog:
                            break
                        capture = self._backlog.popleft()
                        self._mapper.add(capture, partial(self._publish_keyframe, capture))
                        if self._mapper.scene() is not self._published:
                            self._publish_map()
                except Exception:  # a failure in one frame, such as running out of GPU memory, must not stop the next
                    if self.context.ok():
                        self.get_logger().error(f"Lost a frame:\n{traceback.format_exc()}", throttle_duration_sec=5.0)

    def _publish_keyframe(self, capture: Capture, keyframe: Keyframe) -> None:
        stamp = Time(nanoseconds=round(capture.stamp * 1e9)).to_msg()
        if self._closing:  # a scan's views could take minutes more
            raise InputError("the node is stopping")
        if self._mapper.scene().frame_id == LEVEL_FRAME and keyframe.frame.map_from_camera is not None:
            camera_from_level = keyframe.frame.sensor_from_camera @ np.linalg.inv(keyframe.frame.map_from_camera)
            shift = dict(zip("xyz", camera_from_level[:3, 3].tolist(), strict=True))
            turn = dict(zip("xyzw", quaternion_of(camera_from_level).tolist(), strict=True))
            link = TransformStamped(
                header=Header(stamp=stamp, frame_id=capture.frame_id),
                child_frame_id=LEVEL_FRAME,
                transform=Transform(translation=Vector3(**shift), rotation=Quaternion(**turn)),
            )
            self._level_frame.publish(TFMessage(transforms=[link]))
        self._publish_map(stamp)
        self._keyframes.publish(conversions.keyframe_message(keyframe, Header(stamp=stamp, frame_id=capture.frame_id)))

    def _publish_map(self, stamp: Any = None) -> None:
        scene = self._published = self._mapper.scene()
        header = self.header(scene.frame_id) if stamp is None else Header(stamp=stamp, frame_id=scene.frame_id)
        self._objects.publish(conversions.scene_message(scene, header))
        # Unstamped, so that RViz can draw it long after TF's history has passed.
        self._cloud.publish(conversions.cloud_message(scene.cloud or Cloud.joined([]), Header(frame_id=scene.frame_id)))
        boxes = [(item.id, box_marker("boxes", item, label_color(item), 0.012)) for item in scene.things]
        labels = [
            (item.id, text_marker("labels", item, f"{item.label} {item.id}", label_color(item), 0.06, 0.08))
            for item in scene.things
        ]
        self._markers.show(boxes + labels, scene.frame_id)

    def _serve(self, kind: Any, name: str, act: Callable[[Any], str]) -> None:
        def respond(request: Any, response: Any) -> Any:
            try:
                with self._mapping:
                    response.message, response.success = act(request), True
            except (InputError, OSError) as error:
                response.message = str(error)
            return response

        self.create_service(kind, name, respond)

    def _map_path(self, name: str) -> Path:
        """Any peer on the graph may call, so names stay inside the one folder."""
        folder = self._maps.resolve()
        path = (folder / name.replace("\0", "")).resolve()
        if folder not in path.parents:
            raise InputError(f"{name!r} is no file name inside the maps_folder, {folder}")
        return path

    def _save(self, request: srv.MapFile.Request) -> str:
        path, scene = self._map_path(request.name), self._mapper.scene()
        if path.is_file() and not is_saved_map(path):
            raise InputError(f"{path} is there already and is no map, so it stays")
        save_map(scene, path)
        return f"saved {len(scene.things)} objects to {path}"

    def _load(self, request: srv.MapFile.Request) -> str:
        path = self._map_path(request.name)
        if not path.is_file():
            raise InputError(f"there is no map {path}")
        self._mapper.reset(load_map(path) if is_saved_map(path) else read_object_list(path))
        self._publish_map()
        return f"loaded {len(self._mapper.scene().things)} objects from {path}"

    def _reset(self, request: srv.Reset.Request) -> str:
        self._backlog.clear()
        self._keyframe_gate = KeyframeGate()
        self._mapper.reset()
        self._publish_map()
        return "the map is empty"

"""The `mapper` node: camera topics in, the object map out."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from refer_nodes import srv
from refer_nodes.captioning.loading import own_detector
from refer_nodes.errors import InputError
from refer_nodes.files import data_folder
from refer_nodes.frame import Capture, Keyframe
from refer_nodes.mapping.folder import MapFolder
from refer_nodes.mapping.keyframes import KeyframeGate
from refer_nodes.mapping.mapper import Mapper
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.ros import detections
from refer_nodes.ros.base import ReferNode
from refer_nodes.ros.camera import CameraInput
from refer_nodes.ros.graph import new_run_id
from refer_nodes.ros.map_output import MapOutput
from refer_nodes.scene import Scene
from refer_nodes.sources.assembly import seconds
from refer_nodes.sources.decoding import ros_decoder
from refer_nodes.sources.topics import named_topics


class _ToRosLog(logging.Handler):
    def __init__(self, node: ReferNode) -> None:
        super().__init__()
        self._node = node

    def emit(self, record: logging.LogRecord) -> None:
        self._node.get_logger().warning(record.getMessage())


class MapperNode(ReferNode):
    """Callbacks only queue work. A thread of its own maps frames, so that TF and images keep arriving meanwhile."""

    def __init__(self) -> None:
        super().__init__("mapper")
        logging.getLogger("refer_nodes").addHandler(_ToRosLog(self))
        self._arrived, self._mapping = threading.Event(), threading.Lock()
        self._turnstile = threading.Lock()  # a lock alone is not fair: a busy worker would starve the services
        self._worker: threading.Thread | None = None

    def load(self) -> None:
        self._map_frame = self.parameter("map_frame", "map", "The fixed frame to build the map in; its z must be up")
        robot = self.get_namespace().rpartition("/")[0]
        self._topics = named_topics(lambda name, description: self.parameter(name, "", description), robot)
        folder = self.parameter("maps_folder", "", "Where save_map and load_map work; empty for the user's data folder")
        run_id = self.parameter("run_id", new_run_id(), "A mapper with an earlier one's run_id resumes its autosave")
        self._maps = MapFolder(data_folder("maps", folder), run_id)
        self._autosave_period = self.parameter("autosave_period", 30.0, "Seconds; 0 for never", (0.0, 86400.0))
        backlog = self.parameter("backlog", 3, "Frames that may wait; beyond it the oldest is dropped", (1, 10_000))
        self._backlog: deque[tuple[float, Capture]] = deque(maxlen=backlog)
        config = self.parameters_for(PerceptionConfig)
        self._mapper = Mapper(config, self.device(), self._map_frame, own_detector(config.detector, self.device()))
        self._autosaved: Scene | None = self._maps.autosaved()
        if self._autosaved:
            self._mapper.reset(self._autosaved)
            self.get_logger().info(f"Resumed this run's autosave, with {len(self._autosaved.things)} objects")

    def connect(self) -> None:
        self._output, self._gate = MapOutput(self), KeyframeGate()
        if self._mapper.scene().objects:
            self._output.scene(self._mapper.scene())
        self._camera = CameraInput(self, self._topics, self._map_frame, self._queue)
        self._serve(srv.MapFile, "save_map", self._save)
        self._serve(srv.MapFile, "load_map", lambda request: self._replace(self._maps.load(request.name)))
        self._serve(srv.Reset, "reset", lambda _: self._replace(None))
        self._serve(srv.Teach, "teach", self._teach)
        if detections.TYPE:
            self.create_subscription(detections.TYPE, "detections_in", self._take_detections, qos_profile_sensor_data)
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()

    def disconnect(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            self._arrived.set()
            worker.join()

    def _queue(self, capture: Capture) -> None:
        if self._gate.admits(capture):
            self.diagnostics.counts["keyframes skipped"] += len(self._backlog) == self._backlog.maxlen
            self._backlog.append((time.monotonic(), capture))
            self._arrived.set()

    def _work(self) -> None:
        saved_at = time.monotonic()
        while self._worker:
            if not self._backlog:
                self._arrived.wait(1.0)
                self._arrived.clear()
            with self._turnstile:
                self._mapping.acquire()
            try:
                if self._backlog and self._worker:
                    self._map(*self._backlog.popleft())
                if self._autosave_period and (time.monotonic() - saved_at > self._autosave_period or not self._worker):
                    saved_at = time.monotonic()
                    self._autosave()
            finally:
                self._mapping.release()

    def _map(self, arrived: float, capture: Capture) -> None:
        with self.dropping_bad("a frame"):
            if not self._mapper.add(capture, partial(self._publish_keyframe, capture), if_new=True):
                return
            self._output.scene(self._mapper.scene())
            self.diagnostics.counts["keyframes"] += 1
            self.diagnostics.values["lag"] = f"{time.monotonic() - arrived:.2f}"

    def _publish_keyframe(self, capture: Capture, keyframe: Keyframe) -> None:
        if not self._worker:  # a scan's views could take minutes more
            raise InputError("the node is stopping")
        self._output.keyframe(capture, keyframe, self._mapper.scene())

    def _autosave(self) -> None:
        with self.dropping_bad("an autosave"):
            if (scene := self._mapper.lasting_scene()) is not self._autosaved:
                self._maps.autosave(scene)
                self._autosaved = scene

    def _serve(self, kind: Any, name: str, act: Callable[[Any], str]) -> None:
        def respond(request: Any, response: Any) -> Any:
            try:
                with self._turnstile, self._mapping:
                    response.message, response.success = act(request), True
            except (InputError, OSError) as error:
                response.message = str(error)
            return response

        self.create_service(kind, name, respond)

    def _save(self, request: srv.MapFile.Request) -> str:
        scene = self._mapper.scene()
        return f"saved {len(scene.things)} objects to {self._maps.save(request.name, scene)}"

    def _replace(self, scene: Scene | None) -> str:
        self._backlog.clear()
        self._gate = KeyframeGate()
        self._mapper.reset(scene)
        self._output.scene(self._mapper.scene())
        return f"the map has {len(self._mapper.scene().things)} objects"

    def _teach(self, request: srv.Teach.Request) -> str:
        examples = list(map(ros_decoder().color, request.examples))
        return f"taught; it is kept in {self._mapper.perceiver.teach(request.name, examples)}"

    def _take_detections(self, message: Any) -> None:
        with self.dropping_bad("a list of detections"):
            frame_id = message.header.frame_id
            pose = self._camera.rig.transforms.latest(self._map_frame, frame_id, seconds(message.header.stamp))
            if pose is None or pose[2, 2] < 0.98:
                raise InputError(f"its frame {frame_id!r} must have z up, and TF to {self._map_frame!r}")
            with self._turnstile, self._mapping:
                self._replace(detections.scene_from_detections(message, pose, self._map_frame))

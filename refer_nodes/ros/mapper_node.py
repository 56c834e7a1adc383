"""The `mapper` node: camera topics in, the object map out."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from refer_nodes import srv
from refer_nodes.errors import InputError
from refer_nodes.files import data_folder
from refer_nodes.frame import Capture, Keyframe
from refer_nodes.mapping.folder import MapFolder
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.pipeline import Pipeline
from refer_nodes.ros import detections
from refer_nodes.ros.base import ReferNode
from refer_nodes.ros.camera import CameraInput, CameraSettings
from refer_nodes.ros.graph import new_run_id
from refer_nodes.ros.map_output import MapOutput
from refer_nodes.ros.names import own_tf
from refer_nodes.ros.requests import serve
from refer_nodes.ros.tf import StaticLinks, find_tf
from refer_nodes.scene import Scene
from refer_nodes.sources.assembly import seconds
from refer_nodes.sources.decoding import ros_decoder
from refer_nodes.sources.topics import named_topics


class MapperNode(ReferNode):
    """Only the worker touches the map, so that TF and images keep arriving meanwhile."""

    def __init__(self) -> None:
        super().__init__("mapper")
        self._was_active = False

    def load(self) -> None:
        self._map_frame = self.parameter("map_frame", "map", "The fixed frame to build the map in")
        self._settings = CameraSettings(
            named_topics(lambda name, description: self.parameter(name, "", description), self.robot),
            self._map_frame,
            self.parameter("tf_topic", "", "The robot's TF; empty for <namespace>/tf if that exists, else /tf"),
            self.parameter("depth_scale", 0.0, "Depth units in a metre; 0 to go by the encoding", (0.0, 1e9)) or None,
        )
        self._own_tf = own_tf(self._settings.tf_topic, self.robot)
        folder = self.parameter("maps_folder", "", "Where save_map and load_map work; empty for the user's data folder")
        run_id = self.parameter("run_id", new_run_id(), "A mapper with an earlier one's run_id resumes its autosave")
        self._maps = MapFolder(data_folder("maps", folder), run_id, self._map_frame)
        self._autosave_period = self.parameter("autosave_period", 30.0, "Seconds; 0 for never", (0.0, 86400.0))
        backlog = self.parameter("backlog", 3, "Frames that may wait; beyond it the oldest is dropped", (1, 10_000))
        self._backlog: deque[tuple[float, Capture]] = deque(maxlen=backlog)
        self._begun_with = self._first_map()
        self._pipeline = Pipeline(self.parameters_for(PerceptionConfig), self.device(), self._map_frame)
        self._pipeline.reset(self._begun_with)
        self._autosaved = self._pipeline.lasting_scene()

    def _first_map(self) -> Scene | None:
        path = self.parameter("map", "", "A saved map or an object list to start from")
        if scene := self._maps.autosaved():
            self.get_logger().info(f"Resumed this run's autosave, with {len(scene.things)} objects")
        elif path:
            scene = self._maps.load_anywhere(path)
            self.get_logger().info(f"Started from {path}, with {len(scene.things)} objects")
        return scene

    def connect(self) -> None:
        tf_topic = find_tf(self, self.robot, self._settings.tf_topic)
        # RViz is started on the robot's own TF, before it is known whether that exists.
        self._links = StaticLinks(self, {tf_topic, self._own_tf})
        self._output = MapOutput(self, self._links, self._map_frame)
        self._posed = False
        self._problem: str | None = None
        self._detected: Scene | None = None
        # An empty map would override that of a node that stands in for this one, so it goes out only as news.
        died, scene = self._maps.begin_run(), self._pipeline.scene()
        if scene.objects or died or self._was_active:
            self._output.scene(scene)
        self._was_active = True
        self.endings.callback(self._maps.end_run)
        self._camera = CameraInput(self, self._settings, tf_topic, self._queue, self._follow_own_tf)
        self.diagnostics.checks.append(lambda: self._problem)
        self._serve(srv.MapFile, "save_map", self._save)
        self._serve(srv.MapFile, "load_map", lambda request: self._start_again(self._maps.load(request.name)))
        self._serve(srv.Reset, "reset", lambda _: self._start_again(None))
        self._serve(srv.EditMap, "edit_map", self._edit)
        self._serve(srv.Teach, "teach", self._teach)
        if detections.TYPE:
            self.create_subscription(detections.TYPE, "detections_in", self._take_detections, qos_profile_sensor_data)
        if self._autosave_period:
            self.create_timer(self._autosave_period, lambda: self.worker.soon(self._autosave), clock=self.steady_clock)
            self.endings.callback(self._autosave)

    def _queue(self, capture: Capture) -> None:
        if self._pipeline.admits(capture):
            self.diagnostics.counts["keyframes skipped"] += len(self._backlog) == self._backlog.maxlen
            self._posed |= capture.map_from_sensor is not None
            self._backlog.append((time.monotonic(), capture))
            self.worker.soon(self._map_next)

    def _follow_own_tf(self) -> None:
        self._links.keep_to(self._own_tf)
        if self._posed:
            self.get_logger().warning("What was mapped with the poses on /tf is dropped: they may be another robot's")
            self.worker.soon(lambda: self._start_again(self._begun_with))

    def _map_next(self) -> None:
        self.diagnostics.values["frames waiting"] = str(len(self._backlog))  # with the one that is begun now
        if not self._backlog:
            return
        arrived, capture = self._backlog.popleft()
        with self.dropping_bad("a frame"):
            if self._pipeline.add(capture, partial(self._publish_keyframe, capture), if_new=True):
                self._output.scene(self._pipeline.scene())
                self.diagnostics.counts["keyframes"] += 1
                self.diagnostics.values["lag"] = f"{time.monotonic() - arrived:.2f}"
        self.worker.soon(self._map_next)
        self._problem = self._pipeline.problem()

    def _publish_keyframe(self, capture: Capture, keyframe: Keyframe) -> None:
        if self.worker.stopping.is_set():  # a scan's views could take minutes more
            raise InputError("the node is stopping")
        self._output.keyframe(capture, keyframe, self._pipeline.scene())

    def _autosave(self) -> None:
        with self.dropping_bad("an autosave"):
            if (scene := self._pipeline.lasting_scene()) is not self._autosaved:
                self._maps.autosave(scene, even_empty=bool(self._autosaved.objects))
                self._autosaved = scene

    def _serve(self, kind: Any, name: str, act: Callable[[Any], str]) -> None:
        serve(
            self,
            kind,
            name,
            lambda request: kind.Response(success=True, message=act(request)),
            lambda _, reason: kind.Response(success=False, message=reason),
        )

    def _save(self, request: srv.MapFile.Request) -> str:
        scene = self._pipeline.scene()
        return f"saved {len(scene.things)} objects to {self._maps.save(request.name, scene)}"

    def _edit(self, request: srv.EditMap.Request) -> str:
        done = self._pipeline.edit(request.action, request.ids, request.name)
        self._output.scene(self._pipeline.scene())
        self._make_durable()
        return done

    def _make_durable(self) -> None:
        """Or a crash would bring the old map back."""
        if self._autosave_period:
            self._autosave()

    def _start_again(self, scene: Scene | None) -> str:
        self._output.view.centre_anew()
        self._replace(scene)
        self._make_durable()
        return f"the map has {len(self._pipeline.scene().things)} objects"

    def _replace(self, scene: Scene | None) -> None:
        self._backlog.clear()
        with self.dropping_bad("a copy of the old map"):
            self._maps.set_aside(self._pipeline.lasting_scene())
        self._begun_with, self._problem = scene, None
        self._pipeline.reset(scene)
        self._output.scene(self._pipeline.scene())

    def _teach(self, request: srv.Teach.Request) -> str:
        examples = list(map(ros_decoder().color, request.examples))
        done = self._pipeline.teach(request.name, examples)
        self._output.scene(self._pipeline.scene())
        return done

    def _take_detections(self, message: Any) -> None:
        with self.dropping_bad("a list of detections"):
            frame_id = message.header.frame_id
            pose = self._camera.rig.transforms.latest(self._map_frame, frame_id, seconds(message.header.stamp))
            if pose is None or pose[2, 2] < 0.98:
                raise InputError(f"its frame {frame_id!r} must have z up, and TF to {self._map_frame!r}")
            self._detected = detections.scene_from_detections(message, pose, self._map_frame)
            self.worker.soon(self._use_detections)

    def _use_detections(self) -> None:
        self._replace(self._detected)

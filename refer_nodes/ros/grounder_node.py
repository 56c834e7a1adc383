"""The `grounder` node: descriptions in; boxes and a goal pose out."""

import sys
from collections import deque
from dataclasses import replace

import torch
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from refer_nodes import msg, srv
from refer_nodes.captioning.caption import question_about
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.query import MAX_CHARACTERS
from refer_nodes.mapping.goal import approach_pose
from refer_nodes.nn.features import floor_height
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.latest_map import LatestMap
from refer_nodes.ros.markers import MarkerPublisher, box_marker, text_marker
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.viz.style import FOUND, RIVAL


class GrounderNode(ReferNode):
    def __init__(self) -> None:
        super().__init__("grounder")
        self._maps: LatestMap | None = None

    def load(self) -> None:
        torch.set_num_threads(1)  # its network is small, and the mapper needs the cores
        sys.setswitchinterval(0.0005)  # or a query waits 5 ms for the map's encoder each time that it needs Python
        self._clearance = self.parameter("goal_clearance", 0.35, "Metres kept free round the goal pose", (0.0, 2.0))
        weights = self.parameter("weights", "", "InstanceRefer weights; empty for the shipped ones")
        self._grounder = Grounder(
            weights, self.device(), self.parameter("glove", "", "The GloVe file of paper-preset weights")
        )
        self._grounder.warm_up()
        self._cloud: PointCloud2 | None = None
        self._phrases: dict[ObjectId, str] = {}

    def connect(self) -> None:
        self._answers = self.create_publisher(msg.Grounding, "grounding", latched(10))
        # Not latched: a navigator that starts later must not act on an old request.
        self._goal = self.create_publisher(PoseStamped, "goal", 1)
        self._markers = MarkerPublisher(self)
        # Finding a free spot takes longer than the answer, which should not wait for it.
        self._answered: deque[tuple[Answer, Scene]] = deque()
        self._afterwards = self.create_guard_condition(self._follow_up)
        self._maps = LatestMap(self, self._grounder)
        self.create_subscription(PointCloud2, "cloud", lambda message: setattr(self, "_cloud", message), latched())
        self.create_subscription(msg.CaptionArray, "captions", self._keep_phrases, latched())
        self.create_subscription(String, "query", lambda message: self._answer(message.data), 100)
        self.create_service(
            srv.Ground, "ground", lambda request, _: srv.Ground.Response(answer=self._answer(request.text))
        )

    def disconnect(self) -> None:
        if self._maps:
            self._maps.stop()

    def _keep_phrases(self, message: msg.CaptionArray) -> None:
        self._phrases = {conversions.object_id(caption.object.id): caption.phrase for caption in message.captions}

    def _answer(self, text: str) -> msg.Grounding:
        assert self._maps
        prepared = self._maps.get()
        header = self.header(prepared.scene.frame_id)
        try:
            answer = self._grounder.ground(prepared, text)
        except (InputError, torch.OutOfMemoryError) as error:
            message = msg.Grounding(
                header=header, text=text[:MAX_CHARACTERS], status=msg.Grounding.INVALID, error=str(error)
            )
        else:
            if answer.status == "ambiguous":
                answer = replace(answer, question=question_about(answer.matches, self._phrases))
            message = conversions.answer_message(answer, header)
            self._answered.append((answer, prepared.scene))
            self._afterwards.trigger()
        self._answers.publish(message)
        self.diagnostics.counts["queries"] += 1
        return message

    def _follow_up(self) -> None:
        while self._answered:
            answer, scene = self._answered.popleft()
            self._highlight(answer, scene)
            if answer.status == "found":
                self._send_goal(answer, scene)

    def _highlight(self, answer: Answer, scene: Scene) -> None:
        markers = [
            (rank, box_marker("answer", match, RIVAL if rank else FOUND, 0.04))
            for rank, match in enumerate(answer.matches)
        ]
        if answer.best:
            markers.append((-1, text_marker("answer", answer.best, answer.text, FOUND, 0.6, 0.16)))
        self._markers.show(markers, scene.frame_id)

    def _send_goal(self, answer: Answer, scene: Scene) -> None:
        assert answer.best
        cloud = self._cloud
        with self.dropping_bad("the goal"):
            if cloud is not None and cloud.header.frame_id == scene.frame_id:
                scene = replace(scene, cloud=conversions.cloud_from(cloud))
            stand = approach_pose(scene, answer.best.box, self._clearance)
            if stand is None:
                raise InputError(f"no free floor has been seen near the {answer.best.label}")
            position = (stand.x, stand.y, floor_height(scene.objects))
            self._goal.publish(
                PoseStamped(header=self.header(scene.frame_id), pose=conversions.pose(position, stand.yaw))
            )

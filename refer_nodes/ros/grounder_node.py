"""The `grounder` node: what people say in; boxes, questions and goals out."""

import sys
from collections import deque
from functools import partial

import torch
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String

from refer_nodes import msg, srv
from refer_nodes.dialogue.conversation import LastTurns
from refer_nodes.dialogue.parser import Parser
from refer_nodes.dialogue.situation import Situation
from refer_nodes.dialogue.turns import take_turn
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.query import MAX_CHARACTERS
from refer_nodes.lines import answer_line, printable
from refer_nodes.nn.pins import NAMER
from refer_nodes.ros import conversions
from refer_nodes.ros.answer_view import AnswerView
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.goal_output import GoalOutput, grid_topics
from refer_nodes.ros.latest_map import LatestMap
from refer_nodes.ros.names import robot_topic
from refer_nodes.ros.requests import listen, serve
from refer_nodes.ros.threads import Worker
from refer_nodes.scene import Scene

_TOPIC_MEMORY, _SERVICE_MEMORY = 30.0, 600.0  # seconds of silence, after which a conversation is over


class GrounderNode(ReferNode):
    def __init__(self) -> None:
        super().__init__("grounder")

    def load(self) -> None:
        torch.set_num_threads(1)  # its network is small, and the mapper needs the cores
        sys.setswitchinterval(0.0005)  # or a query waits 5 ms for the map's encoder each time that it needs Python
        self._clearance = self.parameter("goal_clearance", 0.35, "Metres kept free round the goal pose", (0.0, 2.0))
        topic = self.parameter(
            "goal_topic", "goal", "Where goals go; other relative names are in the robot's namespace"
        )
        self._goal_topic = "goal" if topic in ("", "goal") else robot_topic(topic, self.robot)
        grid = self.parameter("occupancy_topic", "", "A grid for goals; empty for Nav2's costmap or else map; or none")
        self._grid_topics = grid_topics(grid, self.robot)
        weights = self.parameter("weights", "", "InstanceRefer weights; empty for the shipped ones")
        glove = self.parameter("glove", "", "The GloVe file of paper-preset weights")
        namer = self.parameter("namer", NAMER, "The mapper's namer, to search by appearance; empty for labels alone")
        self._grounder = Grounder(weights, self.device(), glove, namer=namer)
        self._grounder.warm_up()
        self._parser = Parser()

    def connect(self) -> None:
        self._answers = self.create_publisher(msg.Grounding, "grounding", latched(10))
        self._goals = GoalOutput(self, self._goal_topic, self._clearance, self._grid_topics)
        self._view = AnswerView(self)
        self._captions: dict[str, msg.Caption] = {}
        self._heard, self._called = LastTurns(_TOPIC_MEMORY), LastTurns(_SERVICE_MEMORY)
        self._situation: Situation | None = None
        # Drawing takes longer than an answer, and no answer should wait for it.
        self._answered: deque[tuple[Answer, Scene, PoseStamped | None]] = deque()
        self._afterwards = Worker(partial(self.dropping_bad, "an answer's markers"))
        self.endings.callback(self._afterwards.stop)
        self._maps = LatestMap(self, self._grounder, self._catch_up)
        self.create_subscription(msg.CaptionArray, "captions", self._keep_captions, latched())
        listen(self, String, "query", lambda message: self._answer(message.data, self._heard, "query"))
        serve(
            self,
            srv.Ground,
            "ground",
            lambda request: srv.Ground.Response(answer=self._answer(request.text, self._called, request.conversation)),
            lambda request, reason: srv.Ground.Response(answer=self._refusal(request.text, reason)),
        )

    def _keep_captions(self, message: msg.CaptionArray) -> None:
        self._captions = {caption.object.id: caption for caption in message.captions}
        self._catch_up()

    def _refusal(self, text: str, reason: str) -> msg.Grounding:
        header = self.header(self._maps.scene.frame_id)
        return msg.Grounding(
            header=header, text=text[:MAX_CHARACTERS], status=msg.Grounding.INVALID, error=reason, no_goal=reason
        )

    def _answer(self, text: str, turns: LastTurns, conversation: str) -> msg.Grounding:
        prepared = self._maps.get()
        if not self._situation or self._situation.prepared is not prepared:
            self._situation = Situation(self._grounder, prepared)
        scene = prepared.scene
        try:
            turn = take_turn(self._parser, self._situation, self._goals.goals(scene), text, turns.of(conversation))
        except (InputError, torch.OutOfMemoryError) as error:
            message = self._refusal(text, str(error))
            self.get_logger().warning(printable(f'"{message.text}" -> refused: {error}'))
        else:
            if conversation:
                turns.keep(conversation, turn)
            message = conversions.answer_message(turn.answer, scene, self.header(scene.frame_id))
            self.get_logger().info(answer_line(turn.answer))
            drives = turns is self._heard and turn.answer.goal  # a look-up through the service moves no robot
            self._answered.append((turn.answer, scene, message.goal if drives else None))
            self.worker.soon(self._catch_up)  # once the response has gone
        self._answers.publish(message)
        self.diagnostics.counts["queries"] += 1
        return message

    def _catch_up(self) -> None:
        self._afterwards.soon(self._follow_up)

    def _follow_up(self) -> None:
        """Of a burst of answers only the last is shown, and only the last object that was found is driven to."""
        burst = [self._answered.popleft() for _ in range(len(self._answered))]
        for goal in [goal for *_, goal in burst if goal][-1:]:
            self._goals.publish(goal)
        for answer, scene, _ in burst[-1:]:
            self._view.take(answer, scene.frame_id)
        self._view.draw(self._maps.scene, self._captions)

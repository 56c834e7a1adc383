"""The last answer as RViz shows it, for as long as its objects are in the map."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from visualization_msgs.msg import Marker

from refer_nodes import msg
from refer_nodes.geometry.boxes import vector3
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.lasting import still_there
from refer_nodes.ros.base import ReferNode
from refer_nodes.ros.conversions import point
from refer_nodes.ros.markers import MarkerPublisher, arrow_marker, box_marker, line_marker, solid_marker, text_marker
from refer_nodes.scene import Scene
from refer_nodes.viz.signs import callout_place, leader_end, text_size
from refer_nodes.viz.style import FOUND, RIVAL, SIGN

_SLACK = 0.08  # or the object's own points would bury its box
_LETTERS, _COLUMNS = 0.22, 28


def _markers(answer: Answer, caption: str, scene: Scene) -> list[Marker]:
    goal = answer.goal
    color, reply = (FOUND, caption) if answer.status == "found" else (RIVAL, answer.question)
    boxes = [replace(box, size=vector3(np.add(box.size, _SLACK))) for match in answer.matches for box in match.boxes]
    sign = text_marker((0, 0, 0), f'"{answer.text}"\n{reply}', SIGN, _LETTERS, _COLUMNS)
    stand = np.array([(goal.x, goal.y, floor_at(scene, boxes[0].center[2]) + 0.1)] if goal else np.zeros((0, 3)))
    size, foot = text_size(sign.text, _LETTERS), np.array([*boxes[0].center[:2], boxes[0].top])
    place = callout_place(answer.matches[0], size, scene, stand)
    sign.pose.position = point(place)
    return [
        *(box_marker(one, color, 0.04) for one in boxes),
        *(solid_marker(one, color, 0.25) for one in boxes),
        line_marker(np.array([foot, leader_end(foot, place, size)]), color, 0.025),
        sign,
        *([arrow_marker(stand[0], goal.yaw, color)] if goal else []),
    ]


class AnswerView:
    def __init__(self, node: ReferNode) -> None:
        self._markers = MarkerPublisher(node, "markers", ("answer",), inherited=20)
        self._answer: Answer | None = None
        self._frame_id = ""
        self._is_blank = False

    def take(self, answer: Answer, frame_id: str) -> None:
        self._answer, self._frame_id = answer, frame_id

    def draw(self, scene: Scene, captions: Mapping[str, msg.Caption]) -> None:
        """What has once left the map is not shown again."""
        moved, self._frame_id = scene.frame_id != self._frame_id, scene.frame_id
        answer = still_there(self._answer, scene) if self._answer and not moved else None
        self._answer = answer if answer and answer.best else None
        if self._answer:
            matches = self._answer.matches
            caption = captions.get(str(matches[0].id))
            text = caption.text if caption and caption.object.label == matches[0].label else matches[0].label
            self._markers.show({"answer": _markers(self._answer, text, scene)}, scene.frame_id)
        elif moved or not self._is_blank:
            self._markers.show({}, scene.frame_id)
        self._is_blank = not self._answer

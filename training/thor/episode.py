"""One scene: explore it, ask, drive to each answer, and judge the captions."""

import math
import random
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from refer_nodes import srv
from refer_nodes.dialogue.goals import Goals
from refer_nodes.frame import Frame
from refer_nodes.geometry.boxes import Box, aligned_iou, grown_iou
from refer_nodes.geometry.transforms import heading_of
from refer_nodes.grounding.answer import Answer
from refer_nodes.ros import conversions
from refer_nodes.scene import Pose2D, Scene, SceneObject
from refer_nodes.thor.routes import Routes
from refer_nodes.thor.simulator import Refused
from refer_nodes.viz.map_picture import draw_map
from training.report import embedded
from training.thor.agent import Agent
from training.thor.questions import LARGE, Question, questions
from training.thor.truth import CaptionJudge, with_reachable_floor

_SEEN = 0.01  # of some frame; what is smaller is not asked for
_STAND_REACH, _MOST_STANDS, _TURNS = 1.8, 40, 8
_PITCHES = (0.45, 0.15)
_SUCCESS_REACH, _SUCCESS_ANGLE = 1.0, math.radians(60)


@dataclass
class Exploration:
    frames: list[Frame]  # only if they are to be recorded
    best_views: dict[int, tuple[float, np.ndarray]]  # by true object: its share of the picture, and the picture


def _stands(reachable: np.ndarray) -> list[np.ndarray]:
    """Open spots, so that every reachable position is near one."""
    apart = np.linalg.norm(reachable[:, None] - reachable[None], axis=-1)
    uncovered, openness, stands = np.ones(len(reachable), bool), (apart < 0.6).sum(axis=1), list[np.ndarray]()
    while uncovered.mean() > 0.03 and len(stands) < _MOST_STANDS:
        best = ((apart[:, uncovered] < _STAND_REACH).sum(axis=1) * openness).argmax()
        uncovered &= apart[best] >= _STAND_REACH
        stands.append(reachable[best])
    return stands


def _explore(agent: Agent, reachable: np.ndarray, keep_frames: bool) -> Exploration:
    """It knows where it can stand, and nothing of the objects."""
    exploration, stands = Exploration([], {}), _stands(reachable)
    first = agent.view(agent.act("rotate"))[0].map_from_camera
    assert first is not None
    pitch = -math.asin(first[2, 2])  # a ProcTHOR house starts the camera 30° down
    while stands:
        here = agent.pose
        x, y = stands.pop(int(np.linalg.norm(np.subtract(stands, (here.x, here.y)), axis=1).argmin())).tolist()
        agent.drive(Pose2D(x, y, here.yaw))
        for down in _PITCHES:
            with suppress(Refused):  # it then looks round at the pitch that it has
                agent.act("look", angle=down - pitch)
                pitch = down
            for turn in range(_TURNS):
                try:
                    frame, labels = agent.view(agent.act("rotate", angle=math.tau / _TURNS * (1 if turn else 0.5)))
                except Refused:
                    break
                exploration.frames += [frame] * keep_frames
                for index, share in enumerate(np.bincount(labels.ravel())[1:] / labels.size):
                    if share > exploration.best_views.get(index, (_SEEN,))[0]:
                        outside = (labels != index + 1)[..., None]
                        exploration.best_views[index] = share, np.where(outside, frame.color // 2, frame.color)
    return exploration


def _arrived(pose: Pose2D, box: Box, reach: float) -> bool:
    here = np.array([[pose.x, pose.y, 0]])
    off = math.remainder(heading_of(np.subtract(box.center, here[0])) - pose.yaw, math.tau)
    return bool(box.footprint_distance(here)[0] <= reach and abs(off) < _SUCCESS_ANGLE)


def _navigate(agent: Agent, goal: Pose2D | None, true: Box, reachable: np.ndarray) -> dict[str, float]:
    """Success is to end facing the true object, within a metre of it, or as near as one can get."""
    routes, gaps = Routes(reachable, agent.pose), true.footprint_distance(np.pad(reachable, ((0, 0), (0, 1))))
    reach = max(_SUCCESS_REACH, gaps[np.isfinite(routes.lengths)].min() + 0.25)
    shortest, travelled = routes.lengths[gaps <= reach].min(), agent.drive(goal) if goal else 0.0
    success = goal is not None and _arrived(agent.pose, true, reach)
    # Where the agent stands near enough already, only a detour beyond that reach counts against it.
    return {"arrived": success, "spl": success * float(min(1.0, max(shortest, 0.25) / max(travelled, 0.25)))}


def _ask(agent: Agent, question: Question, goals: Goals, has_map: bool) -> tuple[Answer, float, Pose2D | None]:
    """Without a map, the grounder has only boxes, and its goal may lie beyond a wall that is not listed."""
    start = time.perf_counter()
    answer = conversions.answer_from(agent.call(srv.Ground, "ground", text=question.text).answer)
    latency = time.perf_counter() - start
    if answer.best is None:
        return answer, latency, None
    if answer.goal and has_map:
        return answer, latency, answer.goal
    # The grounder gives no goal for an ambiguous answer. With nobody to ask, the agent takes the likeliest.
    here, (x, y, _) = agent.pose, answer.best.box.center
    straight = Pose2D(x, y, math.atan2(y - here.y, x - here.x))
    goal = goals.to(answer.best)
    return answer, latency, straight if isinstance(goal, str) else goal


def _captions(agent: Agent, truth: Scene) -> list[dict[str, Any]]:
    judge, captions = CaptionJudge(truth), agent.call(srv.Describe, "describe").captions
    return [judge(caption.text, conversions.object_from(caption.object)) for caption in captions]


def run_episode(
    agent: Agent, scene: str, count: int, seed: int, true_instances: Any, keep_frames: bool
) -> tuple[dict[str, Any], list[Frame]]:
    """`true_instances`, a publisher, takes the mapper's place."""
    truth, reachable = agent.enter(scene)
    if not true_instances:
        agent.call(srv.Reset, "reset")
    exploration = _explore(agent, reachable, keep_frames)
    explored = agent.act("rotate")
    if true_instances:
        true_instances.publish(conversions.scene_message(truth, agent.latest["thor/true_objects"].header))
        agent.client.spin(1.0)
        mapped = with_reachable_floor(truth, reachable)
    else:
        agent.wait(lambda: agent.stamp_of("objects") >= explored, "the mapper to catch up")
        mapped = conversions.scene_from(agent.latest["objects"])
        mapped = replace(mapped, cloud=conversions.cloud_from(agent.latest["surfaces"]))
    asked = questions(truth, exploration.best_views, count, random.Random(f"{seed} {scene}"))
    goals = Goals(mapped)
    answers = [_ask(agent, one, goals, has_map=not true_instances) for one in asked]
    captions, records = _captions(agent, truth), []
    for question, (answer, latency, goal) in zip(asked, answers, strict=True):
        true = truth.objects[question.target].box
        record = {"text": question.text, "unique": question.unique, "status": answer.status, "latency": latency}
        record["large"] = max(true.size) >= LARGE
        box = answer.best.box if answer.best else Box((0, 0, -99), (0, 0, 0))
        record |= {"answer": answer.best and answer.best.label, "iou": aligned_iou(box, true)}
        record |= {"grown_iou": grown_iou(box, true, 0.1), **_navigate(agent, goal, true, reachable)}
        if aligned_iou(box, true) < 0.25 or not record["arrived"]:
            marked = replace(mapped, objects=(*mapped.objects, SceneObject("meant", "meant", true)))
            drawn = exploration.best_views[question.target][1], draw_map(marked, {"meant": "MEANT"}, answer)
            record["pictures"] = [embedded(picture, 560) for picture in drawn]
        records.append(record)
    views = sorted(exploration.best_views.items(), key=lambda view: truth.objects[view[0]].is_structure - view[1][0])
    pictures = [embedded(draw_map(mapped, {})), *(embedded(picture, 360) for _, (_, picture) in views[:2])]
    return {"scene": scene, "questions": records, "captions": captions, "pictures": pictures}, exploration.frames

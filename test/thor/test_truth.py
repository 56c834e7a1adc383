"""On the real iTHOR scenes' object lists."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from refer_nodes.classes.priors import classes
from refer_nodes.classes.thor import thor_types
from refer_nodes.dialogue.goals import Goals
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.scene import SceneObject
from refer_nodes.thor.conventions import GRID, true_scene
from training.thor.questions import questions
from training.thor.truth import CaptionJudge, with_reachable_floor

AGENT = {"position": {"x": 0, "y": 0.9, "z": 0}, "rotation": {"y": 0}}


def room(real_data, number):
    objects = json.loads((real_data / f"thor/layouts/FloorPlan{number}_physics.json").read_text())
    return replace(true_scene({"objects": objects, "agent": AGENT}), robot=None)


def first(scene, kind):
    return next(item for item in scene.objects if item.id.startswith(f"{kind}|") or item.id.endswith(f"|{kind}"))


def open_floor(scene):
    """Stands in for the reachable positions, which the layouts lack."""
    floor = first(scene, "Floor").box
    across, along = (np.arange(-side / 2 + GRID, side / 2 - GRID, GRID) for side in floor.size[:2])
    spots = np.stack(np.meshgrid(across, along, [0.0]), axis=-1).reshape(-1, 3) + floor.center
    return spots[np.all([item.box.footprint_distance(spots) > 0.2 for item in scene.things], axis=0), :2]


def test_the_table_names_our_classes():
    types = thor_types()
    assert {*types.names.values(), *types.parts.values(), *types.unlisted} <= classes().keys()


@pytest.mark.parametrize(
    ("number", "kind", "noun"),
    [
        (1, "GarbageCan", "trash can"),
        (1, "HousePlant", "plant"),
        (1, "CounterTop", "counter"),
        (1, "Fridge", "refrigerator"),
        (1, "ShelvingUnit", "bookshelf"),
        (1, "SinkBasin", "sink"),
        (1, "Drawer", "cabinet"),
        (201, "ArmChair", "armchair"),
        (201, "Curtains", "curtain"),
    ],
)
def test_our_names_are_true_of_unitys_types(real_data, number, kind, noun):
    scene = room(real_data, number)
    judge, item = CaptionJudge(scene), first(scene, kind)
    assert judge(f"This is a {noun}.", item)["class"]
    assert not judge("This is a toilet.", item)["class"]


def test_what_unity_leaves_out_is_not_judged(real_data):
    scene = room(real_data, 1)
    judge, can = CaptionJudge(scene), first(scene, "GarbageCan")
    door = SceneObject("seen", "door", Box((9, 0, 1), (0.9, 0.1, 2)))
    assert "class" not in judge("This is a door.", door)
    assert judge("This is a bed.", replace(door, label="bed"))["class"] is False
    assert "relation" not in judge("This is a trash can. It is next to a door.", can)
    assert judge("This is a trash can. It is next to a bed.", can)["relation"] is False
    walled = replace(scene, objects=(*scene.objects, SceneObject("wall", "wall", Box((-9, 0, 1), (0.1, 5, 2)))))
    assert CaptionJudge(walled)("This is a door.", door)["class"] is False


def test_parts_are_not_asked_for(real_data):
    scene = room(real_data, 1)
    asked = questions(scene, range(len(scene.objects)), 99, random.Random(0))
    assert len(asked) > 20
    assert not [one.text for one in asked if any(part in one.text for part in thor_types().parts)]


@pytest.mark.parametrize("number", [3, 13, 215, 221])
def test_things_stand_on_the_top_of_the_floor_slab(real_data, number):
    scene = room(real_data, number)
    assert floor_at(scene) == pytest.approx(first(scene, "GarbageCan").box.bottom, abs=0.01)


@pytest.mark.parametrize("number", [1, 201, 301, 401])
def test_goals_stay_in_a_room_that_lists_no_walls(real_data, number):
    scene = room(real_data, number)
    goals = Goals(with_reachable_floor(scene, open_floor(scene)))
    found = [goals.to(item) for item in scene.things if max(item.box.size) > 0.5]
    spots = np.array([(goal.x, goal.y, 0) for goal in found if not isinstance(goal, str)])
    assert len(spots) >= 0.9 * len(found)
    assert not first(scene, "Floor").box.footprint_distance(spots).any()

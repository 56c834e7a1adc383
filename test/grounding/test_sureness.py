"""What makes `found` safe: beliefs, false premises, and answers that hold at any scale."""

import math
import random
import tracemalloc
from dataclasses import replace

import pytest
from support import BLUE, RED, lounge, thing

from refer_nodes.grounding.detections import tidied
from refer_nodes.scene import Pose2D, Scene, Support

CHAIR = (0.5, 0.5, 0.9)


def test_a_score_includes_the_belief(refer):
    printer = replace(thing("lunch box", "printer", 2.5, 2, (0.3, 0.2, 0.1)), score=0.51)
    best = refer.ground(Scene((*lounge().objects, printer)), "the printer").best
    assert best.belief == 0.51
    assert 0.35 < best.score <= 0.51


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("the yellow couch", "does_not_fit"),
        ("the backpack on the floor", "does_not_fit"),
        ("the backpack on the table", "does_not_fit"),
        ("the backpack next to the door", "does_not_fit"),
        ("the shopping bag", "no_such_object"),
        ("the piano", "no_such_object"),
    ],
)
def test_false_premises(refer, text, reason):
    answer = refer.ground(lounge(), text)
    assert (answer.status, answer.reason) == ("not_found", reason)


def test_an_anchor_that_is_not_there_is_unchecked(refer):
    assert refer.ground(lounge(), "the red chair by the piano").unchecked == ("piano",)


@pytest.mark.parametrize("text", ["the cup", "the plant", "the blue chair"])
def test_two_that_fit_alike_are_ambiguous(refer, text):
    assert len(refer.ground(lounge(), text).matches) == 2


@pytest.mark.parametrize("noun", ["table", "desk", "coffee table"])
def test_the_very_name_wins(refer, noun):
    tables = [thing(name, name, 2 * x, 0, (1.2, 0.7, 0.7)) for x, name in enumerate(["table", "desk", "coffee table"])]
    answer = refer.ground(Scene(tuple(tables)), f"the {noun}")
    assert (answer.status, answer.best.id) == ("found", noun)


@pytest.mark.parametrize(("y", "yaw", "left"), [(-3, math.pi / 2, "west"), (3, -math.pi / 2, "east")])
@pytest.mark.parametrize("wall", [-0.4, 0.4, 3.5])
def test_a_bare_left_is_the_robots(refer, y, yaw, left, wall):
    chairs = (thing("west", "chair", -0.7, 0, CHAIR), thing("east", "chair", 0.7, 0, CHAIR))
    scene = Scene((*chairs, thing("rug", "rug", 0, -wall * 4, (5, 3, 0.02))), robot=Pose2D(0, y, yaw))
    for text in ("the left chair", "the chair on the left"):
        assert refer.ground(scene, text).best.id == left


@pytest.mark.parametrize("scale", [0.2, 1, 10])
def test_distances_hold_at_any_scale(refer, scale):
    chairs = [thing(far, "chair", far * scale, 0, CHAIR) for far in (10, 15, 30)]
    scene = Scene((thing("door", "door", 0, 0, (0.1, 0.9, 2)), *chairs), robot=Pose2D(0.5, 0, 0))
    asked = {"farthest from the door": 30, "closest to the door": 10, "second closest to the door": 15}
    for words, expected in (asked | {"farthest from you": 30}).items():
        assert refer.ground(scene, f"the chair {words}").best.id == expected, words


def hall(count):
    """Rows of blue chairs and tables, with one of each sort that stands out."""
    side = math.isqrt(count)
    kinds = [("chair", CHAIR) if n % 4 else ("table", (1, 0.8, 0.75)) for n in range(count)]
    rows = [thing(n, label, 2 * (n % side), 2 * (n // side), size, color=BLUE) for n, (label, size) in enumerate(kinds)]
    red, tall, laden = count - 7, count // 2 + 1, 4 * (count // 5)
    rows[red] = replace(rows[red], id="red", color=RED)
    rows[tall] = thing("tall", "chair", *rows[tall].box.center[:2], (0.5, 0.5, 1.4), color=BLUE)
    vase = thing("vase", "vase", *rows[laden].box.center[:2], (0.2, 0.2, 0.3), 0.75)
    rows[laden] = replace(rows[laden], id="laden")
    return Scene((*rows, replace(vase, support=Support("on", "laden"))))


@pytest.mark.parametrize("count", [800, 20_000])
def test_size_does_not_change_the_answer(refer, count):
    scene = hall(count)
    for text, expected in {
        "the red chair": "red",
        "the tallest chair": "tall",
        "the table with a vase on it": "laden",
    }.items():
        assert refer.ground(scene, text).best.id == expected, text
    assert refer.ground(scene, "the chair").status == "ambiguous"
    assert len(refer.ground(scene, "count the tables").matches) == count // 4
    assert [match.id for match in refer.ground(scene, "all the red chairs").matches] == ["red"]


def test_memory_does_not_grow_as_objects_times_labels(refer):
    rng, words = random.Random(0), sorted(refer.grounder.trained_words)[200:300]
    labels = (" ".join(rng.choices(words, k=2)) for _ in range(6000))
    scene = Scene(tuple(thing(n, label, n % 80, n // 80, CHAIR) for n, label in enumerate(labels)))
    tracemalloc.start()
    refer.grounder.ground(scene, "the chair")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40e6  # the table of 6,000 by 4,500 would take 108 MB


def test_a_detectors_repeats_and_weak_boxes_do_not_compete(refer):
    couch = next(item for item in lounge().objects if item.id == "couch")
    repeat = replace(couch, id="repeat", label="sofa", score=0.8, box=couch.box.moved(0.0, [0.1, 0.1, 0]))
    weak = [replace(thing(n, name, n - 1, 0, (0.9, 2, 0.8)), score=0.25) for n, name in enumerate(["couch", "piano"])]
    scene = Scene((*lounge().objects, repeat, *weak))
    assert ([one.id for one in tidied(scene).doubtful], len(tidied(scene).objects)) == ([0, 1], len(lounge().objects))
    answer = refer.ground(scene, "the couch")
    assert (answer.status, answer.best.id) == ("found", "couch")
    assert refer.ground(scene, "the piano").status == "ambiguous"

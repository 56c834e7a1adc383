import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from support import lounge, thing

from bench.inputs import QUERIES, scene_of
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.config import PRESETS, GrounderConfig
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.weights import load_network
from refer_nodes.scene import Pose2D, Scene, SceneObject

ANSWERS = {
    "the plant next to the sofa": "small plant",
    "THE PLANT FARTHEST FROM THE COUCH": "tall plant",
    "the tallest plant": "tall plant",
    "where is my bag?": "backpack",
    "go to the fridge": "fridge",
    "take a look at the couch": "couch",
    "Make your way over to the red chair, would you?": "left chair",
    "the refridgerator": "fridge",
    "the cup on the tabel": "cup on table",
    "the cup that is not on the table": "cup on floor",
    "the red chair": "left chair",
    "the chair in the middle": "middle chair",
    "Facing the window, the chair on the right.": "right chair",
    "facing the window pick the left chair": "left chair",
    "the plant in the corner": "tall plant",
    "This is a blue chair. It is next to a red chair.": "middle chair",
    "the chair closest to the plant next to the couch": "left chair",
    "the couch with a backpack on it": "couch",
}


@pytest.mark.parametrize(("text", "expected"), ANSWERS.items())
def test_answers_wherever_the_room_stands(refer, text, expected):
    moved = Scene(tuple(replace(item, box=item.box.moved(2.1, np.array([40, -9, 3.0]))) for item in lounge().objects))
    assert [refer.grounder.ground(scene, text).best.id for scene in (lounge(), moved)] == [expected, expected]


@pytest.mark.parametrize("text", ["the bed", "the laptop on the couch", "the giraffe", "the backpack on the table"])
def test_nothing_fits(refer, text):
    answer = refer.ground(lounge(), text)
    assert (answer.status, answer.matches) == ("not_found", ())


def test_rivals_are_ambiguous(refer):
    answer = refer.ground(lounge(), "the blue chair")
    assert answer.status == "ambiguous"
    assert {match.id for match in answer.matches} == {"middle chair", "right chair"}
    assert refer.ground(lounge(), "the couch").status == "found"


@pytest.mark.parametrize(
    ("yaw", "text", "expected"),
    [
        (math.pi / 2, "the plant on your left", "small plant"),
        (-math.pi / 2, "the plant on your left", "tall plant"),
        (math.pi / 2, "the plant on your right", "tall plant"),
        (0, "the plant behind you", "small plant"),
        (0, "the plant in front of you", "tall plant"),
        (math.pi, "the plant behind you", "tall plant"),
        (0, "the nearest cup", "cup on floor"),
    ],
)
def test_the_robots_pose_counts(refer, yaw, text, expected):
    assert refer.ground(lounge(robot=Pose2D(-0.5, -0.5, yaw)), text).best.id == expected


@pytest.mark.parametrize("count", [1, 3, 30])
def test_the_fast_path_answers_as_pytorch_does(refer, count):
    eager, scene = Grounder(vectors=refer.grounder.vectors, eager=True), scene_of(count)
    for text in (*QUERIES, "chair", "the cup on the table next to the couch under the window"):
        ours, theirs = ([(one.id, one.score) for one in g.ground(scene, text).matches] for g in (refer.grounder, eager))
        assert ours == [(identity, pytest.approx(score, abs=1e-3)) for identity, score in theirs]


@pytest.mark.parametrize("shortcuts", [None, False, True])
@pytest.mark.parametrize("preset", ["robot", "robot-no-ap", "paper-rp"])
def test_format_1_weights_open_whole(tmp_path, preset, shortcuts):
    """Their configuration had no `shortcuts` at first, and then one that said whether they were there."""
    config = PRESETS[preset]
    state = {name: torch.rand(value.shape).to(value) for name, value in InstanceRefer(config).state_dict().items()}
    stored = {name: value for name, value in state.items() if shortcuts or "shortcut" not in name}
    unused = {"object_shortcut.weight": torch.ones(1)} if shortcuts and preset == "robot-no-ap" else {}
    fields = asdict(config) | ({} if shortcuts is None else {"shortcuts": shortcuts})
    save_file(stored | unused, tmp_path / "old", {"model": "grounder", "version": "1", "config": json.dumps(fields)})
    network, read, _ = load_network(tmp_path / "old", "grounder", GrounderConfig, InstanceRefer, torch.device("cpu"))
    assert read == config
    for name, value in network.state_dict().items():
        assert value.equal(stored[name]) if name in stored else not value.any(), name


def test_labels_never_trained_on(refer):
    extra = (
        thing(1, "Oscilloscope", 1.8, -0.4, (0.3, 0.2, 0.2), 0.75),
        thing(2, "oscilloscope", -1.9, 1.9, (0.3, 0.2, 0.2)),
    )
    assert refer.ground(Scene(lounge().objects + extra), "the oscilloscope on the table").best.id == 1


def test_a_map_of_thousands(refer):
    boxes = tuple(
        thing(f"box {x} {y}", "box", 10 + 2 * x, 2 * y, (0.4, 0.4, 0.4)) for x in range(50) for y in range(60)
    )
    assert refer.ground(
        Scene((*boxes, thing("piano", "piano", 50, 61, (1.4, 0.6, 1.2)))), "the box closest to the piano"
    ).best.id in ("box 20 30", "box 20 31")


def test_a_map_in_which_every_noun_names_hundreds(refer):
    things = [thing(n, ("cup", "table", "door")[n % 3], n % 50, n // 50, (0.4, 0.4, 0.4)) for n in range(1500)]
    assert refer.grounder.ground(Scene(tuple(things)), "the cup next to a table").best.label == "cup"


def test_the_smallest_maps(refer):
    assert refer.ground(Scene(), "the chair").status == "not_found"
    assert refer.ground(Scene((thing(0, "chair", 0, 0, (0, 0, 0), color=None),)), "the chair").best.id == 0


@pytest.mark.parametrize(("text", "cause"), [(" ?! ", "empty"), ("chair " * 200, "limit is 1000")])
def test_bad_descriptions(refer, text, cause):
    with pytest.raises(InputError, match=cause):
        refer.ground(lounge(), text)


@pytest.mark.parametrize("scores", [(0.9, 0.35), (0.35, 0.9)])
def test_of_two_alike_the_surer_is_meant(refer, scores):
    boxes = (SceneObject(n, "box", Box((3.0 * n, 0, 0.2), (0.4, 0.4, 0.4)), score) for n, score in enumerate(scores))
    answer = refer.grounder.ground(Scene(tuple(boxes)), "the box")
    assert (answer.status, answer.best.id) == ("found", scores.index(0.9))

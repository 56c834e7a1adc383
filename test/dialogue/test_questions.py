from dataclasses import replace

import pytest
from support import BLUE, GREEN, RED, lounge, thing

from refer_nodes.dialogue.questions import Asker
from refer_nodes.scene import Pose2D, Scene, Support

BOX = (0.4, 0.4, 0.4)
FAR = thing(2, "box", 4, 0, BOX)


@pytest.mark.parametrize(
    ("first", "second", "around", "expected"),
    [
        ({"label": "crate"}, {}, [], "The crate, or the box?"),
        ({"color": RED}, {"color": BLUE}, [], "The red box, or the blue one?"),
        ({"place": "kitchen"}, {"place": "office"}, [], "The box in the kitchen, or the one in the office?"),
        (
            {"support": Support("on", "a")},
            {"support": Support("in", "b")},
            [thing("a", "desk", 0, 9, BOX), thing("b", "Bob's cart", 4, 9, BOX)],
            "The box on the desk, or the one in Bob's cart?",
        ),
        (
            {},
            {},
            [thing("a", "piano", 0, 0.8, (1, 1, 1)), thing("b", "{} door", 4, 0.8, (1, 1, 1))],
            "The box next to the piano, or the one next to the {} door?",
        ),
        (
            {},
            {},
            [thing("a", "piano", -3, 0, (1, 1, 1))],
            "The box closest to the piano, or the one farthest from the piano?",
        ),
        ({"color": GREEN}, {"color": (60, 120, 55)}, [], "Which of the 2 boxes do you mean?"),
    ],
)
def test_each_choice_is_true_of_its_own_object_alone(first, second, around, expected):
    rivals = [replace(thing(1, "box", 0, 0, BOX), **first), replace(FAR, **second)]
    assert Asker(Scene((*rivals, *around)))(rivals).text == expected


def test_left_is_the_robots():
    rivals = [thing(1, "box", 0, 0, BOX), FAR]
    question = Asker(Scene(tuple(rivals), robot=Pose2D(2, 5, -1.57)))(rivals)
    assert [(one.id, one.phrase) for one in question.choices] == [(1, "the box on my right"), (2, "the one on my left")]


def test_a_colour_that_two_share_tells_neither():
    chairs = [item for item in lounge().objects if item.label == "chair"]
    question = Asker(lounge())(chairs)
    assert question.text.startswith("The red chair, ")
    assert "blue" not in question.text

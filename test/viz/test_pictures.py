import io
import itertools
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support import lounge

from refer_nodes.frame import Frame, Keyframe
from refer_nodes.geometry.camera import Camera
from refer_nodes.grounding.answer import Answer
from refer_nodes.viz.labels import Label, draw_labels, is_free
from refer_nodes.viz.result import BestViews, draw_result
from refer_nodes.viz.style import DESTINATION, FOUND, INK, RIVAL, marks, outcome

CYAN, MAP_WIDTH, MAP_BOTTOM = (0, 255, 255), 1100, 856


def count(pixels, color):
    return int((np.abs(pixels.astype(int) - color).max(axis=-1) < 10).sum())


@pytest.fixture
def drawn(tmp_path):
    """Of the couch as an answer, in a map that has it only as doubtful if `regions` are none."""

    def draw(thumbnail=b"", regions=None):
        scene, views = lounge(), BestViews()
        couch = replace(scene.objects[1], thumbnail=thumbnail)
        if regions:
            frame = Frame(np.zeros((240, 320, 3), np.uint8), np.ones((240, 320)), Camera(320, 240, 300, 300, 160, 120))
            views.see(Keyframe(frame, regions))
        else:
            scene = replace(scene, objects=scene.objects[2:], doubtful=(couch,))
        draw_result(tmp_path / "out.png", scene, {"couch": "A couch."}, Answer("the couch", "found", (couch,)), views)
        return np.array(Image.open(tmp_path / "out.png"))

    return draw


def test_the_answer_is_marked_in_a_view_that_shows_it_and_in_no_other(drawn):
    assert count(drawn(regions={"couch": (50, 80, 200, 200)})[:MAP_BOTTOM, :-MAP_WIDTH], FOUND) > 1000
    assert drawn(regions={"table": (50, 80, 200, 200)}).shape[1] == MAP_WIDTH


def test_an_answer_has_its_thumbnail_and_its_box_even_if_it_was_doubtful(drawn):
    Image.new("RGB", (60, 60), CYAN).save(encoded := io.BytesIO(), "JPEG")
    pixels = drawn(encoded.getvalue())
    assert count(pixels[MAP_BOTTOM:], CYAN) > 200**2
    assert count(pixels[:MAP_BOTTOM], FOUND) > 1000
    assert count(drawn(encoded.getvalue()[:100])[MAP_BOTTOM:], CYAN) == 0


def test_all_that_were_meant_are_marked_alike_and_a_destination_apart():
    first, second, table = (one for one in lounge().objects if one.label in ("plant", "table"))
    rivals = Answer("the plant", "ambiguous", (first, second))
    both = Answer("put the plants on the table", "found", (first, second), plural=True)
    both = replace(both, destination=Answer("the table", "found", (table,)))
    assert [list(marks(one).values()) for one in (rivals, both)] == [[FOUND, RIVAL], [FOUND, FOUND, DESTINATION]]
    assert outcome(both) == "found: plant small plant, plant tall plant; destination found: table"


def test_labels_in_a_crowd_shorten_and_cover_neither_each_other_nor_the_answer():
    anchors, answer = np.random.default_rng(0).uniform(100, 300, (60, 2)), (180, 180, 220, 220)
    labels = [Label([f"office chair {number}", str(number)], tuple(at), INK) for number, at in enumerate(anchors)]
    placed = draw_labels(Image.new("RGB", (400, 400)), labels, 14, [answer])
    assert all(is_free(one, [other]) for one, other in itertools.combinations([answer, *placed], 2))
    assert next(iter(placed.values())) == "office chair 0"
    assert sum(text.isdecimal() for text in placed.values()) > 10

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lounge

from refer_nodes.geometry.boxes import Box, aligned_iou, fit_box
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.relations import spatial_relations

places, sides, yaws = st.floats(-20, 20), st.floats(0.1, 3), st.floats(-math.pi, math.pi)
boxes = st.builds(Box, st.tuples(places, places, places), st.tuples(sides, sides, sides), yaws)


@given(boxes)
def test_fitting_recovers_a_box_from_its_faces(box):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (2000, 3))
    points[np.arange(2000), np.arange(2000) % 3] = np.where(np.arange(2000) % 2, 0.5, -0.5)
    fitted = fit_box(box.to_map(points * box.size))
    assert fitted.center == pytest.approx(box.center, abs=0.03)
    assert sorted(fitted.size[:2]) == pytest.approx(sorted(box.size[:2]), abs=0.04)


def test_two_seen_sides_give_the_box_and_not_its_diagonal():
    along = np.linspace(0, 1, 200)
    corner = np.concatenate(
        [np.column_stack([2 * along, 0 * along, along]), np.column_stack([0 * along, along, along])]
    )
    assert fit_box(Box((0, 0, 0), (1, 1, 1), 0.3).to_map(corner)).yaw == pytest.approx(0.3, abs=0.02)


@given(boxes, boxes)
def test_iou_is_symmetric_and_bounded(first, second):
    assert 0 <= aligned_iou(first, second) == pytest.approx(aligned_iou(second, first))
    assert aligned_iou(first, first) == pytest.approx(1)


def test_iou_of_half_shifted_cubes():
    assert aligned_iou(Box((0, 0, 0), (2, 2, 2)), Box((1, 0, 0), (2, 2, 2))) == pytest.approx(1 / 3)


@given(st.lists(boxes, min_size=2, max_size=5), yaws, places)
def test_layout_ignores_the_maps_origin_and_yaw(group, yaw, shift):
    before, after = Layout(group), Layout([box.moved(yaw, np.full(3, shift)) for box in group])
    for measure in ("gap", "clearance", "covered", "distance"):
        np.testing.assert_allclose(getattr(before, measure), getattr(after, measure), atol=1e-6)


def test_gap_between_diagonal_neighbours():
    assert Layout([Box((0, 0, 0), (2, 2, 1)), Box((5, 6, 0), (2, 2, 1))]).gap[0, 1] == pytest.approx(5)


def test_relations_in_the_lounge():
    objects = lounge().things
    relations = spatial_relations(Layout([item.box for item in objects]))
    pairs = {name: {(objects[i].id, objects[j].id) for i, j in np.argwhere(mask)} for name, mask in relations.items()}
    assert pairs["on"] == {("backpack", "couch"), ("cup on table", "table")}
    assert ("small plant", "couch") in pairs["next to"]
    assert ("tall plant", "couch") not in pairs["near"]


def test_a_cup_is_on_the_table_and_not_on_the_chair_beneath():
    cup, table, chair = (
        Box((0, 0, 0.8), (0.1,) * 3),
        Box((0, 0, 0.375), (2, 1, 0.75)),
        Box((0, 0, 0.32), (0.4, 0.4, 0.64)),
    )
    assert spatial_relations(Layout([cup, table, chair]))["on"][0].tolist() == [False, True, False]

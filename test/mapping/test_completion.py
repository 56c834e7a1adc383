import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refer_nodes.geometry.boxes import Box, fit_box
from refer_nodes.layout.completion import hung

yaws = st.floats(-math.pi, math.pi)


def sheet(wall, size, offset, noise):
    rng = np.random.default_rng(0)
    return wall.to_map(rng.uniform(-0.5, 0.5, (600, 3)) * size + offset + rng.normal(0, noise, (600, 1)) * [0, 1, 0])


@given(yaws, st.floats(0.3, 2.0))
def test_a_noisy_picture_lies_thin_along_its_wall(yaw, width):
    wall = Box((3.0, -7.0, 1.2), (5.0, 0.05, 2.4), yaw)
    points = sheet(wall, (width, 0, 0.6), (1.0, 0.03, 0.3), 0.05)
    box = hung(fit_box(points), points, [wall.moved(1.0, np.ones(3)), wall])
    assert abs(math.sin(box.yaw - yaw)) < 0.08
    np.testing.assert_allclose(box.size, (width, 0.06, 0.6), atol=0.06)
    np.testing.assert_allclose(wall.to_local(np.array(box.center)), (1.0, 0.03, 0.3), atol=0.03)


@given(yaws)
def test_an_open_door_and_a_board_on_a_stand_stay_as_they_are(yaw):
    wall = Box((3.0, -7.0, 1.2), (5.0, 0.05, 2.4), yaw)
    for points in sheet(wall, (0.04, 0.45, 2), (0, 0.22, 0), 0), sheet(wall, (1.5, 0, 1), (0, 0.8, 0), 0.01):
        assert hung(box := fit_box(points), points, [wall]) is box

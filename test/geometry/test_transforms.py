import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refer_nodes.errors import InputError
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import apply, looking, rigid

STILL = (0, 0, 0, 1)


def turned(angle, x=0.0):
    return rigid((x, 0, 0), (0, 0, math.sin(angle / 2), math.cos(angle / 2)))


@given(st.floats(100, 900), st.floats(0.2, 9), st.integers(0, 47), st.integers(0, 63))
def test_a_pixels_ray_projects_back_onto_it(focal, depth, row, column):
    camera = Camera(64, 48, focal, focal * 1.1, 30.2, 25.7)
    assert camera.project(camera.rays()[row, column][None] * depth)[0] == pytest.approx([column, row], abs=1e-6)


def test_an_uncalibrated_camera_is_refused():
    with pytest.raises(InputError, match="not calibrated"):
        Camera(640, 480, 0, 0, 0, 0)


def test_an_optical_frame_looks_along_z_with_y_down():
    assert apply(looking((1, 2, 3), math.pi / 2, 0), np.array([[1.0, 1, 5]]))[0] == pytest.approx([2, 7, 2])


@given(st.floats(0, 1))
def test_lookup_interpolates_through_a_chain(share):
    tree = TransformTree()
    tree.add("/base", "camera", rigid((1, 0, 0), STILL), None)
    tree.add("map", "base", turned(1.0, x=2), 11.0)
    tree.add("map", "base", turned(0.0), 10.0)
    pose = tree.lookup("map", "camera", 10 + share)
    assert pose[:2, 3] == pytest.approx([2 * share + math.cos(share), math.sin(share)], abs=1e-3)
    np.testing.assert_allclose(tree.lookup("camera", "map", 10 + share) @ pose, np.eye(4), atol=1e-9)


def test_lookup_never_extrapolates_or_loops():
    tree = TransformTree()
    tree.add("map", "base", np.eye(4), 10.0)
    tree.add("a", "b", np.eye(4), None)
    tree.add("b", "a", np.eye(4), None)
    np.testing.assert_array_equal(tree.lookup("map", "base", 10.0), np.eye(4))
    assert tree.lookup("map", "base", 10.5) is None
    assert tree.lookup("map", "base", 9.5) is None
    assert tree.lookup("map", "a", 10.0) is None


def test_a_clock_that_jumps_back_forgets_the_future():
    tree = TransformTree()
    tree.add("map", "base", turned(0, x=5), 100.0)
    tree.add("map", "base", turned(0, x=1), 10.0)
    assert tree.lookup("map", "base", 50.0) is None
    assert tree.lookup("map", "base", 10.0)[0, 3] == 1

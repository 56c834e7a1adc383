import json
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refer_nodes.geometry.transforms import apply
from refer_nodes.scene import Pose2D
from refer_nodes.thor import conventions
from refer_nodes.thor.routes import Routes
from refer_nodes.words import split_words
from training.language.grammar import known_words
from training.thor.questions import FRAMES


def events(real_data):
    return [json.loads(path.read_text()) for path in sorted((real_data / "thor/events").glob("*.json"))]


def test_what_unity_calls_visible_is_in_our_view(real_data):
    checked = 0
    for metadata in events(real_data):
        camera, camera_from_map = conventions.camera(metadata), np.linalg.inv(conventions.map_from_camera(metadata))
        for entry in (entry for entry in metadata["objects"] if entry["visible"]):
            box = conventions.aligned_box(entry)
            inside = box.to_map(np.random.default_rng(0).uniform(-0.5, 0.5, (5000, 3)) * box.size)
            assert len(camera.pixels(apply(camera_from_map, inside))[0]), entry["objectId"]
            checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    ("name", "label"), [("02", "window"), ("07", "dresser"), ("08", "window"), ("10", "dresser"), ("10", "window")]
)
def test_projected_boxes_land_on_their_objects_in_real_frames(real_data, name, label):
    """In this room the walls are dark purple, and these objects are white."""
    path = real_data / f"thor/events/{name}_FloorPlan301.json"
    metadata, picture = json.loads(path.read_text()), cv2.imread(str(path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
    box = next(item.box for item in conventions.true_scene(metadata).objects if item.label == label)
    corners = apply(np.linalg.inv(conventions.map_from_camera(metadata)), box.corners())
    hull = cv2.convexHull(conventions.camera(metadata).project(corners).round().astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros_like(picture), hull, 1)
    around = cv2.dilate(inside, np.ones((13, 13))) > inside
    assert (picture[inside > 0] > 80).mean() > 0.8
    assert (picture[around] > 80).mean() < 0.3


@given(st.floats(-9, 9), st.floats(-9, 9), st.floats(-3.1, 3.1))
def test_a_teleport_reads_back_as_its_pose(x, y, yaw):
    action = conventions.teleport(Pose2D(x, y, yaw), {"agent": {"position": {"y": 0.9}, "cameraHorizon": 0.0}})
    pose = conventions.robot_pose({"agent": action})
    assert (pose.x, pose.y, pose.yaw) == pytest.approx((x, y, yaw), abs=1e-9)


def test_a_route_goes_round_a_wall_and_as_near_as_it_can():
    grid = np.array([(x, y) for x in range(5) for y in range(5) if x != 2 or y == 4] + [(20, 0)]) * 0.25
    routes = Routes(grid, Pose2D(0, 0, 0))
    way = routes.to(Pose2D(5, 0, 1.0))
    assert way[-1] == Pose2D(1, 0, 1.0)
    assert (0.5, 1.0) in [(pose.x, pose.y) for pose in way]
    assert routes.lengths[np.isfinite(routes.lengths)].max() == pytest.approx(1 + math.sqrt(2))


def test_each_frame_of_a_question_has_a_word_that_training_never_says():
    assert all(set(split_words(frame)) - known_words() - {".", ","} for frame in FRAMES)

"""Poses, depths and scans that follow another convention give the same map."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support import STAGED, Stage

from refer_nodes.frame import Capture, Scan
from refer_nodes.geometry.boxes import aligned_iou
from refer_nodes.geometry.camera import BODY_FROM_OPTICAL
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.gravity import SIGNED_AXES, UP, turn_onto
from refer_nodes.geometry.transforms import apply, looking
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.mapping.conventions import Conventions
from refer_nodes.mapping.scan_up import up_of_scan
from refer_nodes.mapping.storage import load_map, save_map
from refer_nodes.notices import Notices
from refer_nodes.perception.planes import floor_of_cloud
from refer_nodes.pipeline import Pipeline

SAME = np.eye(4)


def turn(axes, *degrees):
    transform = np.eye(4)
    transform[:3, :3] = Rotation.from_euler(axes, degrees, degrees=True).as_matrix()
    return transform


Y_UP = turn("xz", -90, 0)
# How the input's map, its camera's axes and its depth differ from the standard.
CASES = {
    "standard": (SAME, SAME, 1),
    "x-forward axes": (SAME, BODY_FROM_OPTICAL, 1),
    "y up": (Y_UP, SAME, 1),
    "y up, OpenGL axes": (Y_UP, np.diag([1.0, -1, -1, 1]), 1),
    "z down": (turn("xz", 180, 0), SAME, 1),
    "the first camera's frame": (np.linalg.inv(looking((0, 0, 0), 1.0, 0.4)), SAME, 1),
    "a tilt that TF lacks": (SAME, turn("xz", -20, 0), 1),
    "quarter millimetres": (SAME, SAME, 4),
    "millimetres for TUM's units": (SAME, SAME, 0.2),
}


def misread(frame, map_turn, axes, factor):
    frame = replace(frame, map_from_camera=map_turn @ frame.map_from_camera @ axes.T, depth=frame.depth * factor)
    return replace(Capture.of(frame), frame_id="camera"), frame


@pytest.fixture(scope="module")
def office(real_data):
    return [capture.decode() for capture in list(open_input(real_data / "office", InputOptions()))[20:80:3]]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("recording", ["demo_frames", "office"])
@pytest.mark.slow
def test_each_convention_is_found(request, recording, case):
    frames, conventions = request.getfixturevalue(recording), Conventions()
    for frame in frames:
        conventions.observe(*misread(frame, *CASES[case]))
    mended = conventions.applied(*misread(frames[0], *CASES[case]))[1]
    np.testing.assert_allclose(mended.depth, frames[0].depth, rtol=1e-5)
    assert mended.map_from_camera[2, :3] @ frames[0].map_from_camera[2, :3] > np.cos(np.radians(4))
    assert conventions.up @ CASES[case][0][:3, 2] > np.cos(np.radians(4))


@pytest.mark.slow
def test_right_poses_of_real_rooms_are_left_alone(real_data):
    for folder in sorted((real_data / "nyu").iterdir())[::4]:
        (capture,) = open_input(folder, InputOptions())
        assert Conventions().observe(replace(capture, frame_id="camera"), capture.decode()) == [], folder.name


@settings(max_examples=10)
@given(st.floats(-3, 3), st.floats(-0.5, 1.55), st.sampled_from([0, 90, 180, 270]), st.floats(0.3, 1.8))
def test_a_camera_may_look_anywhere_but_straight_up_and_lie_on_any_side(heading, pitch, roll, height):
    stage, conventions = Stage(), Conventions()
    for step in range(4):
        frame = stage.seen_from(looking((0.2 * step - 0.5, -1, height), heading, pitch) @ turn("xz", 0, roll))
        assert conventions.observe(*misread(frame, SAME, SAME, 1)) == []


def walk(pipeline, detections, case, stands=(-1.5, -0.7, 0.0, 0.8, 1.6)):
    stage = Stage()
    for x in stands:
        frame, detections[frame.color.tobytes()] = stage.view(x)
        pipeline.add(misread(frame, *CASES[case])[0])
    return pipeline.scene()


def knowing_pipeline():
    detections = {}
    return Pipeline(only=lambda frame: detections.get(frame.color.tobytes(), [])), detections


@pytest.mark.parametrize("case", ["x-forward axes", "y up", "quarter millimetres"])
def test_the_map_is_as_from_standard_input_and_the_log_says_why(case, caplog):
    scene = walk(*knowing_pipeline(), case)
    assert sorted(item.label for item in scene.things) == sorted(STAGED)
    assert min(aligned_iou(item.box, STAGED[item.label][1]) for item in scene.things) > 0.4
    assert {"x": "x-forward", "y": "up is y", "q": "multiplied by 0.25"}[case[0]] in caplog.messages[-1]


def test_an_upright_map_is_saved_with_its_frame_and_goes_on(tmp_path):
    save_map(scene := walk(*knowing_pipeline(), "y up"), tmp_path / "room.map")
    pipeline, detections = knowing_pipeline()
    pipeline.reset(load_map(tmp_path / "room.map"))
    resumed = walk(pipeline, detections, "y up", [0.3])
    assert (resumed.frame_id, resumed.anchor.frame_id) == ("map_upright", "map")
    np.testing.assert_allclose(resumed.anchor.pose, Y_UP, atol=1e-9)
    assert [item.id for item in resumed.things] == [item.id for item in scene.things]


def test_a_camera_that_joins_an_old_map_does_not_begin_it_again():
    frame, conventions = Stage().view()[0], Conventions()
    for step in range(50):
        moved = replace(frame, map_from_camera=turn("xz", 0, 10 * step) @ frame.map_from_camera)
        conventions.observe(Capture.of(moved), moved)
    late = misread(frame, *CASES["x-forward axes"])
    assert conventions.observe(*late) == []
    np.testing.assert_allclose(conventions.applied(*late)[1].map_from_camera, frame.map_from_camera, atol=1e-9)


@given(st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda one: np.linalg.norm(one) > 0.1))
def test_any_direction_is_turned_up(direction):
    direction = np.array(direction) / np.linalg.norm(direction)
    np.testing.assert_allclose(turn_onto(direction)[:3, :3] @ direction, UP, atol=1e-5)


@pytest.fixture(scope="module")
def scan(demo_frames):
    each = (
        apply(one.map_from_camera, (one.camera.rays() * one.depth[..., None])[one.depth > 0][::9])
        for one in demo_frames
    )
    return Cloud(np.vstack(list(each))).downsampled(0.03)


@pytest.mark.parametrize("up", [*SIGNED_AXES, np.array([2, -2, 1]) / 3], ids=str)
def test_a_scans_up_is_found(scan, up, caplog):
    assert up_of_scan(Cloud(apply(turn_onto(up).T, scan.points)), Notices()) @ up > np.cos(np.radians(2))
    assert not caplog.messages


def test_a_real_scan_is_put_right_and_its_halves_are_left_alone(real_data):
    (capture,) = open_input(real_data / "office.ply", InputOptions())
    points = capture.decode().cloud.points[::4]
    for up in SIGNED_AXES:
        assert up_of_scan(Cloud(apply(turn_onto(up).T, points))).tolist() == up.tolist()
    for along in (*points.T[:2], *-points.T[:2]):
        assert up_of_scan(Cloud(points[along < np.median(along)])).tolist() == UP.tolist()


def test_a_scan_that_looks_alike_both_ways_up_says_so(caplog):
    """An empty room, with y up."""
    points = np.random.default_rng(0).uniform(-1, 1, (60_000, 3))
    points = points / np.abs(points).max(axis=1, keepdims=True) * (3, 1.3, 2.5)
    up_of_scan(Cloud(points), Notices())
    (warning,) = caplog.messages
    assert re.search("y is taken, but it may be -y.*give the cloud with z up", warning)


@pytest.mark.parametrize(
    ("transform", "frame_id"),
    [
        (Y_UP, "map_upright"),
        (turn("xz", 15, 0), "map"),
        (looking((691e3, 5334e3, 520), 0, 0) @ BODY_FROM_OPTICAL.T, "map"),
    ],
    ids=["y up", "tilted", "surveyed"],
)
@pytest.mark.slow
def test_a_scan_gives_the_same_boxes_however_it_lies(scan, demo_scene, tmp_path, transform, frame_id):
    pipeline = Pipeline(only=lambda frame: [])
    pipeline.add(Capture.of(Scan(Cloud(apply(transform, scan.points)), whole=True)))
    save_map(pipeline.scene(), tmp_path / "room.map")
    scene = load_map(tmp_path / "room.map")
    assert scene.frame_id == frame_id
    back = np.linalg.inv(transform) @ (scene.anchor.pose if scene.anchor else SAME)
    assert scan.tree.query(apply(back, scene.cloud.points))[0].max() < 0.05
    couch = max(scene.things, key=lambda item: item.box.volume * (item.label == "couch"))
    true = max(demo_scene.things, key=lambda item: item.box.volume * (item.label == "couch"))
    assert apply(back, np.array(couch.box.center)) == pytest.approx(true.box.center, abs=0.2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: replace(frame, depth=frame.depth * 4), "beyond max_range.*depth_scale"),
        (lambda frame: replace(frame, depth=frame.depth / 20), "too near.*depth_scale"),
        (lambda frame: replace(frame, depth=frame.depth * 0), "nearly empty"),
        (lambda frame: replace(frame, color=frame.color // 20), "too dark"),
        (lambda frame: frame, "nothing that the camera saw was recognised"),
    ],
)
def test_an_empty_map_comes_with_its_cause(change, cause):
    pipeline = Pipeline(only=lambda frame: [])
    assert pipeline.problem() is None
    pipeline.add(Capture.of(change(Stage().view()[0])))
    assert re.match(f"The map is empty.*{cause}", pipeline.problem())


@pytest.mark.parametrize("floor_kept", [0.2, 0.0])
def test_a_ceiling_is_no_floor_though_the_floor_is_hardly_there(scan, floor_kept):
    rng, (low, high) = np.random.default_rng(0), scan.bounds
    ceiling = rng.uniform((*low[:2], 2.6), (*high[:2], 2.6), (30_000, 3))
    kept = (scan.points[:, 2] > 0.1) | (rng.random(len(scan)) < floor_kept)
    points = np.vstack([scan.points[kept], ceiling])
    assert up_of_scan(Cloud(points)).tolist() == [0, 0, 1]
    assert floor_of_cloud(points) == pytest.approx(0, abs=0.2)

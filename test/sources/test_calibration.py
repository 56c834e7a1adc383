from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CameraInfo, RegionOfInterest
from std_msgs.msg import Header

from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import rigid
from refer_nodes.notices import Notices
from refer_nodes.ros.conversions import image_message
from refer_nodes.sources.alignment import Aligner, registered
from refer_nodes.sources.assembly import FrameAssembler
from refer_nodes.sources.calibration import Lens, lens_of
from refer_nodes.sources.decoding import Decoder

SENSOR = Camera(640, 480, 600.0, 601.0, 323.0, 236.0)


def info_of(camera, **fields):
    return CameraInfo(**{"width": camera.width, "height": camera.height, "k": camera.matrix.ravel()} | fields)


def camera_of(info, width, height):
    return lens_of(info, np.zeros((height, width)), False, Notices()).camera


@given(st.integers(0, 200), st.integers(0, 100), st.integers(20, 200), st.integers(20, 150), st.sampled_from([1, 2]))
def test_a_binned_region_sees_the_sensors_own_rays(left, top, width, height, binning):
    region = RegionOfInterest(x_offset=left, y_offset=top, width=width * binning, height=height * binning)
    rays = camera_of(info_of(SENSOR, roi=region, binning_x=binning, binning_y=binning), width, height).rays()
    np.testing.assert_allclose(
        rays[0, 0], SENSOR.rays()[top : top + binning, left : left + binning].mean(axis=(0, 1)), atol=1e-9
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"k": np.zeros(9), "p": np.c_[SENSOR.matrix, np.zeros(3)].ravel()},
        {"width": 0, "height": 0},
        {"roi": RegionOfInterest(x_offset=10, y_offset=8, width=620, height=464, do_rectify=True)},
    ],
    ids=["P without K", "no size", "only the valid region"],
)
def test_incomplete_camera_info(fields, caplog):
    assert camera_of(info_of(SENSOR, **fields), 640, 480) == SENSOR
    assert not caplog.messages


@pytest.mark.parametrize("made_for", [(320, 240), (480, 360), (1280, 960), (1920, 1440)])
def test_intrinsics_of_another_size_are_scaled(made_for, caplog):
    stale = info_of(SENSOR.resized(*made_for), width=640, height=480)
    np.testing.assert_allclose(camera_of(stale, 640, 480).matrix, SENSOR.matrix)
    assert "{}×{}".format(*made_for) in caplog.text


def test_intrinsics_that_fit_no_size_are_named(caplog):
    camera_of(info_of(SENSOR, width=1280, height=480), 1280, 480)
    assert "intrinsics are wrong" in caplog.text


def wide(camera):
    return replace(camera, fx=0.7 * camera.fx, fy=0.7 * camera.fy)


def share_wrong(depth, frame):
    both = (depth > 0) & (frame.depth > 0)
    assert both.mean() > 0.4
    return (np.abs(depth - frame.depth)[both] > 0.15).mean()


@pytest.mark.parametrize(
    ("aligned", "calibrated", "said"),
    [(True, False, ""), (True, True, "aligned to the colour already"), (False, True, ""), (False, False, "not seem")],
)
def test_depth_is_checked_against_the_colour(demo_frames, caplog, aligned, calibrated, said):
    align, color_from_depth = Aligner(Notices()), rigid((0.015, 0, 0), (0, 0, 0, 1))
    for frame in demo_frames:
        other = wide(frame.camera)
        given = (
            frame.depth if aligned else registered(frame.depth, frame.camera, np.linalg.inv(color_from_depth), other)
        )
        depth = align(frame.color, Lens(frame.camera), given, Lens(other) if calibrated else None, color_from_depth)
        assert (share_wrong(depth, frame) < 0.02) == (aligned or calibrated)
    assert [said in text for text in caplog.messages] == [True] * bool(said)


def test_a_square_preview_and_wide_depth_in_one_frame(demo_frames):
    """As on a TurtleBot 4."""
    frame, header = demo_frames[0], Header(frame_id="lens")
    square = frame.camera.cropped(70, 0, 420, 420)
    assembler = FrameAssembler("map", Decoder(), TransformTree())
    assembler.add_info(info_of(square))
    assembler.add_depth_info(info_of(frame.camera))
    assembler.add_color(image_message(frame.color[:, 70:490], header))
    assembler.add_depth(image_message(frame.depth, header))
    np.testing.assert_allclose(next(assembler.ready(flush=True)).decode().depth, frame.depth[:, 70:490], atol=1e-5)

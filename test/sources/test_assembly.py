import array

import cv2
import numpy as np
import pytest
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from support import Stage

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import apply, looking, rigid
from refer_nodes.ros.conversions import cloud_message, image_message
from refer_nodes.sources.alignment import registered
from refer_nodes.sources.assembly import FrameAssembler
from refer_nodes.sources.decoding import Decoder


def header(stamp):
    return Header(stamp=Time(sec=int(stamp), nanosec=round(stamp % 1 * 1e9)), frame_id="camera")


def feed(assembler, stamp, depth_stamp=None, millimetres=1000):
    assembler.add_info(CameraInfo(width=4, height=2, k=[4.0, 0.0, 2.0, 0.0, 4.0, 1.0, 0.0, 0.0, 1.0]))
    assembler.add_color(
        Image(header=header(stamp), width=4, height=2, step=12, encoding="rgb8", data=array.array("B", bytes(24)))
    )
    depth = array.array("B", np.full(8, millimetres, "<u2").tobytes())
    assembler.add_depth(
        Image(header=header(depth_stamp or stamp), width=4, height=2, step=8, encoding="16UC1", data=depth)
    )
    return list(assembler.ready())


@pytest.fixture
def assembler():
    return FrameAssembler("map", Decoder(), TransformTree())


def test_a_frame_waits_for_late_tf_and_takes_the_pose_at_its_stamp(assembler):
    assembler.transforms.add("map", "camera", rigid((0, 0, 0), (0, 0, 0, 1)), 9.0)
    assert feed(assembler, 10.0) == []
    assembler.transforms.add("map", "camera", rigid((4, 0, 0), (0, 0, 0, 1)), 11.0)
    (capture,) = assembler.ready()
    assert capture.decode().map_from_camera[0, 3] == pytest.approx(2)


def test_at_30_hz_each_colour_image_gets_its_own_depth(assembler):
    assembler.transforms.add("map", "camera", np.eye(4), None)
    captures = [capture for step in range(20) for capture in feed(assembler, 10 + step / 30, millimetres=1000 + step)]
    assert len(captures) > 4
    for capture in captures:
        assert capture.decode().depth[0, 0] == pytest.approx(1 + round((capture.stamp - 10) * 30) / 1000)


def test_with_no_tf_frames_go_on_unposed(assembler):
    assert feed(assembler, 10.0) == []
    assert [capture.map_from_sensor for capture in feed(assembler, 13.0)] == [None]


def test_stalls_are_explained(assembler):
    assert feed(assembler, 10.0, depth_stamp=500.0) == []
    assert "490.00 s apart" in assembler.stalled
    assembler.transforms.add("map", "camera", np.eye(4), 1e9)
    assert feed(assembler, 20.0) + feed(assembler, 23.0) == []
    assert "one clock" in assembler.stalled


@pytest.mark.parametrize(
    "cloud_from_camera", [np.eye(4), looking((0, 0, 0), 0, 0)], ids=["optical frame", "body frame"]
)
def test_an_organised_cloud_is_a_frame(assembler, cloud_from_camera):
    frame, _ = Stage().view()
    points = frame.camera.rays() * np.where(frame.depth > 0, frame.depth, np.nan)[..., None]
    message = cloud_message(
        Cloud(apply(cloud_from_camera, points.reshape(-1, 3)), frame.color.reshape(-1, 3)), header(10.0)
    )
    message.height, message.width, message.row_step = 240, 320, 320 * 16
    assembler.transforms.add("map", "camera", frame.map_from_camera @ np.linalg.inv(cloud_from_camera), None)
    assembler.add_cloud(message)
    rebuilt = next(assembler.ready()).decode()
    np.testing.assert_array_equal(rebuilt.color, frame.color)
    np.testing.assert_allclose(rebuilt.depth, frame.depth, atol=1e-4)
    np.testing.assert_allclose(rebuilt.camera.matrix, frame.camera.matrix, atol=0.01)
    np.testing.assert_allclose(rebuilt.map_from_camera, frame.map_from_camera, atol=1e-9)


def test_depth_from_beside_the_colour_camera_is_registered():
    stage = Stage()
    color, depth = stage.view(x=0.0)[0], stage.view(x=0.06)[0]
    aligned = registered(
        depth.depth, depth.camera, np.linalg.inv(color.map_from_camera) @ depth.map_from_camera, color.camera
    )
    both = (aligned > 0) & (color.depth > 0)
    assert both.mean() > 0.8
    assert (np.abs(aligned - color.depth)[both] > 0.15).mean() < 0.01


def test_a_bag_that_loops_goes_on_giving_frames(assembler):
    counts = []
    for _ in range(2):
        counts.append(0)
        for stamp in range(10, 20):
            assembler.transforms.add("map", "camera", rigid((stamp, 0, 0), (0, 0, 0, 1)), stamp)
            counts[-1] += sum(capture.map_from_sensor[0, 3] == stamp for capture in feed(assembler, stamp))
    assert counts == [10, 10]


def test_distortion_is_undone(assembler):
    frame = Stage().view()[0]
    matrix, distortion = frame.camera.matrix, np.array([-0.2, 0.05, 0, 0, 0])
    pixels = np.indices((320, 240), np.float32).T.reshape(-1, 1, 2)
    sources = cv2.undistortPoints(pixels, matrix, distortion, P=matrix).reshape(240, 320, 2)
    color, depth = (cv2.remap(image, sources, None, cv2.INTER_NEAREST) for image in (frame.color, frame.depth))
    assembler.add_info(CameraInfo(width=320, height=240, k=matrix.ravel(), d=distortion.tolist()))
    assembler.add_color(image_message(color, header(1)))
    assembler.add_depth(
        Image(header=header(1), width=320, height=240, step=1280, encoding="32FC1", data=depth.tobytes())
    )
    mended = next(assembler.ready(flush=True)).decode().depth
    wrong = [np.mean((np.abs(image - frame.depth) > 0.1)[(image > 0) & (frame.depth > 0)]) for image in (depth, mended)]
    assert wrong[1] < 0.01 < 0.05 < wrong[0]

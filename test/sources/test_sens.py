import struct
import zlib

import cv2
import numpy as np
import pytest

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transforms import looking, rigid
from refer_nodes.inputs import InputOptions, open_input

NAME = b"StructureSensor"
CODINGS_AT = 12 + len(NAME) + 256


@pytest.fixture(scope="module")
def frames():
    """A shaded wall that slants away."""
    rows, columns = np.mgrid[:48, :64]
    color, depth = np.dstack([3 * columns, 4 * rows, 250 - columns]).astype(np.uint8), 2 + columns / 100 + rows / 200
    camera = Camera(64, 48, 60, 61, 31.5, 23.5)
    return [Frame(color + step, depth + step, camera, looking((step, 1, 1.5), step / 5, 0.2)) for step in range(4)]


def sens(frames, color_coding=2, depth_coding=1, lost=(), color_scale=1, color_from_depth=None):
    """Field by field, as ScanNet's SensReader describes the format."""
    camera = frames[0].camera
    color_camera = camera.resized(camera.width * color_scale, camera.height * color_scale)
    size = color_camera.width, color_camera.height
    parts = [struct.pack("<I", 4), struct.pack("<Q", len(NAME)), NAME]
    for own, extrinsics in ((color_camera, None), (camera, color_from_depth)):
        intrinsics = np.eye(4, dtype="<f4")
        intrinsics[:3, :3] = own.matrix
        parts += [intrinsics.tobytes(), (np.eye(4) if extrinsics is None else extrinsics).astype("<f4").tobytes()]
    parts += [struct.pack("<ii", color_coding, depth_coding), struct.pack("<IIII", *size, camera.width, camera.height)]
    parts += [struct.pack("<f", 2000), struct.pack("<Q", len(frames))]
    for number, frame in enumerate(frames):
        color, depth = cv2.resize(frame.color, size), (frame.depth * 2000).round().astype("<u2").tobytes()
        color = cv2.imencode(".png" if color_coding == 1 else ".jpg", color[..., ::-1])[1] if color_coding else color
        depth = zlib.compress(depth) if depth_coding else depth
        pose = np.full((4, 4), -np.inf) if number in lost else frame.map_from_camera
        parts += [pose.astype("<f4").tobytes(), struct.pack("<QQQQ", 0, 0, color.size, len(depth))]
        parts += [color.tobytes(), depth]
    return b"".join([*parts, struct.pack("<Q", 0)])  # and no IMU frames


def opened(folder, content):
    (path := folder / "scene0000_00.sens").write_bytes(content)
    return open_input(path, InputOptions())


@pytest.mark.parametrize("codings", [(2, 1), (1, 1), (0, 0)])
def test_frames_read_back(tmp_path, frames, codings, caplog):
    read = [capture.decode() for capture in opened(tmp_path, sens(frames, *codings))]
    for got, frame in zip(read, frames, strict=True):
        np.testing.assert_allclose(got.depth, frame.depth, atol=1e-3)
        np.testing.assert_allclose(got.map_from_camera, frame.map_from_camera, atol=1e-6)
        np.testing.assert_allclose(got.camera.matrix, frame.camera.matrix, atol=1e-4)
        assert np.abs(got.color.astype(int) - frame.color).mean() < 4
    assert (np.diff([frame.stamp for frame in read]) > 0).all()
    assert not caplog.messages


def test_depth_is_brought_into_a_larger_colour_camera_that_stands_apart(tmp_path, frames):
    behind = rigid((0, 0, 0.2), (0, 0, 0, 1))
    got = next(iter(opened(tmp_path, sens(frames[:1], color_scale=2, color_from_depth=behind)))).decode()
    (height, width), frame = frames[0].depth.shape, frames[0]
    assert got.depth.shape == (2 * height, 2 * width)
    assert got.depth[height, width] == pytest.approx(frame.depth[height // 2, width // 2] + 0.2, abs=0.03)
    np.testing.assert_allclose(got.map_from_camera @ behind, frame.map_from_camera, atol=1e-6)


def test_lost_tracking_and_a_cut_cost_their_frames(tmp_path, frames, caplog):
    assert len(list(opened(tmp_path, sens(frames, lost=[1])[:-50]))) == 2
    assert "only 3 of its 4 frames" in caplog.messages[0]
    assert caplog.messages[1].startswith("Skipped 1 frame: the pose in frame 1 of")
    with pytest.raises(InputError, match="the file gave no frame"):
        list(opened(tmp_path, sens(frames[:1], lost=[0])))


def test_a_damaged_picture_fails_alone_and_only_when_decoded(tmp_path, frames):
    content = sens(frames[:2])
    first, second = opened(tmp_path, content[:-40] + bytes(32) + content[-8:])
    assert first.decode().depth.any()
    with pytest.raises(InputError, match=r"the depth image in frame 1 of .* is damaged"):
        second.decode()


@pytest.mark.parametrize(
    ("at", "put", "cause"),
    [
        (0, b"ply\n", r"no \.sens file of version 4"),
        (4, b"\xff" * 8, "ends within its header"),
        (CODINGS_AT + 4, struct.pack("<i", 2), "its depth raw or zlib"),
        (CODINGS_AT + 8, b"\xff" * 4, "gives its images as 4294967295×"),
        (CODINGS_AT + 24, bytes(4), "0 depth units"),
        (CODINGS_AT + 36 + 80, b"\xff" * 8, "no whole frame"),
    ],
)
def test_damage_is_named(tmp_path, frames, at, put, cause):
    content = sens(frames[:1])
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, content[:at] + put + content[at + len(put) :])

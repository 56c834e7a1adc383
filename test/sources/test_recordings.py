import itertools
import json
import resource
import subprocess

import cv2
import numpy as np
import pytest
from recordings import write_recording
from support import REFER3D, Stage

from refer_nodes.errors import InputError
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.sources.topics import CameraTopics


@pytest.fixture(scope="module")
def office(real_data):
    return [capture.decode() for capture in itertools.islice(open_input(real_data / "office", InputOptions()), 3)]


@pytest.mark.parametrize(
    ("storage", "color", "depth"),
    [
        ("mcap", "rgb8", "32FC1"),
        ("sqlite3", "bgr8", "mono16"),
        ("ros1", "rgba8", "16UC1"),
        ("ros1", "png", "16UC1; compressedDepth png"),
        ("mcap", "bgra8", "16UC1; compressedDepth png"),
        ("mcap", "yuv422", "16UC1"),
        ("sqlite3", "yuv422_yuy2", "32FC1"),
    ],
)
def test_every_encoding_gives_the_same_frames(office, tmp_path, storage, color, depth):
    path = write_recording(tmp_path / "bag", {"camera": office}, storage, color, depth)
    for original, capture in zip(office, open_input(path, InputOptions()), strict=True):
        frame = capture.decode()
        assert np.abs(frame.color.astype(int) - original.color).mean() <= (1.5 if "yuv" in color else 0)
        np.testing.assert_array_equal(frame.depth, original.depth)
        np.testing.assert_allclose(frame.map_from_camera, original.map_from_camera, atol=1e-9)
        assert frame.camera == original.camera


def test_two_cameras_are_listed_or_both_read(tmp_path):
    stage = Stage()
    cameras = {name: [stage.view(x, stamp=stamp)[0] for stamp in (1, 2)] for name, x in (("front", -1), ("rear", 1))}
    path = write_recording(tmp_path / "bag", cameras)
    with pytest.raises(InputError, match="/front/color/image or /rear/color/image"):
        open_input(path, InputOptions())
    captures = open_input(path, InputOptions(CameraTopics("/front/color/image,/rear/color/image")))
    assert [(one.frame_id, one.map_from_sensor[0, 3]) for one in captures] == [("front", -1), ("rear", 1)] * 2


@pytest.fixture(scope="module")
def oversized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    (folder / "cloud.ply").write_text("ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nend_header\n")
    thing = {"id": 0, "label": "box", "center": [0, 0, 0], "size": [1, 1, 1]}
    (folder / "objects.json").write_text(json.dumps({"objects": [thing] * 100_001}))
    (folder / "pair").mkdir()
    for name in ("rgb.png", "depth.png"):
        cv2.imwrite(folder / "pair" / name, np.zeros((8000, 8000), np.uint8))
    (folder / "pair" / "intrinsics.txt").write_text("500 500 320 240")
    return folder


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("cloud.ply", "a box", "limit is 50000000"),
        ("objects.json", "a box", "at most 100000"),
        ("pair", "a box", "50 megapixels"),
        ("objects.json", "box " * 300, "limit is 1000"),
    ],
    ids=["points", "objects", "pixels", "characters"],
)
def test_what_is_over_a_limit_is_refused_in_little_memory(oversized, name, text, cause):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    command = [REFER3D, "ground", oversized / name, text]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert cause in result.stderr

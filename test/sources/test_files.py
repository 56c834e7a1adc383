import json

import cv2
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from pypcd4 import PointCloud
from support import Stage

from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import quaternion_of
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.sources.cloud_files import read_cloud
from training.bag_writer import write_bag

CHAIR = {"id": 7, "label": "fauteuil élégant", "center": [1, 2, 0.5], "size": [0.5, 0.5, 1]}


@pytest.fixture(scope="module")
def frames():
    return [Stage().view(x, stamp=10 + x)[0] for x in (0.0, 1.0)]


def assert_same_frames(path, frames, posed=True):
    read = [capture.decode() for capture in open_input(path, InputOptions())]
    assert len(read) == len(frames)
    for got, frame in zip(read, frames, strict=True):
        np.testing.assert_allclose(got.depth, frame.depth, atol=1e-3)
        np.testing.assert_allclose(got.camera.matrix, frame.camera.matrix, atol=1e-6)
        assert np.abs(got.color.astype(int) - frame.color).mean() < 4
        assert (
            np.allclose(got.map_from_camera, frame.map_from_camera, atol=1e-6) if posed else got.map_from_camera is None
        )


def test_bag(tmp_path, frames):
    write_bag(tmp_path / "bag", frames)
    assert_same_frames(tmp_path / "bag", frames)
    with pytest.raises(InputError, match=r"map frame 'world'; the bag's frames are .*map"):
        list(open_input(tmp_path / "bag", InputOptions(map_frame="world")))

    file = next((tmp_path / "bag").glob("*.mcap"))
    assert_same_frames(file, frames)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(InputError, match="cannot read the bag"):
        list(open_input(tmp_path / "bag", InputOptions()))


def test_tum_folder_saved_on_windows(tmp_path, frames):
    lists = {name: ["\ufeff# a comment"] for name in ("rgb", "depth", "groundtruth")}
    for frame in frames:
        for name, pixels in (
            ("rgb", frame.color[..., ::-1]),
            ("depth", (frame.depth * 5000).round().astype(np.uint16)),
        ):
            cv2.imwrite(str(tmp_path / f"{name}{frame.stamp}.png"), pixels)
            lists[name].append(f"{frame.stamp}\t{name}{frame.stamp}.png ")
        lists["groundtruth"].append(
            " ".join(map(str, [frame.stamp, *frame.map_from_camera[:3, 3], *quaternion_of(frame.map_from_camera)]))
        )
    for name, lines in lists.items():
        (tmp_path / f"{name}.txt").write_bytes("\r\n".join([*lines, "", ""]).encode())
    np.savetxt(tmp_path / "intrinsics.txt", frames[0].camera.matrix, delimiter=",")
    assert_same_frames(tmp_path, frames)


def test_pair(tmp_path, frames):
    cv2.imwrite(str(tmp_path / "rgb.png"), frames[0].color[..., ::-1])
    cv2.imwrite(str(tmp_path / "raw_depth.png"), (frames[0].depth * 1000).round().astype(np.uint16))
    with pytest.raises(InputError, match=r"no intrinsics\.txt"):
        open_input(tmp_path, InputOptions())
    np.savetxt(tmp_path / "intrinsics.txt", frames[0].camera.matrix)
    assert_same_frames(tmp_path, frames[:1], posed=False)
    assert_same_frames(tmp_path / "rgb.png", frames[:1], posed=False)


def test_ply_and_pcd(tmp_path):
    points, colors = (
        np.random.default_rng(0).random((150, 3), np.float32),
        np.arange(450).astype(np.uint8).reshape(150, 3),
    )
    trimesh.PointCloud(points, colors).export(tmp_path / "cloud.ply")
    PointCloud.from_xyzrgb_points(np.column_stack([points, PointCloud.encode_rgb(colors)])).save(tmp_path / "cloud.pcd")
    for path in (tmp_path / "cloud.ply", tmp_path / "cloud.pcd"):
        cloud = read_cloud(path).cloud
        np.testing.assert_array_equal(cloud.points, points)
        np.testing.assert_array_equal(cloud.colors, colors)
        path.write_bytes(path.read_bytes()[:40])
        with pytest.raises(InputError, match="cannot read the cloud"):
            read_cloud(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_object_list_keeps_ids_and_labels(tmp_path, encoding):
    path = tmp_path / "room.json"
    path.write_text(
        json.dumps({"objects": [CHAIR, CHAIR | {"id": "007", "yaw": 0.5, "extra": 1}]}, ensure_ascii=False), encoding
    )
    objects = open_input(path, InputOptions()).objects
    assert [(item.id, item.label, item.box.yaw) for item in objects] == [
        (7, CHAIR["label"], 0),
        ("007", CHAIR["label"], 0.5),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": [1, -1, 1]}, r"objects\[1\].size\[1\]"),
        ({"center": [0, float("nan"), 0]}, "center"),
        ({"label": " "}, "label"),
        ({"id": 7}, "have the id 7"),
    ],
)
def test_a_bad_object_is_named(tmp_path, change, cause):
    (tmp_path / "room.json").write_text(json.dumps({"objects": [CHAIR, CHAIR | {"id": 8} | change]}))
    with pytest.raises(InputError, match=cause):
        open_input(tmp_path / "room.json", InputOptions())


@given(
    st.binary(max_size=60), st.sampled_from([".json", ".ply", ".pcd", ".mcap", ".db3", ".bag", ".map", ".png", ".glb"])
)
def test_junk_is_refused_in_one_line(tmp_path_factory, content, suffix):
    path = tmp_path_factory.mktemp("junk") / f"input{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError) as raised:
        open_input(path, InputOptions())
    assert "\n" not in str(raised.value)

"""Damage costs what it hit, and is counted."""

import contextlib
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from geometry_msgs.msg import TransformStamped
from recordings import write_recording
from rosbags.rosbag2.storage_mcap import McapReader
from std_msgs.msg import Header
from support import Stage
from tf2_msgs.msg import TFMessage

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import rigid
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.pipeline import Pipeline
from refer_nodes.sources.bag import Bag
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.rig import CameraRig

STORAGES = ["mcap", "sqlite3", "ros1"]


@pytest.fixture(scope="module")
def frames():
    stage = Stage()
    return [stage.view(step / 10, stamp=1 + step)[0] for step in range(10)]


def recorded(tmp_path, frames, storage):
    """The bag, and its one file."""
    path = write_recording(tmp_path / "bag", {"camera": frames}, storage)
    return path, path if path.is_file() else next(path.glob("bag*"))


def stamps_in(path, frames):
    read = [capture.decode() for capture in open_input(path, InputOptions())]
    for frame in read:
        np.testing.assert_array_equal(frame.color, frames[round(frame.stamp) - 1].color)
        np.testing.assert_allclose(frame.map_from_camera, frames[round(frame.stamp) - 1].map_from_camera, atol=1e-9)
    return [round(frame.stamp) for frame in read]


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("kept", [1, 6])
def test_a_bag_that_was_cut_short_gives_all_that_is_there(tmp_path, frames, caplog, storage, kept):
    path, file = recorded(tmp_path, frames, storage)
    file.write_bytes(file.read_bytes()[: round(file.stat().st_size * (kept + 0.7) / 10)])
    assert stamps_in(path, frames) == list(range(1, kept + 1))
    assert "cut short" in caplog.text


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_the_parts_of_a_bag_with_no_metadata_are_read_in_order(tmp_path, frames, storage):
    (folder := tmp_path / "parts").mkdir()
    for number, part, ending in ((2, frames[:5], ".zstd"), (10, frames[5:], "")):
        file = recorded(tmp_path / str(number), part, storage)[1]
        content = zstandard.compress(file.read_bytes()) if ending else file.read_bytes()
        (folder / f"run_{number}{file.suffix.upper()}{ending}").write_bytes(content)
    assert stamps_in(folder, frames) == list(range(1, 11))
    shutil.copy(file, folder / f"other{file.suffix}")
    with pytest.raises(InputError, match="2 different bags"):
        open_input(folder, InputOptions())


def test_what_a_killed_recorder_left_in_sqlites_log_is_read(tmp_path, frames):
    path, file = recorded(tmp_path, frames, "sqlite3")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        late = database.execute("SELECT * FROM messages WHERE timestamp > 8e9").fetchall()
        database.execute("DELETE FROM messages WHERE timestamp > 8e9")
        database.execute("PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        shutil.copytree(path, tmp_path / "killed")
    assert stamps_in(tmp_path / "killed", frames) == list(range(1, 11))


def test_a_message_that_is_damaged_in_the_bag_costs_only_itself(tmp_path, frames, caplog):
    path, file = recorded(tmp_path, frames, "sqlite3")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 99) WHERE timestamp = 4e9 AND length(data) > 2e5")
    assert stamps_in(path, frames) == [1, 2, 3, 5, 6, 7, 8, 9, 10]
    assert "Skipped 1 message: the bag's data for /camera/color/image is damaged" in caplog.messages


def test_frames_in_a_gap_of_tf_are_skipped_and_counted(tmp_path, frames, caplog):
    path, file = recorded(tmp_path, frames, "sqlite3")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("DELETE FROM messages WHERE timestamp BETWEEN 3e9 AND 7e9 AND length(data) < 200")
    assert stamps_in(path, frames) == [1, 2, 8, 9, 10]
    assert "Skipped 5 frames" in caplog.text
    assert "has a gap" in caplog.text


def test_a_link_that_hardly_moves_may_be_sent_seldom():
    tree = TransformTree()
    for stamp in (0.0, 10.0):
        tree.add("map", "odom", rigid((stamp / 100, 0, 0), (0, 0, 0, 1)), stamp)
    assert tree.lookup("map", "odom", 5.0)[0, 3] == pytest.approx(0.05)


def test_a_bad_link_costs_only_itself():
    links = [TransformStamped(header=Header(frame_id="map"), child_frame_id=name) for name in ("a", "wheel", "b")]
    links[1].transform.translation.x = float("nan")
    rig = CameraRig("map", Decoder())
    with pytest.raises(InputError, match="'wheel'"):
        rig.add_transforms(TFMessage(transforms=links), static=True)
    assert rig.transforms.frames == {"map", "a", "b"}


def test_a_frame_that_cannot_be_decoded_is_skipped_unless_it_is_all_there_is(frames, caplog):
    def fail():
        raise InputError("the colour image is empty")

    pipeline, keyframes, good = Pipeline(only=lambda frame: []), [], [Capture.of(frames[0]), Capture.of(frames[9])]
    pipeline.run([good[0], replace(Capture.of(frames[5]), decode=fail), good[1]], keyframes.append)
    assert len(keyframes) == 2
    assert caplog.messages == ["Skipped 1 frame: the colour image is empty"]
    with pytest.raises(InputError, match="is empty"):
        Pipeline(only=lambda frame: []).run([replace(good[0], decode=fail)])


def test_each_robot_in_a_bag_has_its_own_tf(tmp_path, frames):
    bag = Bag(recorded(tmp_path, frames[:1], "mcap")[0])
    bag.types |= dict.fromkeys(["/r1/tf", "/r2/tf", "/r2/tf_static", "/r20/tf"], "")
    assert bag.tf_topics("/r2/camera/image") == ["/r2/tf", "/r2/tf_static"]
    assert bag.tf_topics("/r2/camera/image", "/r1/tf") == ["/r1/tf"]
    assert bag.tf_topics("/camera/image")[0] == "/tf"
    del bag.types["/tf"]
    with pytest.raises(InputError, match="name the tf_topic"):
        bag.tf_topics("/camera/image")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_damage_in_the_middle_of_a_file_does_not_cost_its_end(tmp_path, frames, caplog, storage):
    path, file = recorded(tmp_path, frames, storage)
    content = bytearray(file.read_bytes())
    # The second chunk's header, which holds the way to the third; or some pages of the second frame.
    start = len(content) // 7 // 4096 * 4096
    if storage == "mcap":
        with contextlib.closing(McapReader(file)) as reader:
            reader.open()
            start = reader.chunks[1].chunk_start_offset
    content[start + 4 : start + 20_000] = bytes(19_996)
    file.write_bytes(content)
    assert set(range(1, 11)) - set(stamps_in(path, frames)) == ({4, 5, 6} if storage == "mcap" else {2})
    assert sum("is damaged (" in text for text in caplog.messages) == 1


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("map_from_camera", np.full((4, 4), -np.inf), "NaN"), ("depth", np.ones((9, 9)), "fit")],
)
def test_a_bad_frame_of_ones_own_is_skipped(frames, caplog, field, value, cause):
    keyframes, bad = [], replace(frames[5], **{field: value})
    Pipeline(only=lambda frame: []).run(map(Capture.of, [frames[0], bad, frames[9]]), keyframes.append)
    assert (len(keyframes), cause in caplog.text) == (2, True)

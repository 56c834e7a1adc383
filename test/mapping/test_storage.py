import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import lounge

from refer_nodes.errors import InputError
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping import storage
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.mapping.storage import load_map, save_map
from refer_nodes.scene import Packed


def test_a_saved_map_is_whole_and_answers_alike(tmp_path, refer, demo_scene):
    save_map(demo_scene, tmp_path / "any name.json")
    loaded = refer.map(tmp_path / "any name.json")
    assert loaded.robot == demo_scene.robot
    np.testing.assert_array_equal(loaded.cloud.points, demo_scene.cloud.points)
    for before, after in zip(demo_scene.objects, loaded.objects, strict=True):
        assert (after.id, after.box, after.color, after.label_evidence) == (
            before.id,
            before.box,
            before.color,
            before.label_evidence,
        )
    assert refer.ground(loaded, "the red chair").to_json() == refer.ground(demo_scene, "the red chair").to_json()


def test_format_1_still_opens():
    scene = load_map(Path(__file__).parents[1] / "data" / "format-1.map")
    chair, floor = scene.objects
    assert (chair.id, chair.label, chair.score, chair.color, chair.box.yaw) == (3, "chair", 0.75, (200, 30, 30), 0.25)
    assert chair.label_evidence == {"chair": 0.75, "couch": 0.25}
    assert chair.cloud.points.tolist() == [[1, 2, 0.5]]
    assert (floor.id, floor.cloud, scene.frame_id, scene.robot.yaw, len(scene.cloud)) == ("floor", None, "odom", 1.5, 2)


def test_a_failed_save_leaves_the_old_map(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    save_map(lounge(), tmp_path / "room.map")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_map(lounge(frame_id="other"), tmp_path / "room.map")
    assert load_map(tmp_path / "room.map").frame_id == "map"
    assert len(list(tmp_path.iterdir())) == 1


def test_truncated_and_newer_maps_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "room.map"
    with monkeypatch.context() as patch:
        patch.setattr(storage, "VERSION", storage.VERSION + 1)
        save_map(lounge(), path)
    with pytest.raises(InputError, match="newer refer_nodes"):
        load_map(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot open the map"):
        load_map(path)


def test_a_map_is_laid_out_alike_from_its_stored_evidence(tmp_path, demo_scene):
    save_map(demo_scene, tmp_path / "room.map")
    evidence = evidence_of(load_map(tmp_path / "room.map"))
    again = scene_of(evidence)
    assert len(again.things) > 3
    for before, after in zip(demo_scene.objects + demo_scene.doubtful, again.objects + again.doubtful, strict=True):
        assert (after.id, after.label, after.color, after.last_seen) == (
            before.id,
            before.label,
            before.color,
            before.last_seen,
        )
        assert (after.score, *after.box.center) == pytest.approx((before.score, *before.box.center), abs=0.02)


def test_each_object_keeps_its_looks_and_when_it_was_seen(demo_scene, demo_frames, tmp_path):
    save_map(demo_scene, tmp_path / "map")
    looks = {track.id: track.appearance for track in evidence_of(demo_scene).tracks}
    for item in load_map(tmp_path / "map").things:
        assert item.last_seen in {frame.stamp for frame in demo_frames}
        picture = np.array(Image.open(io.BytesIO(item.thumbnail)))
        assert 16 < max(picture.shape) <= 128
        assert np.linalg.norm(picture.reshape(-1, 3) - item.color, axis=1).min() < 15
    chair, *others = sorted(demo_scene.things, key=lambda item: "chair" not in item.label)
    likeness = [looks[chair.id].embedding @ looks[item.id].embedding for item in others]
    assert "chair" in others[np.argmax(likeness)].label


def test_damaged_evidence_is_named(demo_scene):
    entries, arrays = demo_scene.evidence()
    with pytest.raises(InputError, match="evidence is damaged"):
        evidence_of(demo_scene.backed_by(lambda: Packed(entries, arrays | {"surfaces": np.zeros((2, 3))})))


def test_a_real_map_of_format_1_is_whole_through_mapping_and_saving(real_data, tmp_path):
    old = load_map(real_data / "stored" / "room.map")
    save_map(scene_of(evidence_of(old)), tmp_path / "room.map")
    new = scene_of(evidence_of(load_map(tmp_path / "room.map")))
    for before, after in zip(old.objects, new.objects, strict=True):
        kept = ("id", "label", "box", "score", "color", "label_evidence")
        assert [getattr(after, name) for name in kept] == [getattr(before, name) for name in kept]
        np.testing.assert_array_equal(after.cloud and after.cloud.points, before.cloud and before.cloud.points)
    assert new.cloud.tree.query(old.cloud.points)[0].max() < 0.05

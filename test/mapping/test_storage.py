import os
from pathlib import Path

import numpy as np
import pytest
from support import lounge

from refer_nodes.errors import InputError
from refer_nodes.mapping import storage
from refer_nodes.mapping.storage import load_map, save_map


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
        patch.setattr(storage, "VERSION", 2)
        save_map(lounge(), path)
    with pytest.raises(InputError, match="newer refer_nodes"):
        load_map(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot open the map"):
        load_map(path)

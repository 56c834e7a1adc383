"""Saving never costs a good map."""

import os
import time
from dataclasses import replace

import numpy as np
import pytest
from support import lounge

from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.folder import MapFolder
from refer_nodes.mapping.storage import load_map
from refer_nodes.scene import LEVEL_FRAME, Scene

SMALL = Scene(lounge().objects[:2])


@pytest.fixture
def folder(tmp_path):
    folder = MapFolder(tmp_path, "run")
    folder.save("room", lounge())
    return folder


def test_a_full_disk_leaves_the_old_map_whole(folder, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        folder.save("room", SMALL)
    assert len(folder.load("room").objects) == 14
    assert [path.name for path in tmp_path.iterdir()] == ["room"]


def test_a_save_keeps_the_map_that_it_replaces(folder):
    folder.save("room", SMALL)
    assert [len(folder.load(name).objects) for name in ("room", "room.previous")] == [2, 14]


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (Scene(), "no objects"),
        (Scene(lounge().objects[:1]), "no objects"),
        (lounge(frame_id=LEVEL_FRAME), "no pose"),
        (replace(SMALL, frame_id="velodyne"), "no pose"),
    ],
)
def test_an_empty_map_or_a_lone_view_replaces_no_map(folder, scene, cause):
    with pytest.raises(InputError, match=f"holds 13 objects.*{cause}"):
        folder.save("room", scene)
    assert len(folder.load("room").objects) == 14
    for _ in range(2):
        assert load_map(folder.save("another", scene)).frame_id == scene.frame_id


@pytest.mark.parametrize("name", ["autosave", "./autosave", "autosave/run-run.map"])
def test_no_save_takes_the_autosaves_place(folder, name):
    with pytest.raises(InputError, match="autosaves"):
        folder.save(name, SMALL)
    folder.autosave(lounge())
    assert len(folder.autosaved().objects) == 14


def test_a_map_that_has_the_autosaves_name_is_moved_aside(folder, tmp_path):
    (tmp_path / "room").rename(tmp_path / "autosave")
    MapFolder(tmp_path, "next").autosave(SMALL)
    assert len(MapFolder(tmp_path, "next").autosaved().objects) == 2
    assert len(folder.load("autosave-next.map").objects) == 14


def test_only_the_same_run_resumes_an_autosave(folder, tmp_path):
    folder.autosave(lounge())
    assert len(MapFolder(tmp_path, "run").autosaved().objects) == 14
    assert MapFolder(tmp_path, "another").autosaved() is None


def test_short_launches_never_prune_a_large_autosave_and_old_small_ones_go(tmp_path):
    MapFolder(tmp_path, "day").autosave(lounge())
    for run in range(30):
        MapFolder(tmp_path, str(run)).autosave(SMALL)
    files = sorted((tmp_path / "autosave").iterdir(), key=lambda path: path.stem != "run-day")
    assert len(files) == 31
    for place, path in enumerate(files):
        os.utime(path, (time.time() - 90 * 86400 + place,) * 2)
    MapFolder(tmp_path, "later").autosave(SMALL)
    assert len(MapFolder(tmp_path, "day").autosaved().objects) == 14
    assert len(list((tmp_path / "autosave").iterdir())) <= 20


def test_the_largest_map_that_a_run_gave_up_is_kept(folder, tmp_path):
    for scene in (lounge(), SMALL):
        MapFolder(tmp_path, "run").set_aside(replace(scene, cloud=Cloud(np.zeros((1, 3)))))
    assert len(folder.load("autosave/run-run.replaced.map").objects) == 14

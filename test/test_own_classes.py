"""Taught classes and extra labels, matched against a map that is already made."""

import shutil

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file

from refer_nodes.api import Refer
from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import apply
from refer_nodes.mapping.storage import save_map
from refer_nodes.own_classes import OwnClasses
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.taught import TaughtClass


@pytest.fixture(scope="module")
def red_chair(demo_scene):
    return max(
        (item for item in demo_scene.things if item.label == "chair"), key=lambda one: one.color[0] - one.color[2]
    )


def crop_of(item, frames):
    def pixels(frame):
        return frame.camera.pixels(apply(np.linalg.inv(frame.map_from_camera), item.cloud.points))[1:]

    frame = max(frames, key=lambda one: len(pixels(one)[0]))
    rows, columns = pixels(frame)
    return frame.color[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def renamed(before, after):
    labels = {item.id: item.label for item in before.objects}
    return {item.id: item.label for item in after.objects if item.label != labels.get(item.id)}


def test_teaching_renames_the_red_chair_alone_in_a_saved_map(tmp_path, demo_scene, demo_frames, red_chair):
    config = PerceptionConfig(classes_folder=str(tmp_path / "classes"))
    own = OwnClasses(config)
    done = own.teach("../Hot Seat", [crop_of(red_chair, demo_frames)], lambda: own.applied(demo_scene))
    assert "match: 1." in done
    (stored,) = (tmp_path / "classes").iterdir()
    assert load_file(stored)["picture.0"].tobytes().startswith(b"\xff\xd8")

    save_map(demo_scene, tmp_path / "room.map")
    refer = Refer(perception=config)
    scene = refer.map(tmp_path / "room.map")
    assert renamed(demo_scene, scene) == {red_chair.id: "../hot seat"}
    assert refer.ground(scene, "the hot seat").best.id == red_chair.id


def test_a_class_of_format_1_still_works_and_takes_more_examples(
    tmp_path, real_data, demo_scene, demo_frames, red_chair
):
    (old,) = (real_data / "stored" / "classes").iterdir()
    shutil.copyfile(old, tmp_path / old.name)
    own = OwnClasses(PerceptionConfig(classes_folder=str(tmp_path)))
    (known,) = own.taught.current()
    assert renamed(demo_scene, own.applied(demo_scene)) == {red_chair.id: known.name}
    own.teach(known.name, [crop_of(red_chair, demo_frames)])
    assert [(len(one.features), len(one.pictures)) for one in own.taught.current()] == [(len(known.features) + 1, 1)]
    assert renamed(demo_scene, own.applied(demo_scene)) == {red_chair.id: known.name}


def test_a_thing_that_is_not_there_renames_nothing(tmp_path, real_data, demo_scene):
    from refer_nodes.sources.image_files import read_color

    own = OwnClasses(PerceptionConfig(classes_folder=str(tmp_path), extra_labels="server rack, Robot Arm"))
    own.teach("gadget", [read_color(real_data / "nyu" / "0011" / "color.jpg")[100:300, 100:300]])
    assert renamed(demo_scene, own.applied(demo_scene)) == {}


def test_an_objects_color_is_looked_for_in_any_fair_part_of_an_example():
    picture = np.full((70, 70, 3), 20, np.uint8)
    picture[:35] = (200, 120, 40)  # a table's top, over the shadow beneath it
    taught = TaughtClass("table", np.zeros(0), (cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes(),))
    assert taught.color_distance((200, 120, 40)) < 0.05
    assert taught.color_distance((40, 120, 200)) > 0.5


def test_a_damaged_class_is_named_at_the_start_and_later_changes_nothing(tmp_path, caplog):
    config = PerceptionConfig(classes_folder=str(tmp_path))
    running = OwnClasses(config)
    (tmp_path / "bad.safetensors").write_text("not a class")
    assert not running
    assert "bad.safetensors" in caplog.text
    with pytest.raises(InputError, match=r"bad\.safetensors"):
        OwnClasses(config)

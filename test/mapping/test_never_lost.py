"""What is mapped stays, unless a view shows that it has gone."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import STAGED, Stage
from walks import STANDS, Walk

from refer_nodes.errors import InputError
from refer_nodes.frame import Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import rigid
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.fusion import add_scan
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.scene import Scene, SceneObject

ALL = sorted(STAGED)


def labels(things):
    return sorted(item.label for item in things)


def listing(things):
    return [(item.id, item.label, round(item.score, 3), *np.round(item.box.center, 2)) for item in things]


@pytest.fixture(scope="module")
def mapped():
    walk = Walk()
    assert labels(walk.see(Stage())) == ALL
    return walk.pipeline.scene()


def lit(change):
    return lambda frame: replace(frame, color=change(frame.color.astype(int)).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("light", "left"),
    [
        (lambda color: color // 64, ALL),
        (lambda color: color // 20 + np.random.default_rng(0).integers(0, 20, color.shape), ALL),
        (lambda color: color * 30 + 200, ALL),
        (lambda color: color, []),
    ],
    ids=["dark", "dark and noisy", "dazzled", "lit"],
)
def test_only_a_view_that_could_show_an_object_speaks_against_it(light, left):
    walk, stage = Walk(), Stage()
    walk.see(stage, STANDS[1:4])
    before = walk.pipeline.scene().cloud
    assert labels(walk.see(stage, [0.0] * 12, change=lit(light), blind=True)) == left
    after = walk.pipeline.scene().cloud
    assert after.colors[after.tree.query(before.points)[1]].mean() == pytest.approx(before.colors.mean(), abs=8)


def test_depth_shows_in_the_dark_that_an_object_has_gone(mapped):
    dark = lit(lambda color: color // 64)
    assert labels(Walk(mapped).see(Stage(("table", "bowl")), STANDS, change=dark, blind=True)) == ["bowl", "table"]


def test_a_loaded_map_answers_while_tf_is_missing(mapped):
    things = Walk(mapped).see(Stage(("bowl",)), [0.0], change=lambda frame: replace(frame, map_from_camera=None))
    assert listing(things) == listing(mapped.things)


def test_a_map_of_another_frame_is_kept_and_not_added_to(mapped):
    walk = Walk(replace(mapped, frame_id="odom"))
    with pytest.raises(InputError, match="map_frame:=odom"):
        walk.see(Stage(), [0.0])
    assert (walk.pipeline.scene().frame_id, listing(walk.pipeline.scene().things)) == ("odom", listing(mapped.things))


def test_a_listed_object_is_not_mapped_again_when_it_is_seen():
    names = {"table": "Bob's DiningTable", "refrigerator": "the cold one"}
    listed = [SceneObject(name, name, STAGED[label][1].moved(0, np.full(3, 0.04))) for label, name in names.items()]
    things = Walk(Scene(tuple(listed))).see(Stage())
    assert labels(things) == sorted([*names.values(), "bowl"])
    assert [item.box for item in things[:2]] == [item.box for item in listed]


def without(cloud, label):
    return cloud[~STAGED[label][1].contains(cloud.points, 0.1)]


def after_scans(mapped, points):
    objects = evidence_of(mapped)
    for _ in range(12):
        add_scan(objects, Scan(Cloud(points), whole=True), [], 0.0)
    return scene_of(objects)


def test_a_colourless_cloud_erases_nothing_that_it_holds_or_does_not_cover(mapped):
    points = mapped.cloud.points
    for part in (points, points[points[:, 0] < -1.0], points + np.array([0, 0, 3.2])):
        scene = after_scans(mapped, part)
        assert labels(scene.things) == ALL
        assert len(scene.cloud) >= 0.98 * len(points)


def test_a_whole_cloud_shows_that_an_object_has_gone(mapped):
    floor = np.stack(np.meshgrid(*[np.arange(-3, 3, 0.05)] * 2, [0.0]), axis=-1).reshape(-1, 3)
    points = np.vstack([without(mapped.cloud, "refrigerator").points, floor])
    assert labels(after_scans(mapped, points).things) == ["bowl", "table"]


@pytest.mark.parametrize("error", [0.6, 1.5])
def test_a_loaded_map_and_its_edits_outlast_the_time_before_the_robot_is_localised(mapped, error):
    walk, stage = Walk(mapped), Stage()
    table = next(item for item in mapped.things if item.label == "table")
    walk.pipeline.edit("rename", [str(table.id)], "Bob's table")
    before = listing(walk.pipeline.scene().things)
    walk.see(stage, [0.0] * 5, map_from_odom=rigid((error, 0, 0), (0, 0, 0, 1)))
    things = walk.see(stage, [0.0], map_from_odom=np.eye(4), heading=-np.pi / 2)
    # The last view is evidence too, so a score may move.
    assert [row[:2] + row[3:] for row in listing(things)[: len(before)]] == [row[:2] + row[3:] for row in before]


def test_a_scene_can_be_pickled_with_its_evidence(mapped):
    assert listing(scene_of(evidence_of(pickle.loads(pickle.dumps(mapped)))).things) == listing(mapped.things)


def test_what_is_detected_in_the_dark_changes_no_colour(mapped):
    after = Walk(mapped).see(Stage(), [0.0] * 8, change=lit(lambda color: color // 64))
    assert [item.color for item in after] == [item.color for item in mapped.things]

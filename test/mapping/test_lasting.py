"""A map through changes of the room, and of the robot's idea of where it is."""

from dataclasses import replace

import numpy as np
import pytest
from support import BROWN, STAGED, Stage
from walks import STANDS, Walk

from refer_nodes.geometry.boxes import Box, aligned_iou
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import apply, rigid


def test_what_is_moved_does_not_remain_twice():
    walk, (kind, box, paint) = Walk(), STAGED["refrigerator"]
    walk.see(Stage(("refrigerator",)))
    moved = box.moved(0, np.array([-2.0, 0, 0]))
    (fridge,) = walk.see(Stage([("refrigerator", kind, moved, paint)]), STANDS * 2)
    assert aligned_iou(fridge.box, moved) > 0.5


def test_chairs_in_a_row_stay_apart():
    row = [Box((0.56 * place, 1.5, 0.42), (0.5, 0.5, 0.84)) for place in range(-1, 3)]
    chairs = Walk().see(Stage([("chair", "dishwasher", box, BROWN) for box in row]), masks=True)
    assert [max(aligned_iou(chair.box, box) for chair in chairs) > 0.5 for box in row] == [True] * len(chairs)


def test_a_long_table_seen_in_parts_is_one():
    table = Box((0.0, 1.0, 0.375), (4.4, 0.8, 0.75))
    (found,) = Walk().see(Stage([("table", "table", table, BROWN)]), STANDS, y=-0.6, heading=np.pi / 2)
    assert aligned_iou(found.box, table) > 0.7


@pytest.mark.parametrize("jump", [rigid((3, -2, 0), (0, 0, 0.3, 1)), rigid((0.5, 0.3, 0), (0, 0, 0, 1))])
def test_a_jump_of_the_localiser_leaves_no_ghosts(jump):
    walk, stage = Walk(), Stage()
    before = {item.id for item in walk.see(stage, map_from_odom=np.eye(4))}
    after = walk.see(stage, STANDS[:1], map_from_odom=jump)
    assert {item.id for item in after} == before
    for item in after:
        assert item.box.center == pytest.approx((jump @ [*STAGED[item.label][1].center, 1])[:3], abs=0.15)


def test_the_localisers_correction_is_read_from_tf():
    tree, correction = TransformTree(), rigid((1, 2, 0), (0, 0, 0, 1))
    for stamp in (1.0, 2.0):
        tree.add("map", "odom", correction, stamp)
        tree.add("odom", "base", rigid((stamp, 0, 0), (0, 0, 0, 1)), stamp)
    np.testing.assert_allclose(tree.correction("map", "base", 1.5), correction)
    assert tree.correction("odom", "base", 1.5) is None


def test_memory_follows_the_area_and_not_the_time():
    walk, stage = Walk(), Stage()
    sizes = []
    for _ in range(3):
        things = walk.see(stage, STANDS * 2)
        sizes.append(len(walk.pipeline.scene().cloud) + sum(len(item.cloud) for item in things))
    assert sizes[2] < 1.05 * sizes[1]


def off_walls(scene, jump):
    """How far the farthest mapped wall lies from the room's true ones, once those are moved by `jump`."""
    centers = apply(np.linalg.inv(jump), np.array([item.box.center for item in scene.objects if item.label == "wall"]))
    return np.abs(np.abs(centers[:, :2]) - (3, 2.5)).min(axis=1).max()


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("jump", [rigid((0.4, 0.3, 0), (0, 0, 0.02, 1)), rigid((3, -2, 0), (0, 0, 0.3, 1))])
def test_objects_walls_and_obstacles_follow_a_jump_together(jump, loaded):
    far = rigid((40, 0, 0), (0, 0, 0, 1))
    elsewhere = Walk()
    elsewhere.see(Stage(), [0.0], change=lambda frame: replace(frame, map_from_camera=far @ frame.map_from_camera))
    old = elsewhere.pipeline.scene()
    walk = Walk(old if loaded else None)
    walk.see(Stage(), [0.0] * 3, map_from_odom=np.eye(4))
    before = walk.pipeline.scene().cloud.points
    # It looks the other way, so that nothing is put right by being seen again.
    things = walk.see(Stage(), [0.0], map_from_odom=jump, heading=-np.pi / 2)
    scene = walk.pipeline.scene()
    here = replace(scene, objects=tuple(item for item in scene.objects if item.box.center[0] < 20))
    assert off_walls(here, jump) < 0.08
    assert np.quantile(scene.cloud.tree.query(apply(jump, before[before[:, 0] < 20]))[0], 0.9) < 0.05
    for item in here.things:
        assert item.box.center == pytest.approx(apply(jump, np.array(STAGED[item.label][1].center)), abs=0.2)
    if loaded:
        np.testing.assert_allclose(
            [item.box.center for item in things[:3]], [one.box.center for one in old.things], atol=0.01
        )
        assert scene.cloud.tree.query(old.cloud.points)[0].max() < 0.05


def test_the_end_of_a_thing_that_one_view_alone_reached_is_part_of_it():
    table, walk = Box((0.0, 1.0, 0.375), (3.0, 0.8, 0.75)), Walk()
    stage = Stage([("table", "table", table, BROWN)])
    (found,) = walk.see(stage, [1.5] * 4 + [0.1], y=-1.0, heading=np.pi / 2, masks=True)
    assert found.box.size[0] > 2.7

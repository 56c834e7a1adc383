from dataclasses import replace

import numpy as np
import pytest
from support import BLUE, RED, STAGED, Stage
from walks import Walk

from refer_nodes.dialogue.goals import Goals
from refer_nodes.frame import Capture
from refer_nodes.geometry.boxes import Box, aligned_iou
from refer_nodes.geometry.transforms import rigid
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.fusion import add_view
from refer_nodes.mapping.keyframes import KeyframeGate
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.perception.cutting import cut_out
from refer_nodes.perception.instances import Detection
from refer_nodes.perception.planes import level_pose
from refer_nodes.perception.surface import surface_of

STANDS = (-1.5, -0.7, 0.0, 0.8, 1.6)


@pytest.fixture(scope="module")
def views():
    stage = Stage()
    return [stage.view(x) for x in STANDS]


def fuse(views, into=None, world_from_map=None):
    objects = into or Evidence()
    for frame, detections in views:
        pose = frame.map_from_camera if world_from_map is None else world_from_map @ frame.map_from_camera
        floor = objects.structure.floor_below(pose[2, 3])
        add_view(
            objects,
            frame,
            cut_out(
                surface_of(frame, pose, 6.0),
                detections,
                frozenset({"person"}),
                floor,
                objects.structure.walls_on(floor),
            ),
        )
    return objects


def by_label(objects):
    things = scene_of(objects).things
    assert len({item.label for item in things}) == len(things), "an object was mapped twice"
    return {item.label: item for item in things}


def test_each_object_is_mapped_once_with_a_tight_turned_box(views):
    objects = fuse(views[:1])
    first_ids = {label: item.id for label, item in by_label(objects).items()}
    found = by_label(fuse(views[1:], objects))
    assert {label: item.id for label, item in found.items()} == first_ids
    for label, (_, box, paint) in STAGED.items():
        assert aligned_iou(found[label].box, box) > (0.4 if label == "bowl" else 0.65), label
        assert np.argmax(found[label].color) == np.argmax(paint)
    assert found["table"].box.yaw == pytest.approx(0.4, abs=0.05)
    assert found["bowl"].box.bottom > 0.74, "it took in the table beneath it"


def test_floor_and_walls_are_kept(views):
    structure = [item for item in scene_of(fuse(views)).objects if item.is_structure]
    assert [item.box.top for item in structure if item.label == "floor"] == [pytest.approx(0, abs=0.02)]
    assert any(item.label == "wall" and abs(item.box.center[1] - 2.5) < 0.05 for item in structure)


def test_a_detection_that_other_views_contradict_is_dropped(views):
    def fridge_as(label, view):
        return view[0], [replace(found, label=label) for found in view[1] if found.label == "refrigerator"]

    objects = fuse([fridge_as("wardrobe", views[2])])
    assert set(by_label(objects)) == {"wardrobe"}, "a lone frame still answers"
    assert by_label(fuse([(frame, []) for frame, _ in views], objects)) == {}

    relabelled = by_label(
        fuse([fridge_as("wardrobe", views[0]), *(fridge_as("refrigerator", view) for view in views[1:])])
    )
    assert relabelled["refrigerator"].label_evidence == pytest.approx({"refrigerator": 0.8, "wardrobe": 0.2})


def test_a_fixed_camera_keeps_its_objects_and_notices_one_taken_away(views):
    objects = fuse([views[2]] * 15)
    assert set(by_label(objects)) == set(STAGED)
    assert set(by_label(fuse([Stage(("table", "bowl")).view(0.0)] * 3, objects))) == {"table", "bowl"}


def test_people_and_a_floor_taken_for_a_table_are_not_mapped():
    frame, (fridge,) = Stage(("refrigerator",)).view()
    assert (
        by_label(fuse([(frame, [replace(fridge, label="person"), Detection("table", 0.95, (0, 130, 320, 240))])])) == {}
    )


def test_a_black_screen_that_returns_no_depth_is_placed_by_its_surround():
    frame, _ = Stage(()).view()
    frame.depth[20:55, 90:150] = 0
    assert by_label(fuse([(frame, [Detection("tv", 0.95, (90, 20, 150, 55))])]))["tv"].box.center[1] == pytest.approx(
        2.5, abs=0.06
    )


def test_the_maps_origin_and_yaw_do_not_matter(views):
    moved = by_label(fuse(views, world_from_map=rigid((30, -7, 2.5), (0, 0, np.sin(0.26), np.cos(0.26)))))
    assert moved.keys() == STAGED.keys()
    for label, item in by_label(fuse(views)).items():
        assert moved[label].box.center == pytest.approx(item.box.moved(0.52, np.array([30, -7, 2.5])).center, abs=0.05)


def test_a_loaded_map_can_be_extended(views):
    saved = scene_of(
        fuse([(frame, [found for found in seen if found.label != "refrigerator"]) for frame, seen in views[:2]])
    )
    extended = by_label(fuse(views, evidence_of(saved)))
    assert {item.label: item.id for item in saved.things}.items() < {
        label: item.id for label, item in extended.items()
    }.items()


def test_up_is_found_from_the_floor(views):
    frame = views[0][0]
    np.testing.assert_allclose(level_pose(frame, 6.0)[2], frame.map_from_camera[2], atol=0.04)


def test_the_goal_stands_free_and_faces_the_object(views):
    scene = scene_of(fuse(views))
    table = STAGED["table"][1]
    (mapped,) = (item for item in scene.things if item.label == "table")
    stand = Goals(scene).to(mapped)
    spot = np.array([stand.x, stand.y, 0.3])
    assert table.contains(spot, 1.0)
    assert not any(box.contains(spot, 0.25) for _, box, _ in STAGED.values())
    assert stand.yaw == pytest.approx(np.arctan2(mapped.box.center[1] - stand.y, mapped.box.center[0] - stand.x))


def test_keyframes_need_motion_or_patience():
    gate = KeyframeGate()
    moments = [(10.0, 0.0), (10.2, 1.0), (11.0, 0.1), (11.5, 0.5), (14.6, 0.5), (3.0, 0.5)]
    assert [gate.admits(Capture(stamp, rigid((x, 0, 0), (0, 0, 0, 1)), None)) for stamp, x in moments] == [
        True,
        False,
        False,
        True,
        True,
        True,
    ]


def test_a_phone_on_a_poster_is_no_phone():
    poster = ("poster", "whiteboard", Box((0.5, 2.48, 1.3), (1.2, 0.03, 0.9)), BLUE)
    phone = ("cell phone", "dishwasher", Box((0.6, 2.464, 1.3), (0.14, 0.002, 0.2)), RED)
    things = Walk().see(Stage([poster, phone]), (0.0, 0.4, 0.8), y=0.6, masks=True)
    assert [item.label for item in things] == ["poster"]

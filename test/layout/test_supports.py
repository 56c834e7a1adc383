"""What objects rest on or in, and furniture that turns a corner."""

import random
import time
from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from support import BEIGE, BLUE, BROWN, RED, Stage, lounge, thing, write_object_list
from walks import Walk

from refer_nodes import msg
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.object_layout import ObjectLayout
from refer_nodes.geometry.relations import spatial_relations
from refer_nodes.layout.arms import arms_of
from refer_nodes.layout.supports import with_supports
from refer_nodes.mapping.storage import load_map, save_map
from refer_nodes.ros.conversions import scene_from, scene_message
from refer_nodes.scene import Scene, SceneObject
from training.rooms.crowded import crowded_room

# The table is as high as the counter, so that heights cannot tell which one a mug is on.
KITCHEN = [
    ("counter", "dishwasher", Box((0.2, 2.1, 0.45), (2.8, 0.6, 0.9)), BEIGE),
    ("counter", "dishwasher", Box((1.3, 0.9, 0.45), (0.6, 1.8, 0.9)), BEIGE),
    ("table", "table", Box((-0.1, 0.7, 0.45), (0.9, 0.8, 0.9)), BROWN),
    ("mug", "candle", Box((-0.1, 0.7, 0.97), (0.14, 0.14, 0.14)), RED),
    ("mug", "candle", Box((1.3, 0.5, 0.97), (0.14, 0.14, 0.14)), BLUE),
]


class Kitchen(Stage):
    def view(self, *args, **kwargs):
        """The counter's two arms are detected as one thing."""
        frame, found = super().view(*args, **kwargs, masks=True)
        mask = np.any([one.mask for one in found if one.label == "counter"], axis=0)
        rows, columns = np.nonzero(mask)
        counter = replace(found[0], box=(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), mask=mask)
        return frame, [counter, *(one for one in found if one.label != "counter")]


@pytest.fixture(scope="module")
def kitchen():
    walk = Walk()
    walk.see(Kitchen(KITCHEN))
    return walk.pipeline.scene()


def parts_of(scene):
    """The counter, the table, and the mug on each."""
    mugs = sorted((item for item in scene.things if item.label == "mug"), key=lambda item: -item.box.center[0])
    (counter,), (table,) = ([item for item in scene.things if item.label == label] for label in ("counter", "table"))
    return counter, table, *mugs


def test_an_l_shaped_counter_leaves_out_the_table_in_its_corner(kitchen):
    counter, table, on_counter, on_table = parts_of(kitchen)
    assert (len(counter.arms), counter.box) == (2, counter.arms[0])
    assert not any(arm.contains(table.box.corners()).any() for arm in counter.arms)
    assert np.any([arm.contains(counter.cloud.points, 0.1) for arm in counter.arms], axis=0).mean() > 0.95
    assert (on_counter.support, on_table.support) == (("on", counter.id), ("on", table.id))
    assert counter.support == table.support == ("on", "floor")
    on = spatial_relations(ObjectLayout([counter, table, on_counter, on_table]))["on"]
    assert np.argwhere(on).tolist() == [[2, 0], [3, 1]]


def listed_kitchen():
    """A list has only the box round the whole counter."""
    return Scene(
        (
            thing(1, "counter", 0.2, 1.2, (2.8, 2.4, 0.9), color=BEIGE),
            thing(2, "table", -0.1, 0.7, (0.9, 0.8, 0.75), color=BROWN),
            thing(3, "mug", -0.1, 0.7, (0.1, 0.1, 0.12), 0.75, RED),
            thing(4, "mug", 1.3, 0.5, (0.1, 0.1, 0.12), 0.9, BLUE),
        )
    )


@pytest.mark.parametrize("source", ["map", "list"])
def test_each_mug_is_found_and_described_by_what_it_is_on(refer, kitchen, source):
    scene = kitchen if source == "map" else with_supports(listed_kitchen())
    phrases = {caption.object.id: caption.phrase for caption in refer.caption(scene)}
    for mug, holder in zip(parts_of(scene)[2:], ("counter", "table"), strict=True):
        answer = refer.ground(scene, f"the mug on the {holder}")
        assert (answer.status, answer.best.id) == ("found", mug.id)
        assert " on " in phrases[mug.id]
        assert phrases[mug.id].endswith(holder)


def test_supports_and_arms_are_saved(kitchen, tmp_path):
    save_map(kitchen, tmp_path / "kitchen.map")
    loaded = load_map(tmp_path / "kitchen.map")
    assert [item.to_json() for item in loaded.objects] == [item.to_json() for item in kitchen.objects]
    counter, table, _, mug = parts_of(loaded)
    assert mug.to_json()["support"] == {"relation": "on", "id": table.id}
    assert len(counter.to_json()["arms"]) == 2


def test_supports_and_arms_survive_the_wire(kitchen):
    sent = serialize_message(scene_message(kitchen, Header(frame_id="map")))
    received = scene_from(deserialize_message(sent, msg.ObjectArray))
    assert [item.to_json() for item in received.objects] == [item.to_json() for item in kitchen.objects]


@pytest.mark.parametrize(
    ("hollow", "arms"),
    [
        (lambda x, y: x > 9, 0),
        (lambda x, y: (x < 0.9) & (y < 0.4), 2),
        (lambda x, y: (np.abs(x) < 0.9) & (y < 0.4), 3),
        (lambda x, y: (x < 1.45) & (y < 0.95), 0),
    ],
    ids=["solid", "L", "U", "two seen faces of a cupboard"],
)
def test_arms_follow_the_surface(hollow, arms):
    box = Box((4, -2, 0.45), (3, 2, 0.9), 0.6)
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (20_000, 3)) * box.size
    assert len(arms_of(box, box.to_map(points[~hollow(*points.T[:2])]))) == arms


def test_a_list_says_what_is_on_or_in_what(refer, tmp_path):
    more = (
        thing("milk", "bottle", -1.2, -2.1, (0.1, 0.1, 0.25), 0.8),
        thing("tucked chair", "chair", 1.6, 0.3, (0.5, 0.5, 0.9)),
        thing("notice", "sign", 1.0, -2.44, (0.3, 0.02, 0.4), 1.3),
        thing("mirror", "mirror", 2.2, 0, (0.03, 0.6, 0.8), 0.8),
        thing("tray", "tray", 1.8, -0.4, (0.4, 0.3, 0.03), 0.75),
        thing("glass", "cup", 1.8, -0.4, (0.08, 0.08, 0.1), 0.78),
    )
    scene = refer.map(write_object_list(Scene(lounge().objects + more), tmp_path / "room.json"))
    assert {item.id: item.support for item in scene.objects if item.support != ("on", "floor")} == {
        "backpack": ("on", "couch"),
        "cup on table": ("on", "table"),
        "milk": ("in", "fridge"),
        "tray": ("on", "table"),
        "glass": ("on", "tray"),
        "window": None,
        "notice": None,
        "mirror": None,
        "floor": None,
    }


def test_generated_rooms_have_their_true_supports():
    right = []
    for seed in range(20):
        items = crowded_room(random.Random(seed), lambda kind: True).items
        scene = with_supports(Scene(tuple(SceneObject(n, one.kind.name, one.box) for n, one in enumerate(items))))
        for true, found in zip(items, scene.objects, strict=True):
            if true.support and not true.support.is_structure:
                right.append(found.support is not None and items[found.support.id] is true.support)
    assert len(right) > 100
    assert np.mean(right) > 0.98


def test_time_grows_with_the_number_of_objects():
    def seconds(rooms):
        shifts = (np.array([8.0 * (room % 30), 8.0 * (room // 30), 0]) for room in range(rooms))
        objects = [(item, shift) for shift in shifts for item in lounge().objects]
        scene = Scene(tuple(replace(one, id=n, box=one.box.moved(0, shift)) for n, (one, shift) in enumerate(objects)))
        start = time.process_time()
        with_supports(scene)
        return time.process_time() - start

    assert seconds(700) < 40 * seconds(70)  # every pair would take 100 times as long

import math
import random
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import thing

from refer_nodes.classes.priors import class_among
from refer_nodes.geometry.boxes import Box, yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.layout.place_model import shipped_model
from refer_nodes.layout.places import linked_storeys, with_places
from refer_nodes.scene import Scene, SceneObject
from training.places.reports import SETTINGS, reported
from training.rooms.flats import generated_flat


def bedroom(prefix, x=0.0, floor=0.0):
    """Three metres square about (x, 0)."""
    return (
        thing(f"{prefix}1", "bed", x, 0.4, (1.4, 2.0, 0.6), floor),
        thing(f"{prefix}2", "pillow", x, 1.1, (0.5, 0.3, 0.2), floor + 0.6),
        thing(f"{prefix}3", "nightstand", x - 1.1, 1.1, (0.5, 0.4, 0.55), floor),
        thing(f"{prefix}4", "nightstand", x + 1.1, 1.1, (0.5, 0.4, 0.55), floor),
        thing(f"{prefix}5", "dresser", x, -1.2, (1.0, 0.5, 0.9), floor),
    )


def kitchen(prefix, x=0.0, floor=0.0):
    return (
        thing(f"{prefix}1", "counter", x, 1.1, (1.4, 0.6, 0.9), floor),
        thing(f"{prefix}2", "kettle", x, 1.1, (0.2, 0.2, 0.25), floor + 0.9),
        thing(f"{prefix}3", "refrigerator", x - 1.1, 1.1, (0.7, 0.6, 1.8), floor),
        thing(f"{prefix}4", "stove", x + 1.1, 1.1, (0.7, 0.6, 0.9), floor),
    )


def walls(*xs):
    """Across at each x, and along both sides."""
    across = [thing(f"wall at {x}", "wall", x, 0, (0.1, 3, 2.5)) for x in xs]
    along = [thing(f"wall by {y}", "wall", (xs[0] + xs[-1]) / 2, y, (xs[-1] - xs[0], 0.1, 2.5)) for y in (-1.5, 1.5)]
    return (*across, *along)


def places(scene):
    return {item.id: item.place for item in with_places(scene).objects}


def by_prefix(objects):
    found = {}
    for item in with_places(Scene(objects)).things:
        found.setdefault(item.id[0], set()).add(item.place)
    return found


@cache
def flat(seed, setting):
    rng = random.Random(seed)
    return reported(generated_flat(rng), setting, rng).scene


def test_a_wall_with_a_doorway_parts_two_rooms_of_a_kind():
    between = thing("between", "wall", 1.5, 0.5, (0.1, 2, 2.5))
    objects = (*bedroom("a"), *bedroom("b", 3), *walls(-1.5, 4.5), between)
    assert by_prefix(objects) == {"a": {"bedroom"}, "b": {"bedroom 2"}}


def test_an_open_plan_is_divided_by_what_stands_there():
    sitting = (
        thing("s1", "couch", 4, 1.0, (2, 0.9, 0.8)),
        thing("s2", "coffee table", 4, 0, (1, 0.6, 0.4)),
        thing("s3", "tv stand", 4, -1.2, (1.3, 0.4, 0.5)),
        thing("s4", "tv", 4, -1.2, (1, 0.1, 0.6), 0.5),
    )
    assert by_prefix((*kitchen("k"), *sitting, *walls(-1.5, 5.5))) == {"k": {"kitchen"}, "s": {"living room"}}


def test_storeys_are_apart():
    floors = [thing(f"floor {z}", "floor", 0, 0, (3, 3, 0.04), z - 0.04) for z in (0, 3)]
    upstairs = bedroom("b", floor=2.8)  # a little below its own floor
    assert by_prefix((*kitchen("k"), *upstairs, *floors)) == {"k": {"kitchen"}, "b": {"bedroom"}}


def test_floors_at_one_height_are_one_storey():
    floors = [thing(f"floor {z}", "floor", 0, 0, (3, 3, 0.04), z) for z in (-0.04, 0.5)]
    assert by_prefix((*bedroom("b"), *floors)) == {"b": {"bedroom"}}


def test_a_place_keeps_its_number_when_a_larger_one_is_found():
    rooms = (*bedroom("a")[:3], *bedroom("b", -20))
    numbered = tuple(replace(item, id=number) for number, item in enumerate(rooms, 7))
    before, after = places(Scene(numbered[:3])), places(Scene(numbered))
    assert (before[7], after[7], after[10]) == ("bedroom", "bedroom", "bedroom 2")


def test_a_wall_that_only_the_cloud_holds_cuts_links():
    y, z = np.mgrid[-1.5:1.5:0.05, 0:2.5:0.05].reshape(2, -1)
    points = np.vstack([np.column_stack([np.full_like(y, 1.5), y, z]), [[np.nan, 0, 1.5], [0, 0, np.nan]]])
    objects = (*bedroom("a"), *bedroom("b", 3))
    bare, seen = (next(linked_storeys(Scene(objects, cloud))).links for cloud in (None, Cloud(points)))
    across = (seen.first < 5) != (seen.second < 5)
    assert ((seen.cut - bare.cut).max(axis=1) > 0.99).tolist() == across.tolist()


@pytest.mark.parametrize("labels", [[], ["wall"], ["floor"], ["box"], ["plant", "box"], ["flux capacitor"] * 9, ["?"]])
def test_no_name_where_the_contents_do_not_say(labels):
    objects = tuple(
        replace(thing(index, label, index / 2, 0, (0.4, 0.4, 0.4)), place="stale") for index, label in enumerate(labels)
    )
    assert [item.place for item in with_places(Scene(objects)).objects] == [""] * len(labels)


def test_only_things_with_a_place_write_one():
    bed, *_, wall = with_places(Scene((*bedroom("b"), *walls(-1.5, 1.5)))).objects
    assert bed.to_json()["place"] == "bedroom"
    assert "place" not in wall.to_json()


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("CoffeeTable", "coffee table"),
        ("Sofas", "couch"),
        ("fridge_2", "refrigerator"),
        ("old office chair", "office chair"),
        ("boxes", "box"),
        ("冷蔵庫", ""),
    ],
)
def test_labels_in_other_words(label, name):
    assert class_among(label, shipped_model().classes, shipped_model().synonyms) == name


def test_every_fitted_class_is_found_by_its_name():
    """Fails when the class data renames a class or makes it a synonym: the model must then be fitted again."""
    model = shipped_model()
    assert [class_among(name, model.classes, model.synonyms) for name in model.classes] == list(model.classes)


@settings(max_examples=30)
@given(
    st.integers(0, 2),
    st.sampled_from(SETTINGS),
    st.floats(-math.pi, math.pi),
    st.tuples(st.floats(-5e6, 5e6), st.floats(-5e6, 5e6), st.floats(-1e3, 1e3)),
    st.integers(),
)
def test_origin_yaw_and_order_do_not_matter(seed, setting, yaw, shift, order):
    scene = flat(seed, setting)
    objects = [replace(item, box=item.box.moved(yaw, np.array(shift))) for item in scene.objects]
    random.Random(order).shuffle(objects)
    cloud = scene.cloud and Cloud(scene.cloud.points @ yaw_rotation(yaw).T + shift)
    assert places(Scene(tuple(objects), cloud)) == places(scene)


_COORDINATE = st.one_of(st.integers(-2, 2), st.floats(-1e8, 1e8))
_LENGTH = st.one_of(st.floats(0, 3), st.floats(0, 1e4))
_BOX = st.builds(Box, st.tuples(*[_COORDINATE] * 3), st.tuples(*[_LENGTH] * 3), st.floats(-7, 7))


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(st.sampled_from(["wall", "floor", "bed", "toilet", "door", "x"]), _BOX, st.floats(0, 1))))
def test_any_list_keeps_its_objects_and_is_numbered_without_gaps(entries):
    scene = Scene(tuple(SceneObject(index, *entry) for index, entry in enumerate(entries)))
    placed = with_places(scene).objects
    assert [(item.label, item.box, item.score) for item in placed] == entries
    assert not any(item.place for item in placed if item.is_structure)
    names = {item.place for item in placed} - {""}
    for kind in shipped_model().places:
        count = sum(name.startswith(kind) for name in names)
        assert {f"{kind} {number}".removesuffix(" 1") for number in range(1, count + 1)} <= names


def test_rooms_kilometres_apart_take_little_memory():
    scene = Scene(tuple(item for number in range(400) for item in bedroom(f"{number}-", 1000.0 * number)))
    assert len(set(places(scene).values())) == 400
    tracemalloc.start()
    with_places(scene)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # one float for each pair of objects would be more


def test_a_short_list_loads_no_large_library():
    code = """
import sys
from refer_nodes.geometry.boxes import Box
from refer_nodes.layout.places import with_places
from refer_nodes.scene import Scene, SceneObject
print(with_places(Scene((SceneObject(1, "bed", Box((0, 0, 0), (2, 2, 1))),))).objects[0].place)
print(*{"torch", "cv2", "skimage", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["bedroom"]

"""Edits outlast later views and saving."""

import pytest
from support import BROWN, Stage, lounge, thing, write_object_list
from walks import STANDS, Walk

from refer_nodes.cli.main import main
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.mapping.storage import load_map, save_map
from refer_nodes.scene import Scene

ROW = [Box((0.56 * place, 1.5, 0.42), (0.5, 0.5, 0.84)) for place in range(3)]


@pytest.fixture(scope="module")
def stage():
    return Stage([("chair", "dishwasher", box, BROWN) for box in ROW])


@pytest.fixture(scope="module")
def mapped(stage):
    walk = Walk()
    assert len(walk.see(stage, STANDS[1:4], masks=True)) == 3
    return walk.pipeline.scene()


def ids_of(scene):
    return [str(item.id) for item in sorted(scene.things, key=lambda item: item.box.center[0])]


def names_and_widths(things):
    return [
        (item.label, round(max(item.box.size[:2]) * 2) / 2) for item in sorted(things, key=lambda one: one.box.center)
    ]


CHAIR = ("chair", 0.5)


@pytest.mark.parametrize("with_evidence", [True, False], ids=["format 2", "format 1"])
@pytest.mark.parametrize(
    ("action", "count", "name", "expected"),
    [
        ("rename", 1, " Bob's  throne", [("Bob's throne", 0.5), CHAIR, CHAIR]),
        ("merge", 2, "", [("chair", 1.0), CHAIR]),
        ("remove", 2, "", [CHAIR]),
    ],
)
def test_an_edit_outlasts_saving_and_later_views(stage, mapped, tmp_path, with_evidence, action, count, name, expected):
    walk = Walk(mapped if with_evidence else mapped.backed_by(None))
    walk.pipeline.edit(action, ids_of(mapped)[:count], name)
    assert names_and_widths(walk.pipeline.scene().things) == expected
    save_map(walk.pipeline.scene(), tmp_path / "room.map")
    assert names_and_widths(load_map(tmp_path / "room.map").things) == expected
    assert names_and_widths(Walk(load_map(tmp_path / "room.map")).see(stage, STANDS, masks=True)) == expected


def test_a_named_object_goes_only_when_its_place_is_seen_empty(stage, mapped):
    walk = Walk(mapped)
    walk.pipeline.edit("rename", ids_of(mapped)[:1], "throne")
    assert [item.label for item in walk.see(stage, STANDS[1:4] * 3, blind=True)] == ["throne"]
    assert walk.see(Stage(()), STANDS[1:4]) == []


@pytest.mark.parametrize(
    ("action", "ids", "name", "cause"),
    [
        ("paint", ["table"], "", "one of rename"),
        ("rename", ["table"], " ", "a name of 1 to 200"),
        ("rename", ["table"], "a\x1b[2J", "a name of"),
        ("rename", ["table"], "Floor", "no object's name"),
        ("merge", ["table", "table"], "", "different ids"),
        ("remove", ["table", "floor"], "", "no object 'floor'"),
    ],
)
def test_a_bad_edit_changes_nothing(action, ids, name, cause):
    pipeline = Walk(lounge()).pipeline
    before = pipeline.scene()
    with pytest.raises(InputError, match=cause):
        pipeline.edit(action, ids, name)
    assert pipeline.scene() is before


def test_the_command_edits_a_saved_list(tmp_path, refer):
    save_map(lounge(), path := tmp_path / "room.map")
    for words in (
        ["rename", "fridge", "snack", "machine"],
        ["merge", "middle chair", "right chair"],
        ["remove", "door"],
    ):
        assert main(["edit", str(path), *words]) == 0
    assert main(["edit", str(path), "remove", "door"]) == 2
    things = {item.id: item for item in load_map(path).things}
    assert things.keys() == {item.id for item in lounge().things} - {"right chair", "door"}
    assert sorted(things["middle chair"].box.size) == pytest.approx([0.5, 0.9, 1.4], abs=0.03)
    assert refer.ground(path, "the snack machine").best.id == "fridge"


def test_a_places_name_outlasts_the_object_that_it_was_given_by(tmp_path, refer):
    bedroom = [thing("bed", "bed", 20, 0, (2, 1.6, 0.6)), thing("stand", "nightstand", 20, 1.2, (0.4, 0.4, 0.5))]
    write_object_list(Scene((*lounge().objects, *bedroom)), tmp_path / "flat.json")
    save_map(scene := refer.map(tmp_path / "flat.json"), path := tmp_path / "flat.map")
    before = {item.id: item.place for item in scene.things}
    assert before["bed"] == before["stand"] == "bedroom" != before["couch"]
    for words in (["name-place", "bed", "Ann's", "room"], ["remove", "bed"]):
        assert main(["edit", str(path), *words]) == 0
    del before["bed"]
    assert {item.id: item.place for item in refer.map(path).things} == before | {"stand": "Ann's room"}

import subprocess
import urllib.request
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
from support import REFER3D, lounge, thing, write_object_list

from refer_nodes.cli.main import main
from refer_nodes.errors import InputError
from refer_nodes.scene import Scene
from refer_nodes.viewer.maps import FileMap
from refer_nodes.viewer.plan import Plan

viser = pytest.importorskip("viser")


@pytest.fixture
def room(tmp_path):
    return write_object_list(lounge(), tmp_path / "room.json")


def test_only_a_local_page_may_connect(serve, refer, room):
    from websockets import InvalidStatus
    from websockets.sync.client import connect

    address = urlsplit(serve(FileMap(refer, room)).url)
    assert address.hostname == "127.0.0.1"

    def open_from(origin):
        protocols = [f"viser-v{viser.__version__}"]
        connect(f"ws://{address.netloc}", origin=origin, subprotocols=protocols, proxy=None).close()

    open_from(address.geturl())
    open_from("http://localhost:9000")
    for origin in ("https://site.invalid", "http://localhost.site.invalid", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            open_from(origin)


def test_the_command_says_where_it_is_and_ends_quietly(room):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([REFER3D, "view", room, "--port", "0"], **pipes) as process:
        try:
            url = process.stdout.readline().split()[4]
            assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200
        finally:
            process.terminate()
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("nowhere", "no file or folder"), ("--port 70000", "65535"), ("a --namespace b", "not both")],
)
def test_bad_arguments(arguments, cause, capsys, monkeypatch):
    monkeypatch.setattr("refer_nodes.cli.view.stop_on_signals", lambda: None)
    assert main(["view", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err


def test_what_is_no_saved_map_is_not_overwritten(refer, room):
    before = room.read_bytes()
    with pytest.raises(InputError, match="is no saved map"):
        FileMap(refer, room).edit("remove", ["couch"], "")
    assert room.read_bytes() == before


@pytest.mark.parametrize("shift", [(0, 0, 0), (691_000, 5_334_000, 520)])
def test_a_click_picks_the_nearest_object_or_what_lies_on_it(shift):
    plan = Plan(Scene(tuple(replace(one, box=one.box.moved(0.0, np.array(shift))) for one in lounge().objects)))

    def picked(start, direction):
        item = plan.picked(plan.things(0), np.add(start, shift) - plan.origin, np.array(direction))
        return item and item.id

    assert [picked((-2.5, y, 5), (0, 0, -1)) for y in (0.4, -0.5, -1.5)] == ["backpack", "couch", None]
    assert [picked((x, 2.1, 0.3), (1, 0, 0)) for x in (-2, -0.5, 2)] == ["left chair", "middle chair", None]
    assert np.abs(plan.edges(dict.fromkeys(plan.things(0), (0, 0, 0)))[0]).max() < 10


def test_storeys_are_shown_apart_with_their_places():
    upstairs = (
        thing("up", "floor", 0, 0, (6, 5, 0.04), 3),
        replace(thing("bed", "bed", 0, 0, (2, 2, 1), 3), place="attic"),
    )
    plan = Plan(Scene(lounge().objects + upstairs))
    assert ([item.id for item in plan.things(1)], len(plan.things(0))) == (["bed"], len(lounge().things))
    assert ([place.name for place in plan.places(1)], plan.places(0)) == (["attic"], [])
    assert Plan(lounge(), plan).origin is plan.origin
    assert Plan(Scene()).things(0) == []

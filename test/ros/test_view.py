"""What RViz is given to draw."""

import itertools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from support import lounge, thing

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.folder import MapFolder
from refer_nodes.ros.markers import text_marker
from refer_nodes.ros.names import view_frame
from refer_nodes.viz.cutaway import cutaway, shaded
from refer_nodes.viz.signs import PITCH, YAW, callout_place, signs
from refer_nodes.viz.style import WHITE

NOTHING = Cloud.joined([])


def sheet(*ranges, step=0.05):
    axes = [np.arange(low, high + 1e-6, step) for low, high in ranges]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def test_the_cutaway_has_no_ceiling_upper_wall_or_strays():
    kept = [
        sheet((-3, 3), (-2, 2), (0, 0)),
        sheet((3.1, 3.1), (-2, 2), (0, 1.5)),
        sheet((-1, 1), (2.45, 2.45), (1.1, 2.1)),
    ]
    strays = np.random.default_rng(0).uniform((-1.5, -1, 0.4), (1, 1, 1.4), (40, 3))
    cut = [sheet((-3, 3), (-2, 2), (2.6, 2.6)), sheet((3.1, 3.1), (-2, 2), (1.7, 2.6)), strays]
    cut += [sheet((0, 0.2), (-1.8, -1.6), (1, 1)), sheet((-1, 1), (-1, 1), (-1, -1))]  # a scrap, and a reflection
    shown = cutaway(lounge(cloud=Cloud(np.concatenate(kept + cut))))
    assert all((shown.tree.query(points)[0] == 0).mean() > 0.95 for points in kept)  # the last is the window
    assert all(shown.tree.query(points)[0].min() > 0 for points in cut)


def test_a_thin_cloud_is_not_taken_for_noise():
    floor = sheet((-3, 3), (-2, 2), (0, 0), step=0.2)
    assert len(cutaway(lounge(cloud=Cloud(floor)))) == len(floor)
    assert not len(shaded(cutaway(lounge())))


def test_no_surface_is_as_bright_as_a_label():
    colors = shaded(Cloud(np.zeros((3, 3)), np.array([[255, 255, 255], [0, 0, 0], [40, 10, 10]], np.uint8))).colors
    assert colors[0].tolist() == [150] * 3
    assert colors[2, 0] > 40 > 2 * colors[2, 1]


def test_labels_keep_apart():
    things = [*lounge().things[:9], thing("vase", "vase", 1.8, 0, (0.1, 0.1, 0.3), 0.75)]  # on the middle of the table
    assert sorted(sign.text for sign in signs(things, NOTHING)) == sorted(item.label for item in things)
    crowd = signs([thing(n, "bottle", n % 8 / 10, n // 8 / 10, (0.08, 0.08, 0.3)) for n in range(64)], NOTHING)
    assert 2 < len(crowd) < 20
    assert all(math.dist(one.place, other.place) > 0.2 for one, other in itertools.combinations(crowd, 2))


def test_a_label_rises_above_what_would_hide_it():
    cup = thing("cup", "cup", 0, 0, (0.1, 0.1, 0.1))
    shelf = Cloud(sheet((-1, 1), (-1, 1), (0.3, 0.3)))
    assert signs([cup], NOTHING)[0].place[2] < 0.3 < signs([cup], shelf)[0].place[2]


def test_labels_are_placed_for_the_view_that_rviz_opens_with():
    settings = yaml.safe_load((Path(__file__).parents[2] / "config" / "refer.rviz").read_text())
    view, options = (settings["Visualization Manager"][key] for key in ("Views", "Global Options"))
    assert (view["Current"]["Yaw"], view["Current"]["Pitch"], options["Fixed Frame"]) == (YAW, PITCH, view_frame(""))


def test_a_callout_stays_in_the_room_and_off_its_object():
    scene = replace(
        lounge(), objects=(*lounge().objects, thing("wall", "wall", -3, 0, (5, 0.05, 2.5), yaw=math.pi / 2))
    )
    for item in scene.things:
        place = callout_place(item, np.array([3.0, 0.7]), scene, np.zeros((0, 3)))
        assert place[0] > -2
        assert 0.7 < math.dist(place, item.box.center) < 4.5


def test_text_is_what_rviz_can_draw():
    marker = text_marker((0, 0, 0), "the café\0 table " * 200, WHITE, 0.2)
    assert marker.text.startswith("the cafe table")
    assert len(marker.text.splitlines()) == 4
    assert 0 < marker.scale.x < marker.scale.z
    assert text_marker((0, 0, 0), " 椅子 ", WHITE, 0.2).text == "?"


def test_a_run_knows_whether_it_died(tmp_path):
    assert [MapFolder(tmp_path, run).begin_run() for run in ("first", "first", "second")] == [False, True, False]
    MapFolder(tmp_path, "first").end_run()
    assert not MapFolder(tmp_path, "first").begin_run()

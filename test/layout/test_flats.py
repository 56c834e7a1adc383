import random

import numpy as np
import pytest

from refer_nodes.layout.place_model import PlaceModel
from refer_nodes.scene import Scene
from training.places import evaluate, fit
from training.places.reports import Report, thor_reports
from training.rooms.flats import generated_flat

pytestmark = pytest.mark.slow

FLATS = 15
MEASURED = {"list with walls": 91.4, "list without walls": 88.8, "mapped": 88.6}  # right place, in these flats
MEASURED_IN_ITHOR = 99.6


@pytest.mark.parametrize("setting", MEASURED)
def test_objects_have_the_right_place(setting):
    score = evaluate.score(evaluate.generated_reports("flat", setting, FLATS, seed=0))
    assert score.right_place >= MEASURED[setting] - 2


def test_held_out_ithor_rooms_are_named(real_data):
    assert (
        evaluate.score(thor_reports(real_data / "thor" / "layouts", held_out=True)).right_place >= MEASURED_IN_ITHOR - 2
    )


def test_one_name_over_two_rooms_is_not_their_extent():
    report = Report(Scene(), ["bedroom", "bedroom"], {0: (0,), 1: (0,), 2: (1,), 3: (1,)})
    merged, apart = dict.fromkeys(range(4), "bedroom"), {0: "bedroom 2", 1: "bedroom 2", 2: "bedroom", 3: "bedroom"}
    assert set(evaluate._verdicts(report, merged)) == {(False, True, False, False)}
    assert set(evaluate._verdicts(report, apart)) == {(True, True, False, True)}


@pytest.mark.parametrize("seed", range(3))
def test_doorways_are_open_and_clear(seed):
    flat = generated_flat(random.Random(seed))
    assert {"kitchen", "living room", "bedroom", "bathroom"} <= set(flat.names)
    middles = np.array([doorway.center for doorway in flat.doorways])
    assert not any(wall.contains(middles, 0.1).any() for wall in flat.walls)
    assert {thing.kind for thing in flat.things if thing.box.contains(middles, 0.3).any()} == {"door"}


def test_a_small_fit_is_written_and_finds_places(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_STEPS", 150)
    monkeypatch.setattr(fit, "_PASSES", 2)
    fit.write(fit.fit(20, 0, None), tmp_path / "places.json")
    reports = evaluate.generated_reports("flat", "list with walls", 3, seed=0)
    assert evaluate.score(reports, PlaceModel.read(tmp_path / "places.json")).right_place > 60

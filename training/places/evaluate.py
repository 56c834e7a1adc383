"""The share of objects that are given their true place."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from refer_nodes.layout.place_model import PlaceModel
from refer_nodes.layout.places import with_places
from refer_nodes.scene import ObjectId
from training.places.reports import SETTINGS, Report, reported, thor_reports
from training.rooms.flats import generated_flat

_ADDED_LAST = 0.05  # the share of objects


@dataclass(frozen=True)
class Score:
    """Percentages of the real objects."""

    right_place: float  # by name and by extent
    right_name: float
    wrong_name: float  # the rest have none
    right_extent: float  # the place found shares most of its and the true place's objects, by IoU
    steady: float  # of those that were there before the last ones were added: the same place then, number and all


def generated_reports(building: str, setting: str, flats: int, seed: int) -> Iterator[Report]:
    """The same flats in every setting, and none that the fit sees."""
    for number in range(flats):
        rng = random.Random(f"evaluate places {seed} {number}")
        yield reported(generated_flat(rng, building), setting, rng)


def score(reports: Iterable[Report], model: PlaceModel | None = None) -> Score:
    verdicts: list[tuple[bool, ...]] = []
    steady: list[bool] = []
    for report in reports:
        found = _found(report, model)
        verdicts += _verdicts(report, found)
        steady += [place == found[identity] for identity, place in _found(_earlier(report), model).items()]
    return Score(*(100 * np.append(np.mean(verdicts, axis=0), np.mean(steady))).tolist())


def _found(report: Report, model: PlaceModel | None) -> dict[ObjectId, str]:
    return {item.id: item.place for item in with_places(report.scene, model).objects if item.id in report.places}


def _earlier(report: Report) -> Report:
    last = list(report.places)[round((1 - _ADDED_LAST) * len(report.places)) :]
    objects = tuple(item for item in report.scene.objects if item.id not in last)
    return replace(report, scene=replace(report.scene, objects=objects))


def _verdicts(report: Report, found: dict[ObjectId, str]) -> Iterator[tuple[bool, ...]]:
    shared = Counter((found[identity], places[0]) for identity, places in report.places.items())
    sizes, true_sizes = Counter(found.values()), Counter(places[0] for places in report.places.values())
    matched = {pair for pair, both in shared.items() if 2 * both > sizes[pair[0]] + true_sizes[pair[1]] - both}
    for identity, places in report.places.items():
        place = found[identity]
        named = [place.rstrip(" 0123456789") == report.names[true] for true in places]
        bounded = [bool(place) and (place, true) in matched for true in places]
        yield any(map(min, named, bounded)), any(named), bool(place) and not any(named), any(bounded)


def table(flats: int, seed: int, thor_layouts: Path | None = None, model: PlaceModel | None = None) -> str:
    rows = {
        f"{building}, {setting}": score(generated_reports(building, setting, flats, seed), model)
        for building in ("flat", "workplace")
        for setting in SETTINGS
    }
    if thor_layouts:
        rows["iTHOR, held out"] = score(thor_reports(thor_layouts, held_out=True), model)
    lines = [f"{'':30}   right place    right name    wrong name  right extent        steady"]
    lines += [f"{name:30}" + "".join(f"{share:13.1f}%" for share in astuple(row)) for name, row in rows.items()]
    return "\n".join(lines)

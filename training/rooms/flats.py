"""Flats and workplaces of several rooms: two rows of them, along a hallway or back to back."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from refer_nodes.geometry.boxes import Box, vector3
from training.rooms.furnish import Furnisher, empty_room, recipes
from training.rooms.kinds import Demand

HEIGHT = 2.6
DOOR_HEIGHT = 2.03
_HALLWAY_CHANCE = 0.7
_OPEN_PLAN_CHANCE = 0.5
_ALCOVE_CHANCE = 0.1  # makes a room L-shaped
_EVEN_ROW_CHANCE = 0.6  # of a row's rooms having one depth
_SIDE_DOOR_CHANCE = 0.2  # of a doorway between neighbours in a row
_DOOR_CHANCE = 0.7  # of a door in a doorway
_DOORWAY_WIDTH = (0.8, 1.2)
_KEPT_CLEAR = 0.7  # metres before a doorway
_TRIES = 4  # to place what a room is sure to have
_OF_WINDOWS = ("window", "blinds", "radiator")
_RECESS_CHANCE, _DEEPEST_RECESS = 0.5, 0.45

Span = tuple[float, float]
Line = tuple[int, float]  # the axis that it runs along, and where it crosses the other


@dataclass(frozen=True)
class Placed:
    kind: str
    box: Box
    places: tuple[int, ...]  # a door is in both its rooms


@dataclass(frozen=True)
class Flat:
    """Its walls run along the axes, and its floor is at z = 0."""

    names: list[str]  # of the places
    things: list[Placed]
    walls: list[Box]  # each along its own x; they end at doorways
    doorways: list[Box]
    floor: Box


@dataclass(frozen=True)
class _Cell:
    """A rectangle between walls' middles: a room, an area of an open plan, or an alcove."""

    place: int
    spans: tuple[Span, Span]

    def sides(self) -> list[tuple[Line, Span]]:
        """In the order of `empty_room`'s walls."""
        x, y = self.spans
        return [((0, y[1]), x), ((1, x[0]), y), ((0, y[0]), x), ((1, x[1]), y)]


@dataclass(frozen=True)
class _Opening:
    line: Line
    span: Span
    places: tuple[int, int]


@dataclass
class _Plan:
    names: list[str] = field(default_factory=list)  # of each place's recipe
    cells: list[_Cell] = field(default_factory=list)
    doorways: list[_Opening] = field(default_factory=list)
    open_sides: list[_Opening] = field(default_factory=list)


@cache
def _data() -> dict[str, Any]:
    data = yaml.safe_load(Path(__file__).with_name("flats.yaml").read_text())
    return data | {"recipes": recipes() | data["recipes"]}


def generated_flat(rng: random.Random, building: str = "flat") -> Flat:
    open_plan, closed = (
        [
            demand.kind
            for demand in map(Demand.parse, _data()["buildings"][building][part])
            for _ in range(demand.draw(rng))
        ]
        for part in ("open plan", "closed")
    )
    suites = [[name] for name in closed]
    suites += (
        [open_plan[:: rng.choice([1, -1])]] if rng.random() < _OPEN_PLAN_CHANCE else [[name] for name in open_plan]
    )
    rng.shuffle(suites)
    rows: tuple[list[list[str]], ...] = ([], [])
    for suite in suites:
        min(rows, key=lambda row: sum(map(len, row))).append(suite)
    hallway = rng.uniform(1.1, 2.2) if rng.random() < _HALLWAY_CHANCE else 0.0
    plan = _Plan()
    north, south = _add_row(plan, rows[0], hallway, 1, rng), _add_row(plan, rows[1], 0.0, -1, rng)
    if hallway:
        hall = _Cell(len(plan.names), ((0.0, max(cell.spans[0][1] for cell in plan.cells)), (0.0, hallway)))
        plan.names.append("hallway")
        plan.cells.append(hall)
        facing = [(cell, hall) for cell in north + south]
    else:
        facing = [(one, other) for one in north for other in south]
    for one, other in facing:
        _add_doorway(plan, one, other, rng)
    return _built(plan, rng)


def single_room(rng: random.Random) -> Flat:
    """A room of any type that has a size of its own, with one doorway."""
    name = rng.choice([name for name, recipe in _data()["recipes"].items() if "side" in recipe])
    plan = _Plan()
    cell = _add_row(plan, [[name]], 0.0, 1, rng)[0]
    _add_doorway(plan, cell, replace(cell, spans=(cell.spans[0], (-1.0, 0.0))), rng)
    return _built(plan, rng)


def _add_row(plan: _Plan, suites: list[list[str]], front: float, outward: int, rng: random.Random) -> list[_Cell]:
    row: list[_Cell] = []
    even_depth = rng.uniform(3.2, 5.5) if rng.random() < _EVEN_ROW_CHANCE else None

    def add(width: float, depth: float, is_open: bool) -> None:
        start = row[-1].spans[0][1] if row else 0.0
        low, high = sorted((front, front + outward * depth))
        cell = _Cell(len(plan.names) - 1, ((start, start + width), (low, high)))
        if is_open:
            plan.open_sides.append(_shared_side(row[-1], cell))
        elif row and rng.random() < _SIDE_DOOR_CHANCE:
            _add_doorway(plan, row[-1], cell, rng)
        row.append(cell)

    for suite in suites:
        for index, name in enumerate(suite):
            least, most = _data()["recipes"][name]["side"]
            depth = min(max(even_depth, least), most) if even_depth else rng.uniform(least, most)
            plan.names.append(name)
            add(rng.uniform(least, most), depth, index > 0)
            if rng.random() < _ALCOVE_CHANCE:
                add(rng.uniform(2.0, 3.5), depth * rng.uniform(0.5, 0.7), True)
    plan.cells += row
    return row


def _shared_side(one: _Cell, other: _Cell) -> _Opening:
    """Of cells that do not touch, its span runs backwards."""
    places = (one.place, other.place)
    for line, span in one.sides():
        for other_line, other_span in other.sides():
            shared = (max(span[0], other_span[0]), min(span[1], other_span[1]))
            if line == other_line and shared[1] > shared[0]:
                return _Opening(line, shared, places)
    return _Opening((0, 0.0), (0.0, -1.0), places)


def _add_doorway(plan: _Plan, one: _Cell, other: _Cell, rng: random.Random) -> None:
    side, width = _shared_side(one, other), rng.uniform(*_DOORWAY_WIDTH)
    first, last = side.span[0] + 0.2, side.span[1] - 0.2 - width
    if first < last:
        start = rng.uniform(first, last)
        plan.doorways.append(replace(side, span=(start, start + width)))


def _slab(line: Line, span: Span, thickness: float, height: float) -> Box:
    center = [sum(span) / 2, line[1]][:: -1 if line[0] else 1]
    return Box(vector3([*center, height / 2]), (span[1] - span[0], thickness, height), line[0] * math.pi / 2)


def _wall_spans(plan: _Plan) -> list[tuple[Line, Span]]:
    """The cells' sides, joined where they are in line, less the openings."""
    sides = defaultdict(list)
    for cell in plan.cells:
        for line, span in cell.sides():
            sides[line].append(span)
    walls: list[tuple[Line, Span]] = []
    for line, spans in sides.items():
        openings = [opening.span for opening in plan.doorways + plan.open_sides if opening.line == line]
        for start, end in pairwise(sorted({value for span in spans + openings for value in span})):
            solid, pierced = (any(low <= start and end <= high for low, high in some) for some in (spans, openings))
            if solid and not pierced:
                if walls and walls[-1][0] == line and walls[-1][1][1] == start:
                    start = walls.pop()[1][0]
                walls.append((line, (start, end)))
    return walls


def _built(plan: _Plan, rng: random.Random) -> Flat:
    thickness = rng.uniform(0.08, 0.2)
    things = [thing for cell in plan.cells for thing in _furnished(plan, cell, thickness, rng)]
    for doorway in plan.doorways:
        if rng.random() < _DOOR_CHANCE:
            things.append(Placed("door", _slab(doorway.line, doorway.span, 0.08, DOOR_HEIGHT), doorway.places))
    spans = np.array([cell.spans for cell in plan.cells])
    low, high = spans.min(axis=(0, 2)), spans.max(axis=(0, 2))
    return Flat(
        [_data()["recipes"][name].get("name", name) for name in plan.names],
        things,
        [_slab(line, span, thickness, HEIGHT) for line, span in _wall_spans(plan)],
        [_slab(doorway.line, doorway.span, thickness, HEIGHT) for doorway in plan.doorways],
        Box(vector3([*(low + high) / 2, -0.02]), vector3([*(high - low), 0.04])),
    )


def _furnished(plan: _Plan, cell: _Cell, thickness: float, rng: random.Random) -> list[Placed]:
    middle = np.array([*np.mean(cell.spans, axis=1), 0.0])
    room = empty_room(vector3([*(np.ptp(cell.spans, axis=1) - thickness), HEIGHT]), rng)
    furnisher = Furnisher(room, rng, lambda kind: True)
    open_lines = {side.line for side in plan.open_sides if cell.place in side.places}
    furnisher.walls = [
        wall for wall, (line, _) in zip(furnisher.walls, cell.sides(), strict=True) if line not in open_lines
    ]
    for doorway in plan.doorways:
        if cell.place in doorway.places:
            passage = _slab(doorway.line, doorway.span, 2 * _KEPT_CLEAR, DOOR_HEIGHT).moved(0, -middle).corners()
            furnisher.taken = np.concatenate([furnisher.taken, [[passage.min(axis=0), passage.max(axis=0)]]])
            furnisher.placed.append(room.items[0])  # what a claim clashes with
    recipe, common = _data()["recipes"][plan.names[cell.place]], _data()["recipes"]["every room"]
    for place in ("backed", "free", "hung"):
        for demand in map(Demand.parse, recipe[place]):
            for _ in range(_TRIES if demand.chance == 1 else 1):
                if demand.chance < 1 or all(item.kind.name != demand.kind for item in room.items):
                    furnisher.furnish(place, demand)
    for place, demands in common.items():
        for demand in map(Demand.parse, demands):
            if not demand.kind.startswith("door"):  # those stand in the doorways
                furnisher.furnish(place, demand)
    recess = rng.uniform(0, _DEEPEST_RECESS) if rng.random() < _RECESS_CHANCE else 0.0
    things = []
    for item in room.items:
        box = item.box.moved(0, middle)
        if item.kind.name in _OF_WINDOWS:
            if _is_indoors(plan, np.array(box.center[:2]) - _DEEPEST_RECESS * item.front):
                continue
            box = box.moved(0, np.append(-recess * item.front, 0))
        if not item.is_structure:
            things.append(Placed(item.kind.name, box, (cell.place,)))
    return things


def _is_indoors(plan: _Plan, point: np.ndarray) -> bool:
    spans = np.array([cell.spans for cell in plan.cells])
    return bool(((spans[..., 0] < point) & (point < spans[..., 1])).all(axis=1).any())

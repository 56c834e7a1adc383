"""Rooms as people keep them: not quite rectangular, with chairs pushed under tables and things on every surface."""

import math
import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from training.rooms.furnish import WALL_THICKNESS, Furnisher, empty_room, painted, recipes
from training.rooms.kinds import Demand, Kind, kinds
from training.rooms.room import Item, Room

_BUILT_IN = ("counter", "cabinet", "wall cabinet", "wardrobe", "bookshelf", "vanity", "bathtub")
_SURFACES = ("desk", "table", "counter", "dresser", "nightstand", "cabinet", "coffee table", "end table", "vanity")
_MORE = [
    ("backed", "cabinet .25 2, wardrobe .1, bookshelf .15 5, chair .3 3, table .15, desk .1 3"),
    ("hung", "door .4 2, picture .3 3, window .2 2, object .4 4, jacket .1 2, radiator .1"),
    ("free", "chair .2 3, office chair .1 2, object .3 3, box .1 2, bag .1 2"),
    ("free", "bookshelf .08 4, desk .08 4, table .15 3, armchair .1 4, chair .1 8, stool .05 3, cabinet .05 2"),
    ("hung", "wall cabinet .15 3, tv .15, towel .08 2, wall lamp .1 2, curtain .1 2, door .25 2"),
    ("backed", "refrigerator .06, mini fridge .04, counter .06, dresser .06, cabinet .2 3, radiator .1, toilet .03"),
    ("backed", "object .6 5, trash can .4 2, box .2 3, bag .15 2, clothes .1 2"),
]


def _shifted(box: Box, frame: Box, x: float, y: float, turn: float = 0.0) -> Box:
    """By a step along the axes of `frame`."""
    return Box(vector3(frame.to_map(np.array([x, y, 0.0])) - frame.center + box.center), box.size, box.yaw + turn)


class _Crowder(Furnisher):
    tries = 10

    def cut_corner(self, largest: float) -> None:
        """A shaft, a chimney or the next room takes a corner. Things stand against its walls too."""
        rng, (width, depth, height) = self.rng, self.room.size
        across, along = (rng.uniform(0.2, max(0.25, largest * side)) for side in (width, depth))
        east, north = rng.choice([-1, 1]), rng.choice([-1, 1])
        x, y = east * (width / 2 - across), north * (depth / 2 - along)
        if self._claim(
            solid := Box((x + east * across / 2, y + north * along / 2, height / 2), (across, along, height)), None
        ):
            self.placed.append(replace(self.walls[0], box=solid))
            half = WALL_THICKNESS / 2
            for box in (
                Box(
                    (solid.center[0], y + north * half, height / 2),
                    (across, WALL_THICKNESS, height),
                    (north < 0) * math.pi,
                ),
                Box(
                    (x + east * half, solid.center[1], height / 2), (along, WALL_THICKNESS, height), -east * math.pi / 2
                ),
            ):
                self.walls.append(replace(self.walls[0], box=box))
                self.room.items.append(self.walls[-1])

    def partition(self) -> None:
        """A wall that stands out from another."""
        wall, length = self.rng.choice(self.walls[:4]), self.rng.uniform(0.5, 0.45 * min(self.room.size[:2]))
        model = replace(wall, box=Box((0, 0, 0), (length, WALL_THICKNESS, self.room.size[2] - 0.01)))
        along, turn = self.rng.uniform(-0.3, 0.3) * wall.box.size[0], self.rng.choice([-1, 1]) * math.pi / 2
        if self._claim(box := self._at(model, wall.box, along, -(length + WALL_THICKNESS) / 2, 0, turn), None):
            for items in (self.placed, self.walls, self.room.items):
                items.append(replace(wall, box=box))

    def build_out(self) -> None:
        """A pier, a boxed-in beam or a ledge. It has the shape of a cupboard, and is wall."""
        rng, wall, height = self.rng, self.rng.choice(self.walls[:4]), self.room.size[2] - 0.01
        length, drop, depth = wall.box.size[0] - 0.02, rng.uniform(0.15, 0.5), rng.uniform(0.05, 0.4)
        pier, beam = ((rng.uniform(0.2, 0.8), depth, height), 0.0), ((length, 1.5 * depth, drop), height - drop)
        size, bottom = rng.choice([pier, pier, beam, beam, ((length, depth / 2, rng.uniform(0.3, 1.1)), 0.0)])
        model = replace(wall, kind=kinds()["column"], box=Box((0, 0, 0), size))
        along = rng.uniform(-0.5, 0.5) * (length - size[0])
        if self._claim(box := self._at(model, wall.box, along, -(size[1] + WALL_THICKNESS) / 2, bottom), None):
            for items in (self.placed, self.room.items):
                items.append(replace(model, box=box))

    def hang_curtains(self, window: Item) -> None:
        rng, frame = self.rng, window.box
        top = min(frame.top + rng.uniform(0.05, 0.4), self.room.size[2])
        bottom = rng.choice([0.05, max(0.05, frame.bottom - 0.15)])
        whole, model = frame.size[0] + 0.4, painted(kinds()["curtain"], frame, rng)
        width = rng.choice([whole, whole * rng.uniform(0.15, 0.4)])
        model.box = Box((0, 0, 0), (width, 0.16, top - bottom))
        for x in sorted({(width - whole) / 2, (whole - width) / 2}):
            self.room.items.append(replace(model, box=self._at(model, frame, x, -0.08, bottom)))

    def _draw(self, kind: Kind, carried: bool) -> Item:
        item, rng = super()._draw(kind, carried), self.rng
        width, depth, height = item.box.size
        if kind.name in _BUILT_IN[:5] and rng.random() < 0.35:  # a run along a wall
            width = min(width * rng.uniform(1.2, 2.2), 3.8)
        if kind.name in ("bookshelf", "cabinet", "bed", "office chair", "window"):
            height *= rng.uniform(0.85, 1.22)
        if kind.name == "door" and rng.random() < 0.15:
            width *= rng.uniform(1.4, 2.0)
        if kind.name == "window":
            height *= rng.choice([1, 1, rng.uniform(0.5, 1.4)])
        if kind.name in ("table", "coffee table", "end table") and item.outline == "round":
            width = depth = width * rng.uniform(0.7, 1.45)
        if kind.name in ("trash can", "recycling bin"):
            height *= rng.uniform(0.8, 1.3)
        if kind.name == "picture":
            depth = rng.uniform(0.015, 0.05)
        return replace(item, box=Box((0, 0, 0), (width, depth, height)))

    def _anywhere(self, place: str, model: Item) -> Box:
        rng, (width, depth, _) = self.rng, model.box.size
        if place == "free":
            return super()._anywhere(place, model)
        lengths = [wall.box.size[0] * (wall.box.size[0] > width) + 1e-6 for wall in self.walls]
        wall = rng.choices(self.walls, lengths)[0].box
        flush = place == "hung" or rng.random() < (0.8 if model.kind.name in _BUILT_IN else 0.3)
        along = (wall.size[0] - width) / 2 * (rng.choice([-1, 1]) if rng.random() < 0.3 else rng.uniform(-1, 1))
        y = -WALL_THICKNESS / 2 - depth / 2 - (0.002 if flush else rng.uniform(0.02, 0.2))
        askew = rng.gauss(0, 0.4) if not flush and width < 0.9 and rng.random() < 0.4 else 0.0
        bottom = rng.uniform(*model.kind.at) * rng.choice([1, 1, rng.uniform(0.5, 1.4)]) if place == "hung" else 0.0
        return self._at(model, wall, along, y, bottom, askew)

    def _in_row(self, model: Item, last: Item, place: str, side: int) -> Box:
        box = super()._in_row(model, last, place, side)
        if model.kind.name not in ("desk", "table", "chair", "bookshelf") or self.rng.random() < 0.5:
            return box
        gap = abs(last.box.to_local(np.array(box.center))[0]) - (last.box.size[0] + box.size[0]) / 2
        return _shifted(box, last.box, -side * (gap - self.rng.uniform(0.01, 0.06)), 0)

    def _by_owner(self, place: str, model: Item, owner: Item, index: int, count: int, tidy: bool) -> Box | None:
        box, rng = super()._by_owner(place, model, owner, index, count, tidy), self.rng
        if box and place in ("around", "facing") and model.kind.name in ("chair", "office chair"):
            swivelled = rng.gauss(0, 1.0) * (rng.random() < (0.5 if model.kind.name == "office chair" else 0.12))
            return _shifted(box, box, 0, -rng.choice([0, 0.08, 0.15]), swivelled)
        if box and place == "beside" and owner.kind.name in _BUILT_IN:
            x = owner.box.to_local(np.array(box.center))[0]
            return _shifted(box, owner.box, math.copysign((owner.box.size[0] + box.size[0]) / 2 + 0.015, x) - x, 0)
        return box


def crowded_room(rng: random.Random, allowed: Callable[[Kind], bool]) -> Room:
    """A quarter serve two purposes, as a studio flat does."""
    types = [recipe for recipe in recipes().values() if "weight" in recipe]
    chosen = rng.choices(types, [min(recipe["weight"], 2) for recipe in types], k=rng.choice([1, 1, 1, 2]))
    width, depth = (math.hypot(*(rng.uniform(*recipe["side"]) for recipe in chosen)) for _ in range(2))
    shrunk = 1.0 if min(width, depth) < 3.2 else rng.uniform(0.72, 1.0)
    room = empty_room((min(width * shrunk, 9.0), min(depth * shrunk, 9.0), rng.uniform(2.35, 3.2)), rng)
    crowder, common = (
        _Crowder(room, rng, lambda kind: allowed(kind) and kind.name != "door frame"),
        recipes()["every room"],
    )
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        crowder.cut_corner(rng.choice([0.1, 0.2, 0.4]))
    if min(room.size[:2]) > 2.5 and rng.random() < 0.3:
        crowder.partition()
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        crowder.build_out()
    # What makes the room what it is comes first, or doors and windows would leave it no wall.
    wanted = [("backed", recipe["backed"][:3]) for recipe in chosen] + [("hung", common["hung"][:3])]
    wanted += [("backed", recipe["backed"][3:]) for recipe in chosen]
    wanted += [(place, recipe[place]) for place in ("free", "hung") for recipe in chosen]
    wanted += [("hung", common["hung"][3:]), ("backed", common["backed"])]
    wanted += [(place, texts.split(", ")) for place, texts in _MORE if rng.random() < min(0.8, width * depth / 20)]
    for place, texts in wanted:
        for text in texts:
            crowder.furnish(place, Demand.parse(text))
    untidiness = rng.random()
    for item in list(room.items):
        if item.kind.name == "table" and item.box.size[0] > 1.6:
            crowder.furnish("around", Demand(rng.choice(["chair", "office chair"]), 0.6, 12), item)
        if item.kind.name in _SURFACES:
            crowder.furnish("holds", Demand("object", untidiness, 6), item)
        elif item.kind.name == "window" and rng.random() < 0.25:
            crowder.hang_curtains(item)
    # What stands in a bookcase is part of its design.
    room.items = [item for item in room.items if not (item.inside and item.kind.name != "sink")]
    return room

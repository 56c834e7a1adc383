"""Furnishing rooms from `recipes.yaml`."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from refer_nodes.geometry.boxes import Box, Vector3, vector3
from training.rooms.colors import draw_color, draw_paint
from training.rooms.kinds import Demand, Kind, kinds
from training.rooms.room import Item, Room

WALL_THICKNESS = 0.08
_SEAT_HEIGHT = {"couch": 0.52, "armchair": 0.52, "chair": 0.53, "office chair": 0.52, "bed": 0.68}  # shares of height


@cache
def recipes() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("recipes.yaml").read_text())


def painted(kind: Kind, box: Box, rng: random.Random) -> Item:
    color = draw_color(kind.palette, rng)
    return Item(kind, box, color, draw_paint(color, rng), rng.choice(kind.outlines) if kind.outlines else None)


def empty_room(size: Vector3, rng: random.Random) -> Room:
    width, depth, height = size
    wall = painted(kinds()["wall"], Box((0, 0, 0), size), rng)
    items = [
        painted(kinds()["floor"], Box((0, 0, -0.02), (width, depth, 0.04)), rng),
        painted(kinds()["ceiling"], Box((0, 0, height + 0.02), (width, depth, 0.04)), rng),
    ]
    for side in range(4):
        length, reach = size[side % 2], size[1 - side % 2] / 2
        box = Box((0, reach + WALL_THICKNESS / 2, height / 2), (length, WALL_THICKNESS, height))
        items.append(replace(wall, box=box.moved(side * math.pi / 2, np.zeros(3))))
    return Room(size, items)


def furnished_room(
    rng: random.Random, room_type: str | None = None, allowed: Callable[[Kind], bool] | None = None
) -> Room:
    types = {name: recipe for name, recipe in recipes().items() if "weight" in recipe}
    recipe = types[room_type or rng.choices(list(types), [recipe["weight"] for recipe in types.values()])[0]]
    room = empty_room((rng.uniform(*recipe["side"]), rng.uniform(*recipe["side"]), rng.uniform(2.4, 3.0)), rng)
    furnisher = Furnisher(room, rng, allowed or (lambda kind: True))
    common = recipes()["every room"]
    for place, demands in [
        ("hung", common["hung"][:3]),
        ("backed", recipe["backed"]),
        ("free", recipe["free"]),
        ("hung", recipe["hung"] + common["hung"][3:]),
        ("backed", common["backed"]),
    ]:
        for text in demands:
            furnisher.furnish(place, Demand.parse(text))
    return room


class Furnisher:
    tries = 6  # places for each item

    def __init__(self, room: Room, rng: random.Random, allowed: Callable[[Kind], bool]) -> None:
        self.room, self.rng, self.allowed = room, rng, allowed
        self.walls = [item for item in room.items if item.kind.name == "wall"]
        self.taken = np.empty((0, 2, 3))  # the placed items' low and high corners
        self.placed: list[Item] = []

    def furnish(self, place: str, demand: Demand, owner: Item | None = None) -> None:
        rng, kind = self.rng, kinds()[demand.kind]
        count = demand.draw(rng) if self.allowed(kind) else 0
        # Furniture is often bought as a set, and set out in a row.
        matching, in_row = rng.random() < 0.6, rng.random() < 0.5
        added: list[Item] = []
        model = None
        for index in range(count):
            model = model if model and (matching or place == "around") else self._draw(kind, place == "holds")
            for attempt in range(self.tries):
                if owner:
                    box = self._by_owner(place, model, owner, index, count, tidy=in_row and attempt < 2)
                elif added and in_row and attempt < 2:
                    box = self._in_row(model, added[-1 if attempt else 0], place, 1 if attempt else -1)
                else:
                    box = self._anywhere(place, model)
                if box and self._claim(box, owner if place in ("holds", "under", "around", "facing") else None):
                    carried = owner if place == "holds" else None
                    inside = (
                        carried is not None
                        and box.top < carried.box.top + 0.06
                        and carried.kind.name not in _SEAT_HEIGHT
                    )
                    added.append(replace(model, box=box, support=carried, inside=inside))
                    self.placed.append(added[-1])
                    self.room.items.append(added[-1])
                    break
        for item in added:
            for companion_place, companion in kind.companions:
                if owner is None or companion_place in ("holds", "above"):
                    self.furnish(companion_place, companion, item)

    def _draw(self, kind: Kind, carried: bool) -> Item:
        rng = self.rng
        stretch = math.exp(rng.uniform(*np.log(kind.wide)))
        width, depth, height = (side * rng.uniform(0.88, 1.12) for side in kind.size)
        if kind.name in ("plant", "object", "trash can", "box"):
            stretch *= 0.45 if carried and kind.name == "plant" else 1
            depth, height = depth * stretch, height * stretch
        elif kind.name == "picture" and rng.random() < 0.2:  # a poster
            height *= rng.uniform(1.3, 2.4)
        elif kind.name in ("picture", "window", "mirror", "cabinet", "bookshelf"):
            height *= rng.uniform(0.65, 1.3)
        item = painted(kind, Box((0, 0, 0), (width * stretch, depth, height)), rng)
        if item.outline == "round":
            item.box = Box((0, 0, 0), (depth * 1.15, depth * 1.15, height))
        elif item.outline == "l-shaped":
            item.box = Box((0, 0, 0), (max(width * stretch, 2.2 * depth), depth * 1.8, height))
        return item

    @staticmethod
    def _at(model: Item, frame: Box, x: float, y: float, bottom: float, turn: float = 0.0) -> Box:
        east, north, _ = frame.to_map(np.array([x, y, 0.0]))
        return Box(vector3([east, north, bottom + model.box.size[2] / 2]), model.box.size, frame.yaw + turn)

    def _anywhere(self, place: str, model: Item) -> Box:
        rng, (width, depth, _) = self.rng, model.box.size
        if place == "free":
            x, y = (rng.uniform(-1, 1) * max(0.0, side / 2 - 1.1) for side in self.room.size[:2])
            askew = rng.uniform(-0.7, 0.7) if width < 1 and rng.random() < 0.5 else 0.0
            return self._at(model, Box((0, 0, 0), (1, 1, 1)), x, y, 0, rng.randrange(4) * math.pi / 2 + askew)
        wall = rng.choice(self.walls).box
        slack = wall.size[0] / 2 - width / 2 - 0.02
        along = slack * (rng.choice([-1, 1]) if rng.random() < 0.2 else rng.uniform(-1, 1))
        off = 0.005 if place == "hung" else rng.uniform(0.02, 0.15)
        bottom = rng.uniform(*model.kind.at) if place == "hung" else 0.0
        return self._at(model, wall, along, -WALL_THICKNESS / 2 - depth / 2 - off, bottom)

    def _in_row(self, model: Item, last: Item, place: str, side: int) -> Box:
        space = self.rng.uniform(0.02, 0.4) + (1.2 if place == "free" and last.kind.name == "table" else 0)
        x = side * ((last.box.size[0] + model.box.size[0]) / 2 + space)
        return self._at(model, last.box, x, (last.box.size[1] - model.box.size[1]) / 2, last.box.bottom)

    def _by_owner(self, place: str, model: Item, owner: Item, index: int, count: int, tidy: bool) -> Box | None:
        rng, frame = self.rng, owner.box
        (width, depth, height), (own_width, own_depth, own_height) = model.box.size, frame.size
        spread = (2 * (index + 0.5) / count - 1) * own_width / 2
        slack_x, slack_y = max(0.0, own_width - width) / 2, max(0.0, own_depth - depth) / 2
        x = spread if tidy else rng.uniform(-1, 1) * slack_x
        if place == "holds":
            if width > own_width * 1.15 or depth > own_depth * 1.3:
                return None
            bottom = frame.bottom + own_height * _SEAT_HEIGHT.get(owner.kind.name, 1.0)
            if owner.kind.name == "bookshelf" and rng.random() < 0.8:
                bottom = own_height * rng.randrange(1, 5) / 5
            elif model.kind.name == "sink":
                bottom -= height - 0.03
            at_back = model.kind.name in ("pillow", "monitor", "tv") or owner.outline == "l-shaped"
            y = slack_y * (-0.8 if model.kind.name == "keyboard" else 0.7 if at_back else rng.uniform(-0.8, 0.6))
            return self._at(model, frame, x, y, bottom, rng.gauss(0, 0.15))
        if place == "under":
            bottom = model.kind.at[0] if model.kind.name == "radiator" else 0.0
            fits = bottom + height < frame.top - 0.03 if frame.bottom < 0.1 else bottom + height < frame.bottom
            return self._at(model, frame, x, (own_depth - depth) / 2 - 0.01, bottom) if fits else None
        if place == "above":
            bottom = max(frame.top + rng.uniform(0.1, 0.35), rng.uniform(*model.kind.at))
            backed = any(wall.box.contains(frame.to_map(np.array([0, own_depth / 2, 0])), 0.2) for wall in self.walls)
            return (
                self._at(model, frame, spread + rng.gauss(0, 0.1), (own_depth - depth) / 2, bottom) if backed else None
            )
        if place == "beside":
            x = (1 if (index + tidy + rng.randrange(2) * (count == 1)) % 2 else -1) * (
                (own_width + width) / 2 + rng.uniform(0.02, 0.3)
            )
            return self._at(model, frame, x, (own_depth - depth) / 2 - 0.02, 0)
        is_seat = "chair" in model.kind.name or model.kind.name == "stool"
        away = depth / 2 + (rng.uniform(-0.25, 0.25) if is_seat else rng.uniform(0.2, 0.55))
        turn = rng.gauss(0, 0.25 if is_seat else 0.02)
        if place == "facing":
            return self._at(model, frame, spread + rng.gauss(0, 0.12), -own_depth / 2 - away, 0, math.pi + turn)
        if owner.outline == "round" or own_width < 1.1:
            angle = 2 * math.pi * index / min(count, 4)
            x, y = -math.sin(angle) * (own_width / 2 + away), math.cos(angle) * (own_depth / 2 + away)
            return self._at(model, frame, x, y, 0, angle + turn)
        per_side = min(math.ceil(count / 2), int(own_width / (width + 0.12)))
        side = 1 if index % 2 else -1
        if index // 2 >= per_side:
            return self._at(model, frame, side * (own_width / 2 + away), 0, 0, -side * math.pi / 2 + turn)
        x = (2 * (index // 2 + 0.5) / per_side - 1) * own_width / 2
        return self._at(model, frame, x, side * (own_depth / 2 + away), 0, (side < 0) * math.pi + turn)

    def _claim(self, box: Box, shares_with: Item | None) -> bool:
        half = np.array(box.axis_aligned().size) / 2
        low, high = box.center - half, box.center + half
        limit = np.array(self.room.size[:2]) / 2 + 0.01
        if (np.abs([low[:2], high[:2]]) > limit).any() or high[2] > self.room.size[2]:
            return False
        give = np.minimum(0.04, half / 2)
        clashes = np.flatnonzero(((low + give < self.taken[:, 1]) & (high - give > self.taken[:, 0])).all(axis=1))
        if any(self.placed[index] is not shares_with for index in clashes):
            return False
        self.taken = np.concatenate([self.taken, [[low, high]]])
        return True

"""Colour names, the paints behind them, and what a camera makes of those."""

import random
from collections.abc import Mapping

import numpy as np

from refer_nodes.geometry.boxes import Vector3, vector3

# A paint is drawn between a name's darkest and lightest shade.
SHADES: dict[str, tuple[Vector3, Vector3]] = {
    "black": ((14, 14, 16), (48, 47, 50)),
    "gray": ((92, 93, 97), (160, 160, 160)),
    "white": ((212, 212, 210), (250, 250, 248)),
    "beige": ((178, 158, 124), (226, 210, 178)),
    "brown": ((72, 44, 26), (158, 108, 62)),
    "red": ((120, 22, 28), (215, 44, 40)),
    "orange": ((205, 98, 22), (248, 146, 48)),
    "yellow": ((206, 178, 36), (246, 226, 92)),
    "green": ((36, 78, 38), (108, 170, 84)),
    "blue": ((26, 42, 100), (84, 142, 214)),
    "purple": ((72, 36, 104), (148, 96, 184)),
    "pink": ((214, 96, 144), (246, 172, 194)),
}

PALETTES: dict[str, Mapping[str, float]] = {
    "wood": {"brown": 9, "beige": 4, "white": 4, "black": 2.5, "gray": 2, "red": 0.3, "blue": 0.3, "green": 0.2},
    "seat": {"black": 5, "brown": 4, "gray": 3, "blue": 2, "red": 1.5, "beige": 1.5, "white": 1.5, "green": 1,
             "orange": 0.4, "purple": 0.4, "yellow": 0.4},
    "fabric": dict.fromkeys(SHADES, 1.0) | {"black": 3, "gray": 3, "white": 3, "beige": 3, "blue": 3, "brown": 2,
                                             "red": 2},
    "white": {"white": 10, "beige": 2, "gray": 2, "black": 0.6, "brown": 0.5, "blue": 0.3, "green": 0.2, "yellow": 0.3},
    "tech": {"black": 10, "gray": 3, "white": 2},
    "metal": {"gray": 6, "black": 2, "white": 2, "beige": 1},
    "appliance": {"white": 5, "gray": 4, "black": 3, "red": 0.2},
    "bin": {"black": 4, "gray": 4, "blue": 3, "white": 2, "green": 1, "beige": 1, "red": 0.4},
    "card": {"brown": 6, "beige": 2, "white": 3, "black": 1, "blue": 1, "red": 1, "green": 0.5, "yellow": 0.5},
    "any": dict.fromkeys(SHADES, 1.0) | {"white": 3, "black": 2, "blue": 2},
    "green": {"green": 1},
    "red": {"red": 1},
    "yellow": {"yellow": 1, "orange": 1},
}  # fmt: skip

# Names that two people might give one paint.
CONFUSABLE = [
    {"black", "gray"}, {"gray", "white"}, {"white", "beige"}, {"beige", "brown"}, {"beige", "gray"},
    {"beige", "yellow"}, {"brown", "black"}, {"brown", "orange"}, {"brown", "red"}, {"red", "orange"}, {"red", "pink"},
    {"blue", "purple"}, {"blue", "black"}, {"blue", "gray"}, {"pink", "purple"}, {"green", "gray"},
    {"yellow", "orange"},
]  # fmt: skip


def draw_color(palette: str, rng: random.Random) -> str:
    return rng.choices(list(PALETTES[palette]), list(PALETTES[palette].values()))[0]


def draw_paint(name: str, rng: random.Random) -> Vector3:
    mix = rng.random()
    spread = 2 if name in ("black", "gray", "white") else 7
    dark, light = SHADES[name]
    return vector3(
        [min(255, max(0, a + mix * (b - a) + rng.gauss(0, spread))) for a, b in zip(dark, light, strict=True)]
    )


def draw_light(rng: random.Random) -> np.ndarray:
    """RGB gains of a room's lamps, mostly warm."""
    warmth = rng.uniform(-0.04, 0.13)
    return rng.uniform(0.62, 1.05) * np.array([1 + warmth / 2, 1.0, 1 - warmth * 1.3])


def as_measured(paint: Vector3, light: np.ndarray, rng: random.Random) -> Vector3:
    """An object's mean colour: shaded, and diluted by its other parts and by what lies on it."""
    dilution = rng.uniform(0, 0.5) * rng.uniform(0.4, 1)
    mixed = (1 - dilution) * np.array(paint) + dilution * rng.uniform(60, 150)
    return vector3((mixed * light * rng.uniform(0.8, 1.12) + [rng.gauss(0, 2.5) for _ in range(3)]).clip(0, 255))

"""The catalogue in `kinds.yaml`."""

import random
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from refer_nodes.geometry.boxes import Vector3

PLACEMENTS = ("around", "facing", "beside", "holds", "above", "under")


@dataclass(frozen=True)
class Demand:
    kind: str
    chance: float
    most: int

    @staticmethod
    def parse(text: str) -> "Demand":
        """From "office chair .5 3"."""
        name, _, numbers = text.partition(" ." if " ." in text else " 1")
        chance, *most = (("." if " ." in text else "1") + numbers).split()
        return Demand(name, float(chance), int(most[0]) if most else 1)

    def draw(self, rng: random.Random) -> int:
        return rng.randint(1, self.most) if rng.random() < self.chance else 0


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    size: Vector3
    palette: str
    wide: tuple[float, float] = (0.85, 1.15)
    at: tuple[float, float] = (0.9, 1.4)
    words: tuple[str, ...] = ()
    general: tuple[str, ...] = ()
    like: set[str] = field(default_factory=set)
    models: tuple[str, ...] = ()
    shape: str | None = None
    outlines: tuple[str, ...] = ()
    companions: tuple[tuple[str, Demand], ...] = ()

    def any_name(self, rng: random.Random, usual: float = 0.6) -> str:
        return rng.choice(self.words) if self.words and rng.random() > usual else self.name


@cache
def kinds() -> dict[str, Kind]:
    catalogue = {}
    for name, entry in yaml.safe_load(Path(__file__).with_name("kinds.yaml").read_text()).items():
        companions = tuple((place, Demand.parse(text)) for place in PLACEMENTS for text in entry.pop(place, ()))
        like = set(entry.pop("like", ()))
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()
        }
        catalogue[name] = Kind(name, like=like, companions=companions, **values)
    for kind in catalogue.values():
        for other in kind.like:
            catalogue[other].like.add(kind.name)
    return catalogue


@cache
def kinds_named(noun: str) -> frozenset[str]:
    """Every kind that a person might call `noun`."""
    return frozenset(kind.name for kind in kinds().values() if noun in (kind.name, *kind.words, *kind.general))

"""What `classes.yaml` and `families.yaml` know of each class before any is seen. Other labels get no prior."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from refer_nodes.geometry.boxes import Box
from refer_nodes.words import label_name, label_words

_LONGEST_LEGS = 1.0
_LOWEST_RAISED = 0.25
_FUSED_SLACK = 1.15  # views that each had a possible length can add up to a little more


@dataclass(frozen=True)
class Prior:
    name: str
    family: str
    size: tuple[float, ...] = (0.0, math.inf, math.inf)
    traits: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    legs: float | None = None
    seen_share: float = 0.7
    least_height: float = 0.0
    least_length: float = 0.0
    least_thickness: float = 0.0
    least_width: float = 0.0
    least_depth: float = 0.0


def _read(name: str) -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name(name).read_text())


def _prior_from(name: str, family: str, own: dict[str, Any], shared: dict[str, Any]) -> Prior:
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in (shared | own).items()
    }
    fields.pop("is", None)
    traits = tuple(trait for entry in (own, shared) for trait in entry.get("is", "").split())
    return Prior(name, name if family == "alone" else family, traits=traits, **fields)


@cache
def classes() -> dict[str, Prior]:
    shared = _read("families.yaml")
    return {
        name: _prior_from(name, family, entry, shared.get(family, {}))
        for family, members in _read("classes.yaml").items()
        for name, entry in members.items()
    }


@cache
def names_with(trait: str) -> tuple[str, ...]:
    return tuple(known.name for known in classes().values() if trait in known.traits)


def has(label: str, trait: str) -> bool:
    return trait in prior(label).traits


@cache
def _by_any_name() -> dict[str, Prior]:
    return {name: known for known in classes().values() for name in (known.name, *known.also)}


def prior(label: str) -> Prior:
    """Its `name` is ours for the class, whichever a detector uses."""
    return _by_any_name().get(label) or Prior(label, label)


def is_name(words: str) -> bool:
    """Of a known class."""
    return words in _by_any_name()


def label_endings(label: str) -> list[str]:
    """The longest first: "old office chair", "office chair", "chair"."""
    words = label_words(label)
    return [" ".join(words[start:]) for start in range(len(words))]


def class_among(label: str, known: Container[str], synonyms: Mapping[str, str] | None = None) -> str:
    """Of `CoffeeTable`, `sofas` or `old office chair`: the longest ending that names a `known` class, or ""."""
    for ending in label_endings(label):
        for noun in (ending, ending.removesuffix("s"), ending.removesuffix("es")):
            if (name := prior((synonyms or {}).get(noun, noun)).name) in known:
                return name
    return ""


@lru_cache(maxsize=4096)
def class_named(label: str) -> str:
    """Our name for what anyone's label ends in: "Bob's Sofa" is a couch. Otherwise, the label's own words."""
    return class_among(label, classes()) or label_name(label)


@lru_cache(maxsize=4096)
def nouns_for(label: str) -> frozenset[str]:
    """What it can truly be called: an office chair is a chair too, and a sofa a couch. A stool is only `akin`."""
    return frozenset([*label_endings(label), class_named(label)])


def as_known_classes(names: tuple[str, ...]) -> np.ndarray:
    """(names, classes): turns a network's probabilities into those of `classes()`."""
    return np.array([[prior(name).name == known for known in classes()] for name in names], np.float32)


@lru_cache(maxsize=4096)
def family_of(label: str) -> str:
    return prior(class_named(label)).family


def akin(first: str, second: str) -> bool:
    """The one meaning of "same kind": a sofa and an ottoman, or "Bob's chair" and a stool."""
    return family_of(first) == family_of(second)


def legs(known: Prior) -> float:
    """How far above the floor what is seen of a standing thing may begin. Of a table, the top alone may be seen."""
    return known.legs or min(_LONGEST_LEGS, 0.55 * known.size[2])


def completed(label: str, box: Box, floor: float | None) -> Box:
    """The box of the points seen, grown to what such an object must fill: legs are too thin for a depth camera."""
    known, bottom = prior(label), box.bottom
    width = known.least_width
    if floor is not None and "standing" in known.traits and 0 < bottom - floor < max(legs(known), _LONGEST_LEGS):
        bottom = floor
    size = (max(box.size[0], width), max(box.size[1], width), box.top - bottom)
    return Box((*box.center[:2], (box.top + bottom) / 2), size, box.yaw)


def too_large(label: str, box: Box, slack: float = 1.0) -> bool:
    _, length, height = prior(label).size
    return max(box.size[:2]) > slack * length or box.size[2] > height


def could_be_part(label: str, box: Box, floor: float | None, slack: float = 1.0) -> bool:
    """Whether what was seen, perhaps not all of it, is of a size and at a height for the class."""
    known = prior(label)
    if floor is not None and "standing" in known.traits and box.top - floor > known.size[2] + 0.1:
        return False
    if floor is not None and "raised" in known.traits and box.top - floor < _LOWEST_RAISED:
        return False
    return not too_large(label, box, slack)


def could_be_whole(label: str, box: Box, floor: float | None) -> bool:
    known, whole = prior(label), completed(label, box, floor)
    if floor is not None and "standing" in known.traits and box.bottom - floor > legs(known):
        return False
    if floor is not None and "raised" in known.traits and box.bottom - floor < 0.1:
        return False
    too_thin = min(box.size[:2]) < known.least_thickness or max(box.size[:2]) < known.least_length
    too_low = whole.size[2] < known.least_height
    too_small = max(whole.size) < known.size[0] or max(box.size) < known.seen_share * known.size[0]
    return not (too_thin or too_low or too_small) and could_be_part(label, box, floor, _FUSED_SLACK)

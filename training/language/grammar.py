"""Expanding the templates of `phrases.yaml`."""

import random
import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from refer_nodes.words import NUMBERS, plural
from training.rooms.kinds import kinds

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SHARED = re.compile(r"\$(\w+)")
ORDINALS = {2: "{second|second|2nd}", 3: "{third|third|3rd}"}


@cache
def phrases() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_text())


def expand(templates: str | list[str], rng: random.Random, shared: dict[str, list[str]] | None = None) -> list[str]:
    """One random wording, as words and <placeholders>. `shared` stands in for that of `phrases.yaml`."""
    text = templates if isinstance(templates, str) else rng.choice(templates)
    shared = shared or phrases()["shared"]
    while "{" in text or "$" in text:
        text = _SHARED.sub(lambda match: rng.choice(shared[match[1]]), text)
        text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
    return text.split()


def number_word(number: int, rng: random.Random) -> str:
    return NUMBERS[number] if number < len(NUMBERS) and rng.random() < 0.7 else str(number)


@cache
def known_words() -> frozenset[str]:
    """Every word that the generator can say."""

    def texts(node: Any) -> list[str]:
        if isinstance(node, str):
            return [node]
        return [text for child in (node.values() if isinstance(node, dict) else node) for text in texts(child)]

    nouns = [noun for kind in kinds().values() for noun in (kind.name, *kind.words, *kind.general)]
    said = " ".join([*texts(phrases()), *nouns, *map(plural, nouns), *NUMBERS, *ORDINALS.values()])
    return frozenset(re.findall(r"[a-z0-9]+", re.sub(r"\$\w+|<\w>", " ", said)))

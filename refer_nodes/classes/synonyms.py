"""What else things and rooms are called, from `synonyms.yaml`. It has many more kinds than perception has classes."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from refer_nodes.words import plural


class Entry(NamedTuple):
    same: tuple[str, ...]  # its usual name first
    broader: tuple[str, ...]
    is_room: bool


@cache
def entries() -> list[Entry]:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    return [
        Entry((name, *one.get("same", ())), tuple(one.get("broader", ())), one.get("room", False))
        for name, one in listed.items()
    ]


@cache
def _by_name() -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in entries():
        for name in (*entry.same, *entry.broader):
            found[plural(name)].append(entry)
    return dict(found)


def entries_named(noun: str) -> list[Entry]:
    """The kinds that a noun, singular or plural, is a name or a broader name of."""
    return _by_name().get(plural(noun), [])


def names_under(noun: str) -> list[str]:
    """Every name of each of those kinds."""
    return [name for entry in entries_named(noun) for name in entry.same]


def entry_of(noun: str) -> Entry | None:
    """The kind whose own name it is."""
    return next((entry for entry in entries_named(noun) if plural(noun) in map(plural, entry.same)), None)

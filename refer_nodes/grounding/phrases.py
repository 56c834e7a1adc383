"""Each mention as the words that an object's appearance is compared with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from refer_nodes.classes import priors
from refer_nodes.classes.synonyms import entry_of
from refer_nodes.grounding.mentions import MAX_MENTIONS, Role, word_tag

_DENIALS = ("not", "t", "non")  # "isn't" is two words
_PRONOUNS = ("it", "that", "there", "here", "where", "what", "let")  # whose "s" is a verb
_LONGEST_DETAIL = 10  # words


class Look(NamedTuple):
    word: str  # as it was said
    name: str
    group: tuple[str, ...]  # the looks that exclude each other, this one among them
    denied: bool = False

    def wordings(self, noun: str) -> list[str]:
        """What the namer reads for each look of the group."""
        return [_lexicon()["wordings"].get(f"{name} {noun}", f"{name} {noun}") for name in self.group]


@dataclass(frozen=True)
class Phrase:
    noun: str = ""  # "table"; empty if the description has no such mention
    modifiers: tuple[str, ...] = ()  # that the network has never met: "foosball"
    looks: tuple[Look, ...] = ()
    unseen: tuple[str, ...] = ()  # that no picture shows: "heavy"
    detail: tuple[str, ...] = ()  # "with flowers on it"
    end: int = 0  # the place of the word after the noun
    owners: tuple[str, ...] = ()  # "bob" of "Bob's"

    @property
    def name(self) -> str:
        return " ".join([*self.modifiers, self.noun])


@cache
def _lexicon() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("looks.yaml").read_text())


@cache
def _looks() -> dict[str, Look]:
    groups = _lexicon()["groups"].values()
    return {word: Look(word, name, tuple(one)) for one in groups for name in one for word in (name, *one[name])}


def _is_known(noun: str) -> bool:
    """As the name of a thing."""
    return priors.is_name(noun) or bool((entry := entry_of(noun)) and not entry.is_room)


def _detail(following: Sequence[str]) -> tuple[str, ...]:
    words = tuple(takewhile(str.isalnum, following[:_LONGEST_DETAIL]))
    return words if " ".join(words).startswith(tuple(f"{start} " for start in _lexicon()["details"])) else ()


def _phrase(
    words: Sequence[str], tags: Sequence[int], mention: int, trained: Collection[str], own: Collection[str]
) -> Phrase:
    noun_tag, attribute_tag = word_tag(mention, Role.NOUN), word_tag(mention, Role.ATTRIBUTE)
    if noun_tag not in tags:
        return Phrase()
    start = tags.index(noun_tag)
    end = start + len(list(takewhile(noun_tag.__eq__, tags[start:])))
    # The tagger may take a material for a part of the noun, or a part of a rare noun for an attribute.
    while start and tags[start - 1] == attribute_tag and _is_known(" ".join(words[start - 1 : end])):
        start -= 1
    for first in range(end):
        if (name := " ".join(words[first:end])) in own:
            return Phrase(name, detail=_detail(words[end:]), end=end)
    said = [place for place, tag in enumerate(tags) if tag == attribute_tag and not start <= place < end]
    while start < end - 1 and words[start] in _looks() and not _is_known(" ".join(words[start:end])):
        said, start = [*said, start], start + 1
    looks = [
        _looks()[words[place]]._replace(denied=any(word in _DENIALS for word in words[max(0, place - 3) : place]))
        for place in said
        if words[place] in _looks()
    ]
    rest = [place for place in said if words[place] not in _looks()]
    unseen = tuple(words[place] for place in rest if words[place] in _lexicon()["unseen"])
    owners = [
        at
        for at, word in enumerate(words[:-1])
        if words[at + 1] == "s" and word not in _PRONOUNS and tags[at] in (attribute_tag, attribute_tag * bool(mention))
    ]
    strange = (words[at] for at in rest if at < start and at not in owners and words[at] not in trained)
    modifiers = tuple(word for word in strange if word not in unseen)
    noun, detail = " ".join(words[start:end]), _detail(words[end:])
    return Phrase(noun, modifiers, tuple(looks), unseen, detail, end, tuple(words[at] for at in owners))


def phrases_of(
    words: Sequence[str], tags: Sequence[int], trained: Collection[str], own: Collection[str]
) -> list[Phrase]:
    """One for each mention. `trained` are the words that the network has learnt, and `own` a user's own labels."""
    return [_phrase(words, tags[: len(words)], mention, trained, own) for mention in range(MAX_MENTIONS)]


def part_and_whole(words: list[str], target: Phrase) -> tuple[str, list[str]] | None:
    """A part's noun and a description of its whole, if that is asked for: "the leg of the table", "the oven door"."""
    noun, parts = target.noun.split(), _lexicon()["parts"]
    if priors.is_name(target.noun) and noun[1:]:
        return None
    # The tagger takes the part for the target, or passes it over for the whole.
    for place, word in enumerate(words[: target.end or None]):
        if word.removesuffix("s") in parts and words[place + 1 : place + 2] == ["of"] and words[place + 2 :]:
            return word, words[place + 2 :]
    last = target.end - 1
    wholes = (" ".join(words[start:last]) for start in range(max(0, last - 2), last))
    if noun and noun[-1].removesuffix("s") in parts and any(map(_is_known, wholes)):
        return noun[-1], words[:last] + words[target.end :]
    return None

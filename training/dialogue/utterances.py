"""Things that people say to a robot, each with its act and its words' tags."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from refer_nodes.classes.synonyms import entries, entry_of
from refer_nodes.dialogue.request import Act, Tag
from refer_nodes.words import plural
from training.language.grammar import expand, number_word
from training.language.meaning import Mention
from training.language.nouns import things
from training.language.speaker import Speaker
from training.language.wording import Wording
from training.rooms.furnish import furnished_room
from training.rooms.kinds import kinds
from training.rooms.observe import observe

Tagged = list[tuple[str, Tag]]

# Each list of requests.yaml with its act and its weight. Descriptions come from the grounder's generator.
_KINDS = {
    "one": (Act.ONE, 21), "two": (Act.ONE, 14), "description": (Act.ONE, 10), "phrase": (Act.ONE, 4),
    "many": (Act.MANY, 8), "phrases": (Act.MANY, 2), "need": (Act.NEED, 8), "none": (Act.NOTHING, 21),
    "reply": (Act.REPLY, 6), "yes": (Act.YES, 0.9), "no": (Act.NO, 0.6), "other": (Act.OTHER, 0.9),
    "cancel": (Act.CANCEL, 1.1), "any": (Act.ANY, 0.6), "all": (Act.ALL, 0.5), "first": (Act.FIRST, 0.3),
    "second": (Act.SECOND, 0.3), "third": (Act.THIRD, 0.2), "last": (Act.LAST, 0.2),
}  # fmt: skip
_PER_ROOM = 100  # utterances
_MOST_WORDS = 60
_PLACEHOLDER = re.compile(r"<\w+>")
_ARTICLES, _PREPOSITIONS = ("the", "a", "my"), ("in", "on", "to", "into", "onto", "inside", "at", "under")
_IN_PLACE = {Tag.TARGET: Tag.TARGET_PLACE, Tag.DESTINATION: Tag.DESTINATION_PLACE, Tag.OUTSIDE: Tag.OUTSIDE}


@dataclass(frozen=True)
class Utterance:
    words: list[str]
    tags: list[Tag]
    act: Act


@cache
def _read(name: str) -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name(name).read_text())


def need_wordings() -> dict[str, dict[str, list[str]]]:
    return _read("needs.yaml")


@cache
def _idiomatic() -> list[str]:
    """The things that the grammar itself names. If they were seldom asked for, "table" would mean no request."""
    words = re.findall(r"[a-z]+", " ".join(_read("requests.yaml")["none"]))
    return [word for word in words if (entry := entry_of(word)) and word in entry.same and not entry.is_room]


class Talker:
    """Says things about one generated room, and about any other thing in the lexicon."""

    def __init__(self, rng: random.Random, strange_words: Sequence[str]) -> None:
        self.rng, self.strange_words, self.grammar = rng, strange_words, _read("requests.yaml")
        self.speaker, self.wording = Speaker(observe(furnished_room(rng), rng), rng), Wording(rng)
        if self.speaker.facts.things.sum() < 2:
            self.speaker = Talker(rng, strange_words).speaker

    def say(self) -> Utterance:
        rng = self.rng
        (kind,) = rng.choices(list(_KINDS), [weight for _, weight in _KINDS.values()])
        act = _KINDS[kind][0]
        said = self._description() if kind == "description" else self._filled(kind)
        if kind in ("one", "two", "many") and rng.random() < 0.12:
            reason, pause = self._filled("reasons"), self._words("{,|,|.|}")
            said = reason + pause + said if rng.random() < 0.6 else said + pause + reason
        rarely = 0.3 if kind == "description" else 1.0
        said = self._filled("before") * (rng.random() < 0.2 * rarely) + said
        said += self._filled("after") * (rng.random() < (0.05 if act is Act.NOTHING else 0.15) * rarely)
        said += [(".", Tag.OUTSIDE)] * (rng.random() < 0.3 and said[-1][0] != ".")
        dropped = (".", ",") * (rng.random() < 0.3) + ("the", "a") * (rng.random() < 0.06)
        said = [pair for pair in said if pair[0] not in dropped][:_MOST_WORDS]
        return Utterance([word for word, _ in said], [tag for _, tag in said], act) if said else self.say()

    def _words(self, templates: str | list[str], tag: Tag = Tag.OUTSIDE) -> Tagged:
        return [(word, tag) for word in expand(templates, self.rng, self.grammar["shared"])]

    def _filled(self, kind: str, tag: Tag = Tag.OUTSIDE) -> Tagged:
        words = [word for word, _ in self._words(self.grammar[kind])]
        need = self.rng.choice(list(need_wordings().values()))
        said: Tagged = []
        for at, word in enumerate(words):
            if word == "<S>":  # it and the words since the target describe that
                start = max((place + 1 for place, (_, own) in enumerate(said) if own), default=len(said))
                source = self._place(Tag.TARGET) if self.rng.random() < 0.35 else self._thing(Tag.TARGET, brief=True)
                said[start:] = [(link, source[0][1]) for link, _ in said[start:]]
                said += source
            elif word in ("<do>", "<for>", "<said>"):
                said += self._words(need[{"<for>": "something"}.get(word, word[1:-1])], Tag.TARGET)
            elif _PLACEHOLDER.fullmatch(word):
                is_receiver = words[at + 1 : at + 2] == ["<T>"] and words[at - 1] not in _PREPOSITIONS
                said += self._phrase(word, is_receiver)
            elif word in _ARTICLES and words[at + 1 : at + 2] in (["<t>"], ["<m>"]):
                said.append((word, Tag.TARGET))
            else:
                said.append((word, tag))
        return said

    def _phrase(self, placeholder: str, is_receiver: bool) -> Tagged:
        """A receiver is a person, as in "bring Maria the mug"."""
        rng = self.rng
        match placeholder:
            case "<T>":
                return self._place(Tag.TARGET) if rng.random() < 0.04 else self._thing(Tag.TARGET)
            case "<t>":
                return self._thing(Tag.TARGET, "bare")
            case "<M>":
                return self._counted()
            case "<m>":
                return self._thing(Tag.TARGET, "bare", many=True)
            case "<R>":
                return self._place(Tag.TARGET)
            case "<D>" if is_receiver or rng.random() < 0.06:
                return self._words("$person", Tag.DESTINATION)
            case "<D>":
                return self._place(Tag.DESTINATION) if rng.random() < 0.25 else self._thing(Tag.DESTINATION)
            case "<X>" if rng.random() < 0.15:
                return self._place(Tag.OUTSIDE)
            case "<X>":
                return self._thing(Tag.OUTSIDE, many=rng.random() < 0.12, brief=rng.random() < 0.5)
            case "<x>":
                return self._words(self._noun())
            case "<E>":
                return self._ellipsis()
        return [(rng.choice(self.strange_words), Tag.OUTSIDE)]

    def _noun(self) -> str:
        if self.rng.random() < 0.1:
            return self.rng.choice(self.strange_words)
        if self.rng.random() < 0.3:
            return self.rng.choice(self.rng.choice([_idiomatic(), list(kinds())]))
        entry = self.rng.choice(things())
        return self.rng.choice([entry.same[0], *entry.same, *entry.broader])

    def _place(self, tag: Tag) -> Tagged:
        name = self.rng.choice(self.rng.choice([entry for entry in entries() if entry.is_room]).same)
        name = self.rng.choice([name, name, "$usual_room", "$usual_room", "$odd_room"])
        return self._words(f"$room_determiner {name} $room_number", _IN_PLACE[tag])

    def _mention(self, most: int) -> Mention:
        """Of the room, with at most so many clauses."""
        mention = self.speaker.describe()
        noun = self._noun() if self.rng.random() < 0.5 else mention.noun
        return replace(mention, noun=noun, clauses=mention.clauses[:most], plural=False, alike=False)

    def _thing(self, tag: Tag, determiner: str = "determiner", many: bool = False, brief: bool = False) -> Tagged:
        rng = self.rng
        if clauses := rng.choices([0, 1, 2], [8, 2, 0] if brief else [5.5, 3.7, 0.8])[0]:
            mention = replace(self._mention(clauses), plural=many)
            words = [word.text for word in self.wording.noun_phrase(mention)]
        else:
            words = (plural(self._noun()) if many else self._noun()).split()
        said = self._words(f"${determiner}" if determiner != "bare" else "", tag)
        if rng.random() < 0.035:
            said += self._words("$usual_room", _IN_PLACE[tag])
        elif rng.random() < 0.03 and not many:
            said += self._words("$part of the", tag)
        said += [(word, tag) for word in words]
        if not brief and rng.random() < 0.13:
            said += self._words("$within", _IN_PLACE[tag]) + self._place(tag)
        return said

    def _counted(self) -> Tagged:
        draw = self.rng.random()
        if draw < 0.12:
            return self._words("{every|each}", Tag.QUANTITY) + self._thing(Tag.TARGET, "bare")
        if draw < 0.3:
            number = self._words(number_word(self.rng.randint(2, 6), self.rng), Tag.QUANTITY)
            lead = self._words("{|||the|those}", Tag.TARGET) + number
        elif draw < 0.65:
            lead = self._words("{all|all|both}", Tag.QUANTITY) + self._words("{the|the|of the||my}", Tag.TARGET)
        else:
            lead = self._words("{the|the|the|my|those|these|some|our}", Tag.TARGET)
        return lead + self._thing(Tag.TARGET, "bare", many=True)

    def _ellipsis(self) -> Tagged:
        if self.rng.random() < 0.14:
            place = self._words("$within", Tag.TARGET_PLACE) + self._place(Tag.TARGET)
            named = self._words("the", Tag.TARGET) + self._words("$usual_room", Tag.TARGET_PLACE)
            ways = [place, self._words("the one", Tag.TARGET) + place, named + self._words("one", Tag.TARGET)]
            return self.rng.choice(ways)
        if self.rng.random() < 0.12:
            return self._words("$short_reply", Tag.TARGET)
        while not (words := self.wording.ellipsis(self._mention(self.rng.choice([1, 1, 1, 1, 2])))):
            pass
        return [(word.text, Tag.TARGET) for word in words]

    def _description(self) -> Tagged:
        """The whole of it is the target's, but for the words of a command before it."""
        while (mention := self.speaker.describe()).plural or mention.alike:
            pass
        words = self.wording.say(mention)
        return [(word.text, Tag.OUTSIDE if word.is_aside else Tag.TARGET) for word in words]


def utterances(count: int, seed: int, strange_words: Sequence[str]) -> list[Utterance]:
    rng = random.Random(seed)
    talkers = (Talker(rng, strange_words) for _ in range(0, count, _PER_ROOM))
    return [talker.say() for talker in talkers for _ in range(_PER_ROOM)][:count]

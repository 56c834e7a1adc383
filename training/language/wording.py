"""Putting a meaning into words, each tagged with the mention and role that it serves."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from refer_nodes.grounding.mentions import Role
from refer_nodes.words import plural
from training.language.grammar import ORDINALS, expand, number_word, phrases
from training.language.meaning import Clause, Mention
from training.rooms.kinds import kinds_named

_FORM_WEIGHTS = {"adj": 9, "pp": 6, "has": 1.8, "verb": 0.5, "bare": 3, "says": 1.0, "of": 0.8, "split": 0.5}
_ERRAND_SHARE = 0.12  # of bare noun phrases
_CUT_OUT_SHARE = 0.4  # of the rest: nothing else is said, or the dialogue has taken it off
_OWNED_SHARE = 0.03
_ARTICLES = ("the", "a", "an")


@dataclass(frozen=True)
class Word:
    text: str
    mention: Mention | None = None
    role: Role = Role.NOUN
    is_aside: bool = False  # it asks or commands, and does not describe


Words = list[Word]
Part = tuple[str, Words]  # a form of phrases.yaml, and the words in that form


def _asides(words: Iterable[Word]) -> Words:
    return [replace(word, is_aside=True) for word in words]


class Wording:
    def __init__(self, rng: random.Random, strange_words: Sequence[str] = ()) -> None:
        self.rng, self.strange_words = rng, strange_words
        self.frames = phrases()["frames"]
        self._introduced: Mention | None = None
        self._named: set[Mention] = set()

    def say(self, target: Mention) -> Words:
        rng, self._named = self.rng, set()
        opening = self._introduction(target)
        if not opening and (backwards := self._target_last(target)):
            return self._roughened(backwards)
        afterthought = self._afterthought(target)
        parts = [part for clause in target.clauses for part in self._parts(clause, target, tuple(_FORM_WEIGHTS))]
        views = [words for form, words in parts if form == "view"]
        parts = [part for part in parts if part[0] != "view"]
        plans = [self._phrase, self._statement, self._sentences, self._fronted, self._among, self._reply]
        weights = [10, 3, 2 + 2 * len(parts), 0.8, 1.2, 2.5 * (0 < len(parts) < 3)]
        plan = self._phrase if target.alike else rng.choices(plans, weights)[0]
        self._named.discard(target)  # the parts may name it, but they are spoken after its first naming
        body = plan(target, parts)
        for view in views:
            pause = self._frame("then", target) if rng.random() < 0.3 else [Word(",")]
            body = (
                view + pause + body
                if rng.random() < 0.8
                else [word for word in body if word is not body[-1] or word.text != "."] + view
            )
        return self._roughened(opening + body + afterthought)

    def _introduction(self, target: Mention) -> Words:
        """ "Find the sofa. The lamp is next to it." """
        anchors = [clause.anchors[0] for clause in target.clauses if len(clause.anchors) == 1]
        self._introduced = None
        if len(anchors) != 1 or self.rng.random() > 0.03:
            return []
        words = self._frame("introduce", target) + self._noun_phrase(anchors[0], False) + self._frame("then", target)
        self._introduced = anchors[0]
        return words

    def _target_last(self, target: Mention) -> Words:
        """ "There is a lamp on this small table." """
        related = [clause for clause in target.clauses if clause.anchors]
        bank = phrases()["meanings"][related[0].meaning] if len(related) == 1 else {}
        if "about" not in bank or self.rng.random() > 0.07:
            return []
        parts = [
            part
            for clause in target.clauses
            if not clause.anchors
            for part in self._parts(clause, target, ("adj", "pp", "has"))
        ]
        about = self._fill(bank["about"], target, related[0], indefinite=True)
        return about + self._determiner("{this|this|the correct}") + self._described(target, parts, self._noun(target))

    def _afterthought(self, target: Mention) -> Words:
        """ "... on a desk. The desk is by the window." Takes the clause off the anchor, to say it last."""
        anchors = [anchor for clause in target.clauses for anchor in clause.anchors]
        if len(anchors) != 1 or not anchors[0].clauses or self._introduced or self.rng.random() > 0.25:
            return []
        anchor = anchors[0]
        parts = self._parts(anchor.clauses[0], anchor, ("pp",))
        if not parts:
            return []
        anchor.deferred = True
        return [Word("."), Word("the"), *self._noun(anchor), Word("is"), *parts[0][1]]

    def _noun(self, mention: Mention, many: bool = False) -> Words:
        words = (plural(mention.noun) if many or mention.plural else mention.noun).split()
        if mention in self._named and kinds_named(words[-1]) and self.rng.random() < 0.4:
            words = words[-1:]  # "a kitchen cabinet. The cabinet is ..."
        elif self.rng.random() < 0.025:  # a compound that no label has
            words = expand("$compound", self.rng) + words
        if not many:
            self._named.add(mention)
        return [Word(text, mention) for text in words]

    def _frame(self, name: str, subject: Mention) -> Words:
        return self._fill(self.frames[name], subject, None)

    def _fill(
        self, templates: str | list[str], subject: Mention, clause: Clause | None, indefinite: bool = False
    ) -> Words:
        rng = self.rng
        anchors = clause.anchors if clause else []
        owner, role = (anchors[0], Role.RELATION) if anchors else (subject if clause else None, Role.ATTRIBUTE)
        words: Words = []
        for token in expand(templates, rng):
            if token in ("<A>", "<B>"):
                anchor = anchors[token == "<B>"]
                bare = bool(words) and words[-1].text == "no"
                words += (
                    [Word("it", owner, role)]
                    if anchor is self._introduced
                    else self._noun_phrase(anchor, indefinite)[bare:]
                )
                owner = anchors[-1]
            elif token in ("<t>", "<T>"):
                words += self._noun(subject, token == "<T>")
            else:
                if token == "<N>":
                    token = number_word(
                        clause.number
                        if clause and clause.meaning == "grouped" and clause.number
                        else max(2, subject.kindred),
                        rng,
                    )
                elif token == "<O>" and clause and clause.number:
                    token = ORDINALS[clause.number]
                elif token == "<C>" and clause:
                    token = f"{clause.shade} {rng.choice(phrases()['colors'][clause.color])}"
                words += [Word(text, owner, role) for text in expand(token, rng)]
        return words

    def _parts(self, clause: Clause, subject: Mention, allowed: Sequence[str]) -> list[Part]:
        rng = self.rng
        bank = phrases()["unverifiable"] if clause.meaning == "unverifiable" else phrases()["meanings"][clause.meaning]
        forms = [form for form in allowed if form in bank]
        if not forms:
            return []
        form = rng.choices(
            forms,
            [
                _FORM_WEIGHTS[form]
                * (3 if form == "has" and clause.meaning in ("carrying", "count", "served by") else 1)
                for form in forms
            ],
        )[0]
        if form == "split":  # "the closest chair to the door"
            return [
                ("adj", self._fill(bank[form][0], subject, clause)),
                ("bare", self._fill(bank[form][1], subject, clause)),
            ]
        parts = [(form, self._fill(bank[form], subject, clause, indefinite=form == "has"))]
        if "views" in bank and "says" in allowed and (clause.anchors or rng.random() < 0.55):
            parts.append(("view", self._fill(bank["views"], subject, clause)))
        elif "glances" in bank and "says" in allowed and not clause.anchors[0].clauses and rng.random() < 0.12:
            parts.append(("view", self._fill(bank["glances"], subject, clause)))
        elif clause.meaning == "unverifiable" and form == "adj" and self.strange_words and rng.random() < 0.15:
            parts = [(form, [Word(rng.choice(self.strange_words), subject, Role.ATTRIBUTE)])]
        return parts

    def _noun_phrase(self, anchor: Mention, indefinite: bool) -> Words:
        rng = self.rng
        allowed = (
            ("adj", "adj", "adj", "pp", "has")
            if any(not clause.anchors for clause in anchor.clauses)
            else ("pp", "has")
        )
        parts = [
            part for clause in anchor.clauses if not anchor.deferred for part in self._parts(clause, anchor, allowed)
        ]
        if anchor.number is not None:
            lead = [Word("the")] * (rng.random() < 0.2) + [Word(number_word(anchor.number, rng), anchor, Role.RELATION)]
        elif anchor.another and rng.random() < 0.8:
            lead = [
                Word(text)
                for text in expand(
                    "{other|the other}" if anchor.plural else "{another|another|the other|a second|an identical}", rng
                )
            ]
        elif anchor.plural:
            lead = [
                Word(text)
                for text in expand("{the|the|the|the|the|some|the two|the set of|a row of|a few|all the}", rng)
            ]
        else:
            lead = [Word(rng.choice(["a", "a", "the"] if indefinite else ["the"] * 12 + ["a", "a", "a", "my", "that"]))]
            lead = self._owner(anchor) or lead
        return lead + self._described(anchor, parts, self._noun(anchor))

    def _described(self, subject: Mention, parts: list[Part], noun: Words) -> Words:
        """Adjectives, the noun, and all else hung after it."""
        before = [word for form, words in parts if form == "adj" for word in words]
        superlatives = [word for form, words in parts if form == "of" for word in words]
        if superlatives and noun and noun[0].mention:
            link = self._fill("of the {||two|three|<N>}", subject, None)
            before, noun = superlatives + link + before, self._noun(subject, many=True)
        else:
            before = superlatives + before
        after: Words = []
        for form, words in sorted(parts, key=lambda part: (part[0] != "bare", part[0] == "says")):
            if form == "pp":
                link = self._frame("also" if after else "relative", subject)
                # "the chair red" is no English.
                needs_verb = (
                    not link and words[0].role is Role.ATTRIBUTE and (len(words) == 1 or words[0].text in _ARTICLES)
                )
                after += ([Word("that"), Word("is")] if needs_verb else link) + words
            elif form == "has":
                after += (
                    [Word("and")] * (bool(after) and self.rng.random() < 0.4) + self._frame("having", subject) + words
                )
            elif form in ("verb", "bare", "says"):
                after += {"verb": [Word("that")], "bare": [], "says": [Word(self.rng.choice(",."))]}[form] + words
        return before + noun + after

    def _owner(self, mention: Mention) -> Words:
        """Now and then, "Maria's" in place of an article."""
        if self.rng.random() > _OWNED_SHARE:
            return []
        return [Word(text, mention, Role.ATTRIBUTE) for text in expand("$owner s", self.rng)]

    def _determiner(self, options: str = "{the|the|the|the|the|the|the|the|the|a|my|this|that|}") -> Words:
        return [Word(text) for text in expand(options, self.rng)]

    def _phrase(self, target: Mention, parts: list[Part]) -> Words:
        described = self._described(target, parts, self._noun(target))
        if target.alike and target.plural:
            return self._frame("every", target) + described
        if self.rng.random() < _ERRAND_SHARE:
            any_word = self.strange_words or ["please"]
            told = (
                self.rng.choice(any_word) if text == "<w>" else text for text in expand(self.frames["errand"], self.rng)
            )
            return _asides(map(Word, told)) + self._determiner() + described + _asides(self._frame("urging", target))
        if self.rng.random() < _CUT_OUT_SHARE:
            return (self._owner(target) or self._determiner()) + described
        lead, tail = (_asides(self._frame(name, target)) for name in ("lead", "tail"))
        return lead + self._determiner() + described + tail

    def _among(self, target: Mention, parts: list[Part]) -> Words:
        """ "Of the three chairs, pick the red one." """
        described = self._described(target, parts, self._frame("one", target))
        return (
            self._frame("among", target)
            + self._frame("lead", target)
            + [Word("the")]
            + described
            + self._frame("tail", target)
        )

    def _reply(self, target: Mention, parts: list[Part]) -> Words:
        """ "The mug. The white one." A conversation puts the noun before the reply to its question."""
        named, said = [Word("the"), *self._noun(target), Word(".")], self._elliptical(target, parts)
        return named + said if said else self._phrase(target, parts)

    def _elliptical(self, target: Mention, parts: list[Part]) -> Words:
        if len(parts) == 1 and parts[0][0] in ("adj", "pp") and self.rng.random() < 0.45:
            return [Word("the")] * (parts[0][0] == "adj" and self.rng.random() < 0.5) + parts[0][1]
        if not parts or any(form == "of" for form, _ in parts):
            return []
        return self._frame("reply", target) + self._described(target, parts, [Word("one")])

    def _brief_parts(self, target: Mention) -> list[Part]:
        self._named, self._introduced = set(), None
        return [part for clause in target.clauses for part in self._parts(clause, target, ("adj", "pp", "has", "bare"))]

    def noun_phrase(self, target: Mention) -> Words:
        """With no determiner."""
        return self._described(target, self._brief_parts(target), self._noun(target))

    def ellipsis(self, target: Mention) -> Words:
        """ "The white one". Empty if the clauses cannot be said so."""
        return self._elliptical(target, self._brief_parts(target))

    def _split(self, parts: list[Part], attached: float) -> tuple[list[Part], list[Part]]:
        """The parts that stay with the noun, and those said of it afterwards."""
        stays = [
            form in ("of", "bare") or (form == "adj") or (form != "says" and self.rng.random() < attached)
            for form, _ in parts
        ]
        return [part for part, stay in zip(parts, stays, strict=True) if stay], [
            part for part, stay in zip(parts, stays, strict=True) if not stay
        ]

    def _follow_ups(self, target: Mention, parts: list[Part]) -> Words:
        said: Words = []
        for index, (form, words) in enumerate(parts):
            if form == "pp" and index and parts[index - 1][0] == "pp" and self.rng.random() < 0.45:
                said += self._frame("also", target) + words
                continue
            lead = {"pp": ("it", "is"), "has": ("has",), "verb": ("it",), "says": ()}[form]
            said += self._frame("then", target) + [word for name in lead for word in self._frame(name, target)] + words
        return said + [Word(".")] * (self.rng.random() < 0.8)

    def _statement(self, target: Mention, parts: list[Part]) -> Words:
        """ "The red chair is by the door." """
        attached, rest = self._split(parts, 0.1)
        if not rest or rest[0][0] == "says":
            return self._phrase(target, parts)
        (form, words), subject = rest[0], self._described(target, attached, self._noun(target))
        verb = {"pp": self._frame("is", target), "has": [Word("has")], "verb": []}[form]
        determiner = self._determiner("{the|the|the|the|this|this|a|the correct|the desired|your}")
        return determiner + subject + verb + words + self._follow_ups(target, rest[1:])

    def _sentences(self, target: Mention, parts: list[Part]) -> Words:
        """ "This is a red chair. It is by the door." """
        attached, rest = self._split(parts, 0.2)
        opening = self._frame("opening", target) + self._determiner("{a|a|a|a|the|the|an}")
        return opening + self._described(target, attached, self._noun(target)) + self._follow_ups(target, rest)

    def _fronted(self, target: Mention, parts: list[Part]) -> Words:
        """ "By the door there is a red chair." """
        first = next((part for part in parts if part[0] == "pp" and len(part[1]) > 2), None)
        if first is None:
            return self._phrase(target, parts)
        link = self._fill("{,|} {there is a|is a|is the|the|you will find the|pick the|sits a|it is the}", target, None)
        return (
            first[1] + link + self._described(target, [part for part in parts if part is not first], self._noun(target))
        )

    def _roughened(self, words: Words) -> Words:
        """As typed in haste or heard by a speech recogniser."""
        rng = self.rng
        dropped = (".", ",") * (rng.random() < 0.25) + _ARTICLES * (rng.random() < 0.07)
        rough: Words = []
        for word in words:
            is_noun = word.mention is not None and word.role is Role.NOUN
            if self.strange_words and not is_noun and rng.random() < 0.02:
                rough.append(Word(rng.choice(self.strange_words), word.mention, word.role))
                if word.mention is None and rng.random() < 0.5:
                    continue
            if word.text not in dropped:
                rough.append(word)
        return rough

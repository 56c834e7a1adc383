"""Choosing what to say: a speaker who picks an object, then says true things until it stands out."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from refer_nodes.words import plural
from training.language.attribute_clauses import AttributeClauses, ranked
from training.language.facts import Facts
from training.language.false_premises import false_color, false_height, false_relation
from training.language.meaning import Clause, Mention
from training.language.nouns import could_mean, sharing_a_word, things
from training.rooms.kinds import kinds, kinds_named
from training.rooms.observe import Observation

Proposal = Callable[[int, np.ndarray], Clause | None]

_RELATION_WEIGHTS = {
    "next to": 4.5, "near": 1.2, "on": 9, "inside": 9, "carrying": 9, "above": 10, "under": 10, "at": 7, "served by": 3,
    "left of": 2, "right of": 2, "left on": 3, "right on": 3, "middle of": 2, "head of": 4, "in front of": 3,
    "behind": 2, "facing": 1.2, "back to": 1, "across": 3, "same wall": 0.3, "same surface": 1,
    "corner of": 2,
}  # fmt: skip
_DENIALS = {
    "next to": "not near",
    "on": "not on",
    "carrying": "not carrying",
    "above": "not above",
    "under": "not under",
}
_SAID_AS_MANY = ("window", "curtain", "door", "cabinet", "wall cabinet", "shelf", "bookshelf")
_FALSE_SHARE, _PLURAL_SHARE, _BARE_SHARE, _ABSENT_SHARE = 0.16, 0.05, 0.02, 0.06  # of descriptions, as first drawn
_OF_MANY = ("color", "corner", "wall", "grounded", "mounted", "round", "your left", "your right", "ahead", "astern")


class Speaker:
    def __init__(self, observation: Observation, rng: random.Random, strange_words: Sequence[str] = ()) -> None:
        self.observation, self.rng, self.strange_words = observation, rng, strange_words
        facts = self.facts = Facts(observation.room)
        self.labels = np.array([item.label for item in observation.scene.objects[: len(facts.kind)]])
        own = self.own = AttributeClauses(facts, observation.robot, rng)
        self.salience = facts.things * (facts.layout.length * facts.layout.size[:, 2]).clip(0.04, 1.5) ** 0.5
        self.salience *= np.where(facts.kind == "object", 0.2, 1.0)
        kindred = (facts.kind[:, None] == facts.kind[None]).sum(axis=1)
        self.target_weights = facts.things * np.where(kindred > 1, 3 / np.sqrt(kindred), 0.45)
        self.proposals: dict[Proposal, float] = {
            self.relation: 26, self.distance: 22, self.view: 12, self.between: 4, self.denial: 9, self.count: 3,
            own.color: 11, own.brightness: 4, own.size: 24, own.elevation: 14, own.outline: 12, own.place: 14,
            own.company: 3, own.order: 18, own.from_robot: 28 * (observation.robot is not None),
        }  # fmt: skip
        self.asides: dict[Proposal, float] = {
            self.relation: 12, self.between: 0.7, own.color: 7, own.unverifiable: 7, own.size: 1.2, own.outline: 1.5,
            own.place: 2.5, own.brightness: 0.5, self.unseen_anchor: 2.5,
        }  # fmt: skip

    def describe(self) -> Mention:
        rng = self.rng
        target = self._draw(self.target_weights)
        assert target is not None
        draw = rng.random()
        if draw < _FALSE_SHARE:
            if contradicted := self._contradiction(self._draw(self.facts.things) or target):
                return contradicted
        elif draw < _FALSE_SHARE + _PLURAL_SHARE + _BARE_SHARE:
            return self._any_of_them(target, draw < _FALSE_SHARE + _PLURAL_SHARE)
        mention = self._mention(target)
        # Some speakers do not notice that their words fit several objects.
        self._narrow(mention, self.proposals, tries=14 if rng.random() < 0.82 else 0)
        asides = rng.choices(range(5), [11, 5, 4, 3, 1.5] if mention.clauses else [3, 6, 6, 5, 3])[0]
        for _ in range(asides):
            mistaken = asides > 1 and rng.random() < 0.05  # in one of the many things that they say
            about = (mistaken and self._draw(self.facts.things)) or target
            clause = self._propose(self.asides, about, self.own.only(about))
            if clause and all(clause.meaning != said.meaning or not clause.color for said in mention.clauses):
                mention.clauses.insert(rng.randint(0, len(mention.clauses)), clause)
                mention.members = mention.members & clause.holds | self.own.only(target)
        if draw > 1 - _ABSENT_SHARE:
            mention.noun, mention.referent, mention.members = self._absent_noun(), None, ~self.own.everything
        return mention

    def _any_of_them(self, target: int, many: bool) -> Mention:
        """ "The chairs at the table", or just "a chair": all that fit are meant alike."""
        mention = replace(self._mention(target), plural=many, alike=True)
        own = self.own
        ways: dict[Proposal, float] = {
            self.relation: 6,
            own.color: 3,
            own.place: 1,
            own.from_robot: 1,
            self.denial: 0.5,
        }
        for _ in range(3 * (many and self.rng.random() < 0.7)):
            clause = self._propose(ways, target, mention.members)
            if clause and (clause.anchors or clause.meaning in _OF_MANY) and clause.holds[target]:
                return replace(mention, clauses=[clause], members=mention.members & clause.holds)
        return mention

    def drill(self) -> Mention | None:
        """A bare noun with a shape, or a bearing from the robot. By chance these are seldom said."""
        facts, own = self.facts, self.own
        outlines = np.array([item.outline or "" for item in facts.items])
        shapely = ((facts.kind[:, None] == facts.kind[None]) & (outlines[:, None] != outlines[None])).any(axis=1)
        of_shape = own.robot is None or self.rng.random() < 0.4
        target = self._draw((outlines != "") * (1 + 9 * shapely) if of_shape else self.target_weights)
        if target is None:
            return None
        mention, way = self._mention(target), self.rng.choice([own.from_robot, own.order])
        if (clause := (own.outline if of_shape else way)(target, mention.members)) is None:
            return None
        return replace(mention, clauses=[clause], members=mention.members & clause.holds)

    def _draw(self, weights: np.ndarray) -> int | None:
        cumulative = np.cumsum(weights)
        return (
            int(np.searchsorted(cumulative, self.rng.random() * cumulative[-1], "right"))
            if cumulative[-1] > 0
            else None
        )

    def _propose(self, proposals: dict[Proposal, float], subject: int, distractors: np.ndarray) -> Clause | None:
        return self.rng.choices(list(proposals), list(proposals.values()))[0](subject, distractors)

    def _narrow(self, mention: Mention, proposals: dict[Proposal, float], tries: int, most: int = 3) -> None:
        assert mention.referent is not None
        for _ in range(tries):
            if mention.members.sum() == 1 or len(mention.clauses) == most:
                break
            clause = self._propose(proposals, mention.referent, mention.members)
            if clause and (mention.members & ~clause.holds).any():
                mention.clauses.append(clause)
                mention.members = mention.members & clause.holds

    def _mention(self, index: int) -> Mention:
        rng, facts = self.rng, self.facts
        kind, label = facts.items[index].kind, self.observation.scene.objects[index].label
        draw = rng.random()
        if kind.name in self.observation.names:
            noun = self.observation.names[kind.name]
        elif draw < 0.55 and (kind.name in kinds_named(label) or label == plural(kind.name)):
            noun = label
        else:
            noun = rng.choice(kind.general) if kind.general and draw > 0.75 else kind.any_name(rng, 0.6)
        members = facts.kind == kind.name
        # People seldom call a thing by what is the very name of another in the room.
        if noun != label and noun in self.labels[~members] and rng.random() < 0.6:
            noun = label if kind.name in kinds_named(label) else kind.name
        if noun in kind.general or rng.random() < 0.4:
            members = members | np.isin(facts.kind, list(kinds_named(noun)))
        return Mention(noun, index, members, plural=rng.random() < 0.03, kindred=int(members.sum()))

    def _anchor(
        self, index: int, subject: int, distractors: np.ndarray, single: bool = False, plain: bool = False
    ) -> Mention:
        """`single` where the clause needs one object and not any of a kind; `plain` forbids anchors of its own."""
        rng, own = self.rng, self.own
        anchor = self._mention(index)
        anchor.another = bool(distractors[index])
        anchor.members = anchor.members & ~own.only(subject)
        if anchor.members.sum() > 1 and rng.random() < (0.8 if single else 0.3):
            ways: dict[Proposal, float] = {
                own.color: 4,
                own.size: 3,
                own.place: 1.5,
                own.outline: 2,
                own.order: 0.8,
                own.elevation: 1,
            }
            if not plain:
                ways |= {
                    lambda at, among: self.relation(at, among, plain=True, besides=subject): 6,
                    lambda at, among: self.distance(at, among, plain=True): 3,
                    self.count: 1,
                }
            self._narrow(anchor, ways, tries=4, most=1)
        elif rng.random() < 0.25:
            aside = self._propose(
                {own.color: 6, own.unverifiable: 3, own.size: 1, own.outline: 0.7}, index, own.only(index)
            )
            if aside:
                anchor.clauses.append(aside)
                anchor.members = anchor.members & aside.holds
        anchor.plural = anchor.plural or (anchor.members.sum() > 1 and not anchor.clauses and rng.random() < 0.4)
        return anchor

    def _unlike(self, subject: int, distractors: np.ndarray) -> np.ndarray:
        return self.salience * ~distractors * (self.facts.kind != self.facts.kind[subject])

    def relation(
        self, subject: int, distractors: np.ndarray, plain: bool = False, besides: int | None = None
    ) -> Clause | None:
        facts = self.facts
        appeal = (
            self.salience
            * np.exp(-facts.layout.clearance[subject] / 0.7)
            * np.where(facts.kind == facts.kind[subject], 0.25, 1)
        )
        if besides is not None:
            appeal = appeal * (facts.kind != facts.kind[besides])
        choice = self._draw(
            np.concatenate(
                [weight * appeal * facts.relations[name][subject] for name, weight in _RELATION_WEIGHTS.items()]
            )
        )
        if choice is None:
            return None
        name = list(_RELATION_WEIGHTS)[choice // len(appeal)]
        anchor = self._anchor(choice % len(appeal), subject, facts.kind == facts.kind[subject], plain=plain)
        holds = facts.relations[name] @ anchor.members
        if name in ("left of", "right of") and self.rng.random() < 0.1:  # from the anchor's own point of view
            name = "left of" if name == "right of" else "right of"
        return Clause(name, holds, [anchor])

    def denial(self, subject: int, distractors: np.ndarray) -> Clause | None:
        name = self.rng.choice([*_DENIALS, "next to"])
        related = self.facts.relations[name]
        index = self._draw(self._unlike(subject, distractors) * related[distractors].any(axis=0))
        if index is None:
            return None
        anchor = self._anchor(index, subject, distractors, plain=True)
        holds = ~(related @ anchor.members)
        if name == "next to":
            holds &= self.facts.layout.clearance[:, anchor.members].min(axis=1) > 0.7
        return Clause(_DENIALS[name], holds, [anchor]) if holds[subject] else None

    def distance(self, subject: int, distractors: np.ndarray, plain: bool = False) -> Clause | None:
        rng, layout = self.rng, self.facts.layout
        closeness = np.exp(-layout.gap[subject] / 1.2) if rng.random() < 0.55 else 1.0
        index = self._draw(self._unlike(subject, distractors) * closeness)
        if index is None:
            return None
        anchor = self._anchor(index, subject, distractors, single=True, plain=plain)
        key = ((np.linalg.norm(layout.offset, axis=-1) + layout.clearance) / 2)[:, anchor.members].min(axis=1)
        nearer, farther = ranked(key, subject, distractors, 0.1 + 0.06 * key[subject]) or (-1, -1)
        meaning = "closest" if nearer == 0 else "farthest" if farther == 0 else None
        if meaning is None and rng.random() < 0.25:
            meaning = "second closest" if nearer == 1 else "second farthest" if farther == 1 else None
        anchor.referent = int(np.flatnonzero(anchor.members)[layout.gap[subject, anchor.members].argmin()])
        return Clause(meaning, self.own.only(subject), [anchor]) if meaning else None

    def view(self, subject: int, distractors: np.ndarray) -> Clause | None:
        rng, facts = self.rng, self.facts
        index = self._draw(
            self._unlike(subject, distractors) ** 2 * np.exp(-facts.layout.gap[distractors].mean(axis=0) / 1.5)
        )
        if index is None:
            return None
        anchor = self._anchor(index, subject, distractors, single=True, plain=rng.random() < 0.7)
        if (facts.seen_from[anchor.members] @ facts.seen_from[index] < 0.7).any():
            return None
        anchor.plural = anchor.plural or rng.random() < (0.4 if facts.kind[index] in _SAID_AS_MANY else 0.08)
        if rng.random() < 0.07:
            clause = self.own.extreme(facts.forward[:, index], subject, distractors, 0.4, "view far", "view near")
        elif facts.kind[index] in ("door", "bed", "couch", "window", "toilet") and rng.random() < 0.35:
            clause = self.own.extreme(facts.right[:, index], subject, distractors, 0.2, "away right", "away left")
        else:
            clause = self.own.extreme(facts.right[:, index], subject, distractors, 0.15, "view left", "view right")
        return replace(clause, anchors=[anchor]) if clause else None

    def between(self, subject: int, distractors: np.ndarray) -> Clause | None:
        facts = self.facts
        appeal = self._unlike(subject, distractors) * np.exp(
            -facts.layout.clearance[subject] / self.rng.choice([0.5, 2.0])
        )
        first = self._draw(appeal)
        if first is None:
            return None
        toward = facts.layout.offset[:, subject, :2] / (facts.layout.distance[:, subject, None] + 0.1)
        second = self._draw(appeal * (toward @ toward[first] < -0.6))
        if second is None:
            return None
        holds = facts.between(first, second) | self.own.only(subject)
        if facts.kind[first] == facts.kind[second]:
            return Clause("flanked", holds, [replace(self._mention(first), plural=True, number=2)])
        return Clause(
            "between", holds, [self._anchor(end, subject, distractors, plain=True) for end in (first, second)]
        )

    def count(self, subject: int, distractors: np.ndarray) -> Clause | None:
        touching = self.facts.layout.clearance < 0.35
        smaller = self.facts.layout.volume < self.facts.layout.volume[subject]
        index = self._draw((self._unlike(subject, distractors) > 0) * touching[subject] * smaller)
        if index is None:
            return None
        anchor = self._mention(index)
        counts = touching[:, anchor.members].sum(axis=1)
        anchor.number, anchor.plural = int(counts[subject]), bool(counts[subject] > 1)
        return Clause("count", counts == anchor.number, [anchor]) if anchor.number < 7 else None

    def unseen_anchor(self, subject: int, distractors: np.ndarray) -> Clause:
        """The speaker sees things that the map lacks."""
        meaning = self.rng.choices([*_RELATION_WEIGHTS, "closest", "farthest"], [*_RELATION_WEIGHTS.values(), 6, 2])[0]
        return Clause(meaning, self.own.everything, [Mention(self._absent_noun(), None, ~self.own.everything)])

    def _absent_noun(self) -> str:
        rng = self.rng
        if self.strange_words and rng.random() < 0.2:
            return rng.choice(self.strange_words)
        present = set(self.facts.kind) | {"wall", "floor", "ceiling"}
        labels = {item.label for item in self.observation.scene.objects}
        while rng.random() < 0.45:
            # A plastic bag is no backpack, though both are bags.
            near = sharing_a_word(rng.choice(self.labels).split()[-1]) if rng.random() < 0.5 else []
            noun = rng.choice(rng.choice(near or things()).same)
            if not could_mean(noun) & (labels | present):
                return noun
        while True:
            missed = self.observation.missed
            kind = rng.choice(missed).kind if missed and rng.random() < 0.2 else rng.choice(list(kinds().values()))
            noun = kind.any_name(rng)
            if (
                not kinds_named(noun) & present
                and noun not in labels
                and (not kind.like & present or rng.random() < 0.15)
            ):
                return noun

    def _loosely(self, mention: Mention) -> np.ndarray:
        assert mention.referent is not None
        alike = self.facts.items[mention.referent].kind.like
        return mention.members | np.isin(self.facts.kind, [*kinds_named(mention.noun), *alike])

    def _contradiction(self, target: int) -> Mention | None:
        """The noun fits, but the little else that is said is plainly false of every such object."""
        rng, facts, draw = self.rng, self.facts, self.rng.random()
        mention, clause = self._mention(target), None
        candidates = self._loosely(mention)
        if draw < 0.45:
            clause = false_color(facts, candidates, rng) if self.observation.scene.objects[0].color else None
        elif draw < 0.6:
            clause = false_height(facts, candidates)
        elif (index := self._draw(self.salience * ~candidates)) is not None:
            anchor = self._mention(index)
            clause = false_relation(facts, candidates, anchor, self._loosely(anchor), rng)
        return Mention(mention.noun, target, clause.holds, [clause]) if clause else None

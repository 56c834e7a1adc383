"""Referring expressions with everything that training needs to know about them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refer_nodes.grounding.mentions import MAX_MENTIONS, Role, word_tag
from training.language.meaning import Mention
from training.language.speaker import Speaker
from training.language.wording import Wording
from training.rooms.observe import Observation

MAX_WORDS = 48


@dataclass(frozen=True)
class Anchor:
    referent: int | None
    members: np.ndarray  # (items,) mask
    subject: int | None  # the object that it describes
    chained: bool  # that object is the anchor before, not the target


@dataclass(frozen=True)
class Description:
    words: list[str]
    tags: list[int]
    target: int | None  # None: nothing fits
    named: int | None  # an object that the target's noun names
    fitting: int  # how many objects the words are true of
    anchors: list[Anchor]
    meanings: list[str]
    attributed: np.ndarray | None  # (items,) mask of all that its attributes are true of, whatever their kind
    alike: np.ndarray | None = None  # (items,) mask, if all that fit are meant as much as the target

    @property
    def text(self) -> str:
        return " ".join(self.words).replace(" .", ".").replace(" ,", ",")


def describe(
    observation: Observation, count: int, rng: random.Random, strange_words: Sequence[str] = (), drills: float = 0.0
) -> list[Description]:
    speaker, wording = Speaker(observation, rng, strange_words), Wording(rng, strange_words)
    descriptions: list[Description] = []
    while len(descriptions) < count:
        target = (speaker.drill() if drills and rng.random() < drills else None) or speaker.describe()
        words = wording.say(target)
        if len(words) > MAX_WORDS:
            continue
        spoken = dict.fromkeys([target, *(word.mention for word in words if word.mention and word.role is Role.NOUN)])
        slots = {mention: slot for slot, mention in enumerate(list(spoken)[:MAX_MENTIONS])}
        subjects: dict[Mention, Mention] = {
            anchor: mention for mention in spoken for clause in mention.clauses for anchor in clause.anchors
        }
        anchors = [
            Anchor(mention.referent, mention.members, subjects[mention].referent, subjects[mention] is not target)
            for mention in list(slots)[1:]
        ]
        attributes = [clause.holds for clause in target.clauses if not clause.anchors and not clause.holds.all()]
        descriptions.append(
            Description(
                words=[word.text for word in words],
                tags=[word_tag(slots[word.mention], word.role) if word.mention in slots else 0 for word in words],
                target=target.referent if target.members.any() else None,
                named=target.referent,
                fitting=int(target.members.sum()),
                alike=target.members if target.alike else None,
                anchors=anchors,
                meanings=[clause.meaning for clause in target.clauses],
                attributed=np.all(attributes, axis=0) if attributes else None,
            )
        )
    return descriptions

"""From the network's odds to found, ambiguous or not found."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.search import SURE_AT
from refer_nodes.scene import SceneObject

FOUND_AT = 0.78  # of being the one meant
ABSENT_AT = 2 / 3  # "none of them" must be twice as likely as all of them
RIVAL_SHARE = 0.2  # of the best match's probability
MAX_MATCHES = 8
_AS_FITTING = 2.5  # logits behind the best, within which a plural means an object too


class Compared(NamedTuple):
    """C objects."""

    objects: Callable[[int], SceneObject]
    sureness: np.ndarray  # (C,) probabilities that each is such a thing at all

    def match(self, index: int, share: float) -> SceneObject:
        item = self.objects(index)
        return replace(item, score=float(share * self.sureness[index]), belief=item.score)


def the_one(text: str, compared: Compared, shares: np.ndarray) -> Answer:
    """`shares` is (C + 1,), and ends with that of "none of them"."""
    order = np.argsort(-shares[:-1], kind="stable")[:MAX_MATCHES]
    order = order[compared.sureness[order] > 0]
    if shares[-1] > ABSENT_AT or not len(order):
        return Answer(text, "not_found")
    best = order[0]
    if shares[best] >= FOUND_AT and compared.sureness[best] >= SURE_AT:
        return Answer(text, "found", (compared.match(best, shares[best]),))
    rivals = order[shares[order] >= RIVAL_SHARE * shares[best]]
    return Answer(text, "ambiguous", tuple(compared.match(at, shares[at]) for at in rivals))


def all_that_fit(text: str, compared: Compared, scores: np.ndarray) -> Answer:
    """`scores` holds (C,) log odds against "none of them". The doubtful count only if there is nothing else."""
    scores = np.where(compared.sureness > 0, scores, -np.inf)
    if expit(-scores.max(initial=-np.inf)) > ABSENT_AT:
        return Answer(text, "not_found")
    order = np.argsort(-scores, kind="stable")
    order = order[scores[order] > scores[order[0]] - _AS_FITTING]
    sure = order[compared.sureness[order] >= SURE_AT]
    meant = sure if len(sure) else order[:MAX_MATCHES]
    matches = tuple(compared.match(at, expit(scores[at])) for at in meant)
    return Answer(text, "found", matches, plural=True) if len(sure) else Answer(text, "ambiguous", matches)

"""Clauses that are plainly false of every object that a noun names."""

import random

import numpy as np

from training.language.facts import Facts
from training.language.meaning import Clause, Mention
from training.rooms.colors import CONFUSABLE, SHADES

_OFF_THE_FLOOR, _NOT_ON = 0.45, 0.6  # metres
# Of several, the one "next to" a thing may be only the nearest to it.
_NOT_NEXT_TO, _NOT_EVEN_NEAREST = 2.0, 4.0


def false_color(facts: Facts, candidates: np.ndarray, rng: random.Random) -> Clause | None:
    color, own = rng.choice(list(SHADES)), {facts.items[index].color for index in np.flatnonzero(candidates)}
    if any(other == color or {other, color} in CONFUSABLE for other in own):
        return None
    return Clause("color", np.zeros_like(candidates), color=color)


def false_height(facts: Facts, candidates: np.ndarray) -> Clause | None:
    raised = (facts.layout.bottom[candidates] > _OFF_THE_FLOOR).all()
    return Clause("grounded", np.zeros_like(candidates)) if raised else None


def false_relation(
    facts: Facts, candidates: np.ndarray, anchor: Mention, anchors: np.ndarray, rng: random.Random
) -> Clause | None:
    """`anchors` masks all that the anchor might be taken to mean."""
    gap = facts.layout.gap[np.ix_(candidates, anchors)].min()
    meanings = ["on", "on", "on", "under", "inside", "above"] * bool(gap > _NOT_ON)
    meanings += ["next to"] * 8 * bool(gap > (_NOT_NEXT_TO if candidates.sum() == 1 else _NOT_EVEN_NEAREST))
    return Clause(rng.choice(meanings), np.zeros_like(candidates), [anchor]) if meanings else None

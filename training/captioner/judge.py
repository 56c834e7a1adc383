"""Judging a caption's words against the generator's truth."""

import re
from collections.abc import Container, Sequence

import numpy as np

from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import OPENINGS, SENTENCES, in_singular
from refer_nodes.classes.priors import akin, class_named
from refer_nodes.scene import SceneObject
from training.rooms.colors import SHADES

_NAMING = rf"(?:an?|another|some|other|the) (?:({'|'.join(SHADES)}) )?(.+?)"
_OPENING = re.compile(rf"(?:{'|'.join(OPENINGS)}) {_NAMING}")
_CLAIMS = {
    re.compile(one.replace("*", _NAMING)): meaning for meaning, wordings in SENTENCES.items() for one in wordings
}


def verdicts(
    text: str,
    subject: int,
    objects: Sequence[SceneObject],
    color: str | None,
    truths: Truths,
    unlisted: Container[str] = (),
) -> dict[str, bool]:
    """Whether the class, the colour and the relations are right. What is not said, or has no truth, is left out.

    `objects` may lack those of the `unlisted` classes, so a relation to one of these cannot be called false.
    """
    first, *rest = in_singular(text.lower()).removesuffix(".").split(". ")
    opening = _OPENING.fullmatch(first)
    right = {"class": opening is not None and akin(opening[2], objects[subject].label)}
    if opening and opening[1] and color:
        right["colour"] = opening[1] == color

    def is_true(sentence: str) -> bool | None:
        for pattern, meaning in _CLAIMS.items():
            if claim := pattern.fullmatch(sentence):
                if not claim.groups():
                    return bool(truths.holds(meaning, None)[subject])
                named = np.array([akin(claim[2], item.label) for item in objects])
                holds = bool(truths.relations[meaning][subject, named].any())
                return None if not holds and class_named(claim[2]) in unlisted else holds
        return False

    judged = [verdict for verdict in map(is_true, rest) if verdict is not None]
    return right | ({"relation": all(judged)} if judged else {})

"""Choosing among the beam's candidates: only what is true, and above all what singles the object out."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from refer_nodes.captioning.caption import Caption
from refer_nodes.captioning.truths import RANKS, Truths, is_mottled
from refer_nodes.captioning.vocabulary import Claim, Utterance
from refer_nodes.classes import priors
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.scene import Scene, SceneObject

_SURE = 0.8
_LEAST_HUE = 12  # levels between the channels; a lamp tints a black thing by less
_NAMEABLE, _LANDMARK = 0.6, 0.75  # sureness of another object: to be named at all, and to be preferred or ranked by
_ROUNDS = (slice(0, 1), slice(1, 3), slice(3, None))  # most objects need only their first candidate tried


@dataclass(frozen=True)
class Candidate:
    said: Utterance
    confidence: float
    log_probability: float


def borne_out(said: Utterance, subject: int, truths: Truths) -> Utterance:
    """Without the claims that are false, or that name a doubtful object, or a kind of object for the second time."""
    claims: dict[str, Claim] = {}
    for claim in said.claims:
        least = _LANDMARK if claim.meaning in RANKS else _NAMEABLE
        nameable = claim.other is None or (claim.other != -1 and truths.sureness[claim.other] > least)
        if nameable and truths.holds(claim.meaning, claim.other)[subject]:
            claims.setdefault(claim.noun, claim)
    return replace(said, claims=tuple(claims.values()))


def _sure_color(candidates: list[Candidate], item: SceneObject) -> str:
    """The colour that most of the beam agrees on, or none: a doubtful one is better left unsaid."""
    shares: dict[str, float] = defaultdict(float)
    for candidate in candidates:
        shares[candidate.said.color] += math.exp(candidate.log_probability)
    color = max(shares, key=shares.__getitem__)
    doubtful = shares[color] < _SURE * sum(shares.values()) or (color != "black" and is_mottled(item))
    if color in ("black", "gray", "white"):
        doubtful |= priors.has(item.label, "leafy")
    elif item.color is not None:
        doubtful |= max(item.color) - min(item.color) < _LEAST_HUE
    return "" if doubtful or item.label.endswith("glass") else color


def _recolored(candidate: Candidate, subject: int, colors: Mapping[int, str]) -> Candidate:
    """An object has one colour, whoever's caption it is named in."""
    claims = tuple(
        replace(claim, color=colors.get(claim.other, claim.color)) if claim.color and claim.other is not None else claim
        for claim in candidate.said.claims
    )
    return replace(candidate, said=replace(candidate.said, color=colors[subject], claims=claims))


def _ordered(candidates: list[Candidate], subject: int, truths: Truths) -> list[Candidate]:
    def merit(candidate: Candidate) -> tuple[int, bool, int, float, float]:
        fitting = truths.distractors[subject].copy()
        for claim in candidate.said.claims:
            fitting &= truths.holds(claim.meaning, claim.other)
        named = [truths.sureness[claim.other] for claim in candidate.said.claims if claim.other is not None]
        # A comparison turns false with any distractor that the map lacks, so it is the last resort.
        compared = sum(claim.meaning in RANKS or claim.other is None for claim in candidate.said.claims)
        return -int(fitting.sum()), bool(named), -compared, min([_LANDMARK, *named]), candidate.log_probability

    distinct: dict[tuple[tuple[str, int | None], ...], Candidate] = {}
    for candidate in sorted(candidates, key=merit, reverse=True):
        distinct.setdefault(tuple((claim.meaning, claim.other) for claim in candidate.said.claims), candidate)
    return list(distinct.values())


def select(
    scene: Scene, truths: Truths, candidates: Mapping[int, list[Candidate]], grounder: Grounder
) -> list[Caption]:
    """A caption for each index into the scene's objects that has any candidate."""
    colors = {
        subject: _sure_color(options, scene.objects[subject]) for subject, options in candidates.items() if options
    }
    ordered = {
        subject: _ordered([_recolored(one, subject, colors) for one in candidates[subject]], subject, truths)
        for subject in colors
    }
    chosen = {subject: (False, 0.0, options[0]) for subject, options in ordered.items()}
    for part in _ROUNDS:
        tried = [
            (subject, one) for subject, options in ordered.items() if not chosen[subject][0] for one in options[part]
        ]
        answers = grounder.ground_each(scene, [candidate.said.text for _, candidate in tried])
        for (subject, candidate), answer in zip(tried, answers, strict=True):
            own = sum(match.score for match in answer.matches if match.id == scene.objects[subject].id)
            unique = answer.status == "found" and own > 0
            if (unique, own) > chosen[subject][:2]:
                chosen[subject] = unique, own, candidate
    return [
        Caption(
            scene.objects[subject],
            best.said.text,
            best.confidence,
            unique,
            best.said.phrase,
            tuple(scene.objects[claim.other].id for claim in best.said.claims if claim.other is not None),
        )
        for subject, (unique, _, best) in chosen.items()
    ]

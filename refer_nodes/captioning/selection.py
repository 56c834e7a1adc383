"""Choosing among the beam's candidates: only what is true, and above all what singles the object out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from refer_nodes.captioning.caption import Caption
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import Claim, Utterance
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.scene import Scene

_ROUNDS = (slice(0, 1), slice(1, 3), slice(3, None))  # most objects need only their first candidate tried


@dataclass(frozen=True)
class Candidate:
    said: Utterance
    confidence: float
    log_probability: float


def borne_out(said: Utterance, subject: int, truths: Truths) -> Utterance:
    """Without the claims that are false, or that name an object for the second time."""
    claims: dict[int | None, Claim] = {}
    for claim in said.claims:
        if claim.other != -1 and truths.holds(claim.meaning, claim.other)[subject]:
            claims.setdefault(claim.other, claim)
    return replace(said, claims=tuple(claims.values()))


def _ordered(candidates: list[Candidate], subject: int, truths: Truths) -> list[Candidate]:
    def merit(candidate: Candidate) -> tuple[int, bool, float]:
        fitting = truths.rivals[subject].copy()
        for claim in candidate.said.claims:
            fitting &= truths.holds(claim.meaning, claim.other)
        placed = any(claim.other is not None for claim in candidate.said.claims)
        return -int(fitting.sum()), placed, candidate.log_probability

    # Candidates that differ only in a colour are one: the grounder must not talk us into a less likely colour.
    likeliest = max(candidates, key=lambda candidate: candidate.log_probability).said.color
    distinct: dict[tuple[tuple[str, int | None], ...], Candidate] = {}
    for candidate in sorted(candidates, key=merit, reverse=True):
        if candidate.said.color == likeliest:
            distinct.setdefault(tuple((claim.meaning, claim.other) for claim in candidate.said.claims), candidate)
    return list(distinct.values())


def select(
    scene: Scene, truths: Truths, candidates: Mapping[int, list[Candidate]], grounder: Grounder
) -> list[Caption]:
    """A caption for each index into the scene's objects that has any candidate."""
    ordered = {subject: _ordered(options, subject, truths) for subject, options in candidates.items() if options}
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

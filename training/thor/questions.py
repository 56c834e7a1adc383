"""Descriptions made from a true layout. No sentence frame or relation here is one that `phrases.yaml` trains on."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from refer_nodes.captioning.truths import Truths
from refer_nodes.classes.thor import thor_types
from refer_nodes.scene import Scene

LARGE = 0.5  # metres along the longest side
FRAMES = (
    "Scoot over to {}.",
    "Mosey along to {}, if you please.",
    "Kindly pinpoint {}.",
    "I'd appreciate an inspection of {}.",
    "Today's objective is {}.",
)
CLAIMS = {
    "on": ("the {it} perched on the {other}", "the {it} somebody left on the {other}"),
    "carrying": ("the {it} that has the {other} perched on it",),
    "above": ("the {it} up high over the {other}",),
    "under": ("the {it} down low beneath the {other}",),
    "next to": ("the {it} parked beside the {other}", "the {it} hard by the {other}"),
    "closest": ("whichever {it} is nearest to the {other}", "the {it} that comes closest to the {other}"),
    "farthest": ("whichever {it} is furthest from the {other}", "the {it} that keeps farthest from the {other}"),
    "largest": ("whichever {it} is biggest",),
    "smallest": ("whichever {it} is smallest",),
    "highest": ("whichever {it} is highest up",),
}


@dataclass(frozen=True)
class Question:
    text: str
    target: int  # among the true objects
    unique: bool  # the only one of its class


def _tellings(scene: Scene, truths: Truths, target: int, anchors: list[int]) -> list[tuple[str, str]]:
    """Each claim, with its anchor's name, that is true of the target and of no distractor."""
    labels, distractors = np.array([item.label for item in scene.objects]), truths.distractors[target]
    claims: list[tuple[str, str, Any]] = [(name, "", holds) for name, holds in truths.superlatives.items()]
    for other in anchors:
        if not distractors[other] and max(scene.objects[other].box.size) >= LARGE:  # people steer by furniture
            kin = labels == labels[other]
            claims += [(name, labels[other], holds[:, kin].any(axis=1)) for name, holds in truths.relations.items()]
    return [
        (name, other)
        for name, other, holds in claims
        if name in CLAIMS and holds[target] and holds[distractors].sum() == 1
    ]


def questions(scene: Scene, seen: Collection[int], count: int, rng: random.Random) -> list[Question]:
    """Of different objects among those `seen`. Half of them have distractors, as far as the room allows."""
    truths, unasked = Truths(scene), {"object", *thor_types().parts}
    named = [n for n in sorted(seen) if not scene.objects[n].is_structure and scene.objects[n].label not in unasked]
    made: dict[bool, list[Question]] = {True: [], False: []}
    for target in rng.sample(named, len(named)):
        label, unique = scene.objects[target].label, bool(truths.only[target])
        phrases = [
            rng.choice(CLAIMS[name]).format(it=label, other=other)
            for name, other in _tellings(scene, truths, target, named)
        ]
        if phrases := [f"the {label}"] if unique and (not phrases or rng.random() < 0.5) else phrases:
            made[unique].append(Question(rng.choice(FRAMES).format(rng.choice(phrases)), target, unique))
    in_turn = sorted((rank, unique) for unique, own in made.items() for rank in range(len(own)))
    return [made[unique][rank] for rank, unique in in_turn[:count]]

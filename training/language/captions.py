"""True captions, as the tokens that RGBD2Cap learns to say."""

import random

import numpy as np

from refer_nodes.captioning.truths import RANKS, SUPERLATIVES, Truths
from refer_nodes.captioning.vocabulary import END, NAME, OPENINGS, OTHER, SENTENCES, pointer
from training.rooms.colors import SHADES

_FIXED_WORDS = " ".join([*OPENINGS, *(wording for wordings in SENTENCES.values() for wording in wordings)]).split()
CAPTION_WORDS = tuple(sorted({*SHADES, *_FIXED_WORDS, "a", "another", "the", "."} - {"*"}))

# How much each meaning tells a listener.
_INTEREST = {"on": 60.0, "above": 5.0, "under": 4.0, "carrying": 6.0, "next to": 5.0, "near": 0.3}
_INTEREST |= dict(zip(RANKS, (1.6, 0.5, 0.3, 0.12), strict=True)) | dict.fromkeys(SUPERLATIVES, 0.2)

Option = tuple[str, int | None]  # a meaning, and the place of the neighbour that it names


class CaptionWriter:
    """`colors` holds the true colour name of each of the scene's objects, or None if it should go unsaid."""

    def __init__(self, truths: Truths, colors: list[str | None], rng: random.Random) -> None:
        self.truths, self.colors, self.rng = truths, colors, rng

    def tokens(self, subject: int, around: np.ndarray, style: int) -> list[str]:
        """Says where the object is, and goes on until no distractor fits."""
        truths, tokens = self.truths, [*OPENINGS[style].split(), "a", *self._color(subject, 0.99), NAME, "."]
        options, fitting = self._options(subject, around), truths.distractors[subject]

        def left_by(option: Option) -> np.ndarray:
            meaning, place = option
            if place is None:
                return fitting & truths.holds(meaning, None)
            return fitting & truths.relations[meaning][:, truths.distractors[around[place]]].any(axis=1)

        for sentence in range(2):
            if sentence and fitting.sum() > 1:
                options = {option: value for option, value in options.items() if left_by(option).sum() < fitting.sum()}
            elif sentence and self.rng.random() < 0.9:
                break
            if not options:
                break
            weights = [(value * (1 if left_by(option).sum() == 1 else 0.3)) ** 1.3 for option, value in options.items()]
            meaning, place = chosen = self.rng.choices(list(options), weights)[0]
            fitting = left_by(chosen)
            options = {option: value for option, value in options.items() if option[1] != place}
            naming = [] if place is None else self._naming(meaning, subject, int(around[place]))
            tokens += [] if place is None else [pointer(place)]
            tokens += [*SENTENCES[meaning][style].replace("*", " ".join(naming)).split(), "."]
        return [*tokens, END]

    def _options(self, subject: int, around: np.ndarray) -> dict[Option, float]:
        truths = self.truths
        appeal = truths.landmark * np.where(truths.distractors[subject], 0.1, 1) + 1e-6
        options: dict[Option, float] = {
            (name, place): _INTEREST[name]
            * appeal[other]
            * np.exp(-truths.layout.clearance[subject, other] / (4.0 if name in RANKS else 0.4))
            for place, other in enumerate(around)
            for name, holds in truths.relations.items()
            if other >= 0
            and holds[subject, other]
            and not (name == "near" and truths.relations["next to"][subject, other])
        }
        return options | {
            (name, None): _INTEREST[name] for name, holds in truths.superlatives.items() if holds[subject]
        }

    def _color(self, index: int, chance: float) -> list[str]:
        color = self.colors[index]
        return [color] if color and self.rng.random() < chance else []

    def _naming(self, meaning: str, subject: int, other: int) -> list[str]:
        definite = self.truths.only[other] and meaning != "carrying"
        article = "another" if self.truths.distractors[other, subject] else "the" if definite else "a"
        # A colour is one more thing to get wrong: it is said of what the object rests on, and seldom of the rest.
        return [article, *self._color(other, 0.97 if meaning == "on" else 0.02), OTHER]

"""What an object is described with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from refer_nodes.scene import ObjectId, SceneObject
from refer_nodes.words import label_words, plural

_MOST_OPTIONS = 3  # a listener keeps no more in mind


@dataclass(frozen=True)
class Caption:
    object: SceneObject
    text: str
    confidence: float  # the geometric mean of its words' probabilities
    unique: bool = False  # the grounder finds this object from it
    phrase: str = ""  # the same as one noun phrase
    mentions: tuple[ObjectId, ...] = ()  # the other objects that it names

    def to_json(self) -> dict[str, Any]:
        return self.object.to_json() | {
            "caption": self.text,
            "confidence": round(self.confidence, 4),
            "unique": self.unique,
        }


def question_about(candidates: Sequence[SceneObject], phrases: Mapping[ObjectId, str]) -> str:
    """What to ask a person whose description fits all of `candidates`, given their captions' phrases."""
    noun = " ".join(label_words(candidates[0].label))
    options = list(
        dict.fromkeys(phrases.get(item.id) or f"the {' '.join(label_words(item.label))}" for item in candidates)
    )
    if len(candidates) == 1:
        return f"Do you mean {options[0]}?"
    if len(options) == 1:
        return f"Which of the {len(candidates)} {plural(noun)} do you mean?"
    options = options[:_MOST_OPTIONS] + ["another one"] * (len(candidates) > min(len(options), _MOST_OPTIONS))
    question = f"{', '.join(options[:-1])}, or {options[-1]}?"
    return question[0].upper() + question[1:]

"""What an object is described with."""

from dataclasses import dataclass
from typing import Any

from refer_nodes.scene import ObjectId, SceneObject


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

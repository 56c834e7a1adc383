"""What a description is answered with."""

from dataclasses import dataclass
from typing import Any, Literal

from refer_nodes.scene import SceneObject

Status = Literal["found", "ambiguous", "not_found"]


@dataclass(frozen=True)
class Answer:
    text: str
    status: Status
    # Best first: one if found, the rivals if ambiguous. Each `score` is the probability of being the one meant.
    matches: tuple[SceneObject, ...] = ()
    question: str = ""  # if ambiguous: what to ask the person
    unchecked: tuple[str, ...] = ()  # words that could not be verified

    @property
    def best(self) -> SceneObject | None:
        return self.matches[0] if self.matches else None

    def to_json(self) -> dict[str, Any]:
        record = {"text": self.text, "status": self.status, "matches": [match.to_json() for match in self.matches]}
        optional = {"question": self.question, "unchecked": list(self.unchecked)}
        return record | {name: value for name, value in optional.items() if value}

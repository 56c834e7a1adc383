"""What an utterance is answered with."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

from refer_nodes.scene import Pose2D, SceneObject

Status = Literal["found", "ambiguous", "not_found"]
Reason = Literal["", "no_such_object", "does_not_fit", "no_request"]


@dataclass(frozen=True)
class Answer:
    text: str
    status: Status
    # Best first: one if found, the rivals if ambiguous. Each `score` is the probability of being the one meant.
    matches: tuple[SceneObject, ...] = ()
    question: str = ""  # what to ask the person, if this or its destination is ambiguous
    unchecked: tuple[str, ...] = ()  # words that could not be verified
    reason: Reason = ""  # if not found
    plural: bool = False  # the matches are all that were meant
    destination: Answer | None = None  # the second object of a command
    goal: Pose2D | None = None  # where to stand
    no_goal: str = ""  # why there is no such place

    @property
    def best(self) -> SceneObject | None:
        return self.matches[0] if self.matches else None

    def offered(self) -> Answer:
        """To be confirmed before it is acted on."""
        return replace(self, status="ambiguous", plural=False) if self.status == "found" else self

    def _outcome(self) -> dict[str, Any]:
        optional = {"reason": self.reason, "plural": self.plural, "unchecked": list(self.unchecked)}
        return {"status": self.status, "matches": [match.to_json() for match in self.matches], **_given(optional)}

    def to_json(self) -> dict[str, Any]:
        optional = {
            "question": self.question,
            "destination": self.destination and self.destination._outcome(),
            "goal": self.goal and {name: round(value, 4) for name, value in vars(self.goal).items()},
            "no_goal": self.no_goal,
        }
        return {"text": self.text, **self._outcome(), **_given(optional)}


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}

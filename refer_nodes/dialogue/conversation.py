"""Utterances that may answer the robot's questions."""

import time
from collections.abc import Callable

from refer_nodes.dialogue.goals import Goals
from refer_nodes.dialogue.parser import Parser
from refer_nodes.dialogue.situation import Situation
from refer_nodes.dialogue.turns import Turn, take_turn
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer

MOST_CONVERSATIONS = 1000
LONGEST_NAME = 200


class Conversation:
    def __init__(self, parser: Parser, situation: Situation, goals: Goals) -> None:
        self._parser, self._situation, self._goals = parser, situation, goals
        self._last: Turn | None = None

    def say(self, text: str) -> Answer:
        self._last = take_turn(self._parser, self._situation, self._goals, text, self._last)
        return self._last.answer


class LastTurns:
    """Of many conversations, by name. Each is forgotten after `seconds` of silence."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._turns: dict[str, tuple[float, Turn]] = {}

    def of(self, name: str) -> Turn | None:
        if len(name) > LONGEST_NAME:
            raise InputError(f"a conversation's name has at most {LONGEST_NAME} characters, not {len(name)}")
        said_at, turn = self._turns.get(name, (0.0, None))
        return turn if self._clock() - said_at < self._seconds else None

    def keep(self, name: str, turn: Turn) -> None:
        self._turns.pop(name, None)
        self._turns[name] = self._clock(), turn
        if len(self._turns) > MOST_CONVERSATIONS:
            del self._turns[next(iter(self._turns))]

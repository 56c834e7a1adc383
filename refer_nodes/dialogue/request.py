"""What an utterance asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from refer_nodes.words import number_in


class Act(IntEnum):
    """The order is that of the parser's outputs."""

    ONE = 0  # "bring me the mug", or only a description
    MANY = 1  # "water the plants"
    NEED = 2  # "something to drink from"
    NOTHING = 3  # a prohibition, a remark, a greeting or a motion
    # The rest answer the robot.
    REPLY = 4  # "the white one"
    YES = 5
    NO = 6
    OTHER = 7  # "not that one"
    CANCEL = 8
    ANY = 9  # "whichever"
    ALL = 10  # "both"
    FIRST = 11  # of the question's choices
    SECOND = 12
    THIRD = 13
    LAST = 14


class Tag(IntEnum):
    """What each word is a part of."""

    OUTSIDE = 0
    TARGET = 1  # or the need, or the reply
    TARGET_PLACE = 2  # "in the kitchen"
    QUANTITY = 3  # of the target: "all", "both", "three"
    DESTINATION = 4
    DESTINATION_PLACE = 5


@dataclass(frozen=True)
class Reference:
    """The words that say which object, objects or place is meant."""

    words: tuple[str, ...]
    in_place: tuple[bool, ...]  # for each word, whether it belongs to a place
    many: bool = False
    quantity: tuple[str, ...] = ()

    @staticmethod
    def of(words: Sequence[str]) -> "Reference":
        return Reference(tuple(words), (False,) * len(words))

    @property
    def place(self) -> list[str]:
        return [word for word, in_place in zip(self.words, self.in_place, strict=True) if in_place]

    @property
    def count(self) -> int | None:
        return next(filter(None, map(number_in, self.quantity)), None)


@dataclass(frozen=True)
class Request:
    act: Act
    target: Reference  # the whole utterance, if no part of it is one
    destination: Reference | None = None
    things: tuple[str, ...] = ()  # that would serve a need, best first
    is_sure: bool = True  # that it is a request at all, and of that need

"""Descriptions and labels as words."""

import re
import unicodedata
from collections.abc import Iterable

from refer_nodes.classes.nouns import MASS_NOUNS, SAME_IN_PLURAL

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_JOINING = frozenset(". , a an the my our your that which is it s one in inside at on of from to over out".split())  # noqa: SIM905
_WORD = re.compile(r"[^\W_]+|[.,]")
_CAMEL_HUMP = re.compile(r"(?<=[A-Za-z]{2})(?=[A-Z][a-z]{2})")
_AS_STOPS = str.maketrans("!?;:", "....")


def split_words(text: str) -> list[str]:
    """Lower-case words, commas and full stops."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().translate(_AS_STOPS))


def label_words(label: str) -> list[str]:
    """The naming words of `CoffeeTable`, `coffee_table` or `Coffee table 2`."""
    words = [word for word in split_words(_CAMEL_HUMP.sub(" ", label)) if word.isalnum()]
    return [word for word in words if not word.isdigit()] or words or ["object"]


def label_name(label: str) -> str:
    """ "coffee table" for `CoffeeTable`."""
    return " ".join(label_words(label))


def is_plural(noun: str) -> bool:
    """Of "a chest of drawers", the first noun counts."""
    return bool(re.search(r"[^suai]s$", noun.partition(" of ")[0]))


def is_countable(noun: str) -> bool:
    """Whether "a" can go before it."""
    return not (is_plural(noun) or noun.endswith(MASS_NOUNS))


def plural(noun: str) -> str:
    if noun.endswith(("ss", "x", "ch", "sh")):
        return noun + "es"
    if noun.endswith("s") or noun in SAME_IN_PLURAL:
        return noun
    if noun.endswith(("lf", "ife")):
        return noun.removesuffix("e")[:-1] + "ves"
    return noun[:-1] + "ies" if re.search("[^aeiou]y$", noun) else noun + "s"


def content_words(words: Iterable[str]) -> list[str]:
    """Without those that only join others, as in "the one that is in my"."""
    return [word for word in words if word not in _JOINING]


def number_in(word: str) -> int | None:
    """Of "two" or "2"."""
    return NUMBERS.index(word) if word in NUMBERS else int(word) if word.isdecimal() and len(word) < 7 else None


def natural_order(name: str) -> list[str]:
    """A sort key that puts `part_2` before `part_10`."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]

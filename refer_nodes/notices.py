"""Telling the user what was put right or left out, once and not for every frame."""

import logging
import re
from collections import Counter

_log = logging.getLogger(__name__)
_MOST_KINDS = 100
_CAUSES_SHOWN = 3


def kind_of(text: str) -> str:
    """Messages that differ only in their numbers are of one kind."""
    return re.sub(r"[-+.\d]+", "", text)


class Notices:
    def __init__(self) -> None:
        self._said: set[str] = set()

    def warn(self, text: str) -> None:
        if kind_of(text) not in self._said and len(self._said) < _MOST_KINDS:
            self._said.add(kind_of(text))
            _log.warning("%s", text)


class Skipped:
    """Counts what was left out, by its cause."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, cause: object, count: int = 1) -> None:
        self._counts[kind_of(str(cause))] += count
        self._examples.setdefault(kind_of(str(cause)), str(cause))

    @property
    def commonest(self) -> str:
        return self._examples[self._counts.most_common(1)[0][0]]

    def report(self) -> None:
        shown = self._counts.most_common(_CAUSES_SHOWN)
        for kind, count in shown:
            _log.warning("Skipped %d %s%s: %s", count, self._what, "s" * (count != 1), self._examples[kind])
        if others := len(self) - sum(count for _, count in shown):
            _log.warning("Skipped %d more for other causes", others)

"""Sharing the cores."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_thread() -> AbstractContextManager[object]:
    """For small arrays, while the pretrained networks run. Idle BLAS and OpenMP threads spin, and slow those down."""
    return _pools().limit(limits=1)


def ahead(items: Iterable[_Item]) -> Iterator[_Item]:
    """Each item, once the one after it has been made: so networks work on the next while one is used."""
    waiting: list[_Item] = []
    for item in items:
        yield from waiting
        waiting = [item]
    yield from waiting

"""Sharing the cores."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_thread() -> AbstractContextManager[object]:
    """For small arrays, while the pretrained networks run. Idle BLAS and OpenMP threads spin, and slow those down."""
    return _pools().limit(limits=1)

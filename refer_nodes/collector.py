"""Sparing a process the garbage collection at its exit, which takes seconds once the libraries are loaded."""

import atexit
import gc
import sys


def _at_exit() -> None:
    # Exporting a model imports Triton, whose bindings print pages about each object that is left uncollected.
    (gc.unfreeze if "triton" in sys.modules else gc.freeze)()


def skip_last_collection() -> None:
    atexit.register(_at_exit)

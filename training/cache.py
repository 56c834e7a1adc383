"""Keeping what is costly to generate."""

import io
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from tqdm import tqdm

from refer_nodes.files import write_atomically

Tensors = dict[str, torch.Tensor]
_Value = TypeVar("_Value")


def cached(path: Path, make: Callable[[], _Value], classes: Sequence[type] = ()) -> _Value:
    """Tensors, in containers or in `classes`. Several processes may share a folder."""
    if not path.exists():
        torch.save(make(), saved := io.BytesIO())
        write_atomically(path, saved.getvalue())
    with torch.serialization.safe_globals(list(classes)):
        return torch.load(path, weights_only=True)


def cached_rooms(
    count: int, generate: Callable[[random.Random], list[Tensors]], name: str, seed: int, folder: Path
) -> Iterator[Tensors]:
    """Each room's examples are saved as it is finished, so a run that was stopped goes on from there."""
    for number in tqdm(range(count), "Rendering rooms", mininterval=10):
        yield from cached(folder / f"{seed}-{number}.pt", partial(generate, random.Random(f"{name} {seed} {number}")))

"""Keeping what is costly to generate."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from tqdm import tqdm

Tensors = dict[str, torch.Tensor]


def cached_rooms(
    count: int, generate: Callable[[random.Random], list[Tensors]], name: str, seed: int, folder: Path
) -> Iterator[Tensors]:
    """Each room's examples are saved as it is finished, so a run that was stopped goes on from there."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in tqdm(range(count), "Rendering rooms", mininterval=10):
        path = folder / f"{seed}-{number}.pt"
        if not path.exists():
            torch.save(generate(random.Random(f"{name} {seed} {number}")), folder / "partial")
            (folder / "partial").replace(path)
        yield from torch.load(path, weights_only=True)

"""Fitting the weights of `refer_nodes.nn.linear`."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from refer_nodes.files import write_atomically
from refer_nodes.nn.linear import Features, Weights

_DECAY = 1e-4


def stacked(features: Features) -> np.ndarray:
    """With the features along a last axis."""
    return np.stack(np.broadcast_arrays(*features.values()), axis=-1).astype(np.float32)


def fitted(names: Sequence[str], rows: np.ndarray, loss: Callable[[torch.Tensor], torch.Tensor]) -> Weights:
    """`loss` takes the logits of the rows."""
    inputs, weights = torch.from_numpy(rows), torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        total = loss(inputs @ weights) + _DECAY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def logistic(names: Sequence[str], rows: np.ndarray, truth: np.ndarray) -> Weights:
    target = torch.from_numpy(truth).float()
    return fitted(names, rows, lambda logits: torch.nn.functional.binary_cross_entropy_with_logits(logits, target))


def write(models: Mapping[str, Weights], path: Path) -> None:
    write_atomically(path, (json.dumps(models, indent=2) + "\n").encode())

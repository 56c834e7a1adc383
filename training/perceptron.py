"""Fitting the layers of `refer_nodes.nn.perceptron`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

_BATCH, _RATE = 512, 1e-2


def fit_perceptron(
    rows: np.ndarray, hidden: Sequence[int], steps: int, seed: int, decay: float = 0.05, noise: float = 0.0
) -> list[np.ndarray]:
    """`rows` is (N, F + 2): features, the truth, and a weight. `noise` is in each feature's standard deviations."""
    torch.manual_seed(seed)
    features, truth, weight = torch.from_numpy(rows).float().split([rows.shape[1] - 2, 1, 1], dim=1)
    mean, spread = features.mean(dim=0), features.std(dim=0).clamp(min=0.1)
    sizes = (features.shape[1], *hidden, 1)
    linears = [torch.nn.Linear(inputs, outputs) for inputs, outputs in pairwise(sizes)]
    network = torch.nn.Sequential(*[module for linear in linears for module in (linear, torch.nn.ReLU())][:-1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=steps)
    for batch in torch.multinomial(weight[:, 0], steps * _BATCH, replacement=True).split(_BATCH):
        optimizer.zero_grad()
        inputs = (features[batch] - mean) / spread
        logits = network(inputs + noise * torch.randn_like(inputs) if noise else inputs)
        torch.nn.functional.binary_cross_entropy_with_logits(logits, truth[batch]).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():  # the first layer takes over the scaling of its inputs
        linears[0].weight.div_(spread)
        linears[0].bias.sub_(linears[0].weight @ mean)
        return [torch.vstack([linear.weight.T, linear.bias]).double().numpy() for linear in linears]

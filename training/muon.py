"""Muon (Jordan et al., 2024): a matrix moves along its momentum made orthogonal. Short runs learn more for it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch

_MOMENTUM, _ITERATIONS = 0.95, 5
_QUINTIC = 3.4445, -4.775, 2.0315  # the authors' Newton-Schulz coefficients
_LEAST_SIDE = 16  # narrower matrices, and vectors, are left to AdamW
_ADAM_STEP = 0.2  # the root mean square of AdamW's updates, which these match so that one rate serves both


def orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    """(N, rows, columns) with singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonal(matrices.mT).mT
    result, (first, third, fifth) = torch.nn.functional.normalize(matrices, dim=(1, 2)), _QUINTIC  # type: ignore[arg-type]
    if result.is_cuda:  # most CPUs take a hundred times as long in 16 bits
        result = result.bfloat16()
    for _ in range(_ITERATIONS):
        gram = result @ result.mT
        result = result.baddbmm(gram.baddbmm(gram, gram, beta=third, alpha=fifth), result, beta=first)
    return result.to(matrices.dtype)


class Muon(torch.optim.AdamW):
    def __init__(self, parameters: Sequence[torch.Tensor], rate: float, **options: Any) -> None:
        super().__init__(parameters, rate, betas=(0.9, 0.98), **options)

    def step(self, closure: Any = None) -> Any:
        loss, (group,), alike = closure() if closure else None, self.param_groups, defaultdict(list)
        for weight in group["params"]:
            if weight.ndim > 1 and min(len(weight), weight[0].numel()) >= _LEAST_SIDE:
                alike[weight.shape].append(weight)
        with torch.no_grad():
            for weights in alike.values():  # together, as a GPU takes longer to start each product than to do it
                own = [torch.zeros_like(one) if one.grad is None else one.grad for one in weights]  # some lie idle
                gradients = torch.stack(own).flatten(2)
                momenta = self.state[weights[0]].setdefault("momenta", torch.zeros_like(gradients))
                self.state[weights[0]].setdefault("step", torch.zeros(()))  # AdamW expects one in a checkpoint
                steps = orthogonal(gradients.lerp(momenta.lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM))
                scale = group["lr"] * _ADAM_STEP * max(steps.shape[1:]) ** 0.5
                for weight, step in zip(weights, steps, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(step.reshape(weight.shape), alpha=scale)
                    weight.grad = None
        super().step()
        return loss

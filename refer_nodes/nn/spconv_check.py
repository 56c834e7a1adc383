"""Whether the installed spconv can be trusted. Its CPU build, and builds for other GPUs, have the same name."""

import importlib.util
import logging
import re
from functools import cache

import torch

from refer_nodes.nn.sparse import SparseConv3d, SparseVoxels

CPU_BUILD = "is its CPU build"
_OLDEST = (2, 3, 8)  # earlier ones end the process under NumPy 2, so they cannot even be tried
_log = logging.getLogger(__name__)


@torch.no_grad()
def _agrees(device: torch.device) -> bool:
    with torch.random.fork_rng([]):  # a seeded run must not depend on when this is asked
        coords = (torch.rand(2, 7, 6, 5) < 0.4).nonzero()
        features, layers = torch.randn(len(coords), 16), [SparseConv3d(16, 16, down) for down in (False, True)]
        for layer in layers:
            results = []
            for convolve in (layer.to(device).eval().with_torch, layer.with_spconv):
                output = convolve(SparseVoxels(features, coords, 2).to(device))
                grid = output.features.new_zeros(2, 7, 6, 5, 16)  # the two list their voxels in different orders
                results.append(grid.index_put(tuple(output.coords.T), output.features))
            if not torch.allclose(results[0], results[1], atol=0.05):
                return False
    return True


def _fault(device: torch.device) -> str | None:
    import spconv
    from spconv.cppconstants import CPU_ONLY_BUILD

    if CPU_ONLY_BUILD:
        return CPU_BUILD
    if tuple(map(int, re.findall(r"\d+", spconv.__version__)[:3])) < _OLDEST:
        return f"is older than {'.'.join(map(str, _OLDEST))}"
    with torch.cuda.device(device if device.type == "cuda" else -1), torch.autocast(device.type, enabled=False):
        return None if _agrees(device) else "gives wrong results on this GPU"


@cache
def spconv_fault(device: torch.device) -> str | None:
    """What is wrong with it, to follow "spconv"; None if it runs here, and agrees with PyTorch."""
    if importlib.util.find_spec("spconv") is None:
        return "is not installed"
    try:
        fault = _fault(device)
    except Exception as error:  # compiled code fails in any way
        fault = f"fails on this GPU ({' '.join(str(error).split())[:120]})"
    if fault:
        _log.warning("Sparse convolution runs on PyTorch, because spconv %s.", fault)
    return fault

"""Choosing where networks run."""

import logging
import warnings
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import torch

from refer_nodes.errors import InputError
from refer_nodes.nn.gpu_faults import explain, this_machine

_ROOM = 512 << 20  # bytes; a GPU with less to spare would fail on the first model
_log = logging.getLogger(__name__)
_Module = TypeVar("_Module", bound=torch.nn.Module)


@dataclass(frozen=True)
class _Trial:
    works: bool
    fault: str | None = None  # of a GPU that is there


def _run_kernel(device: torch.device) -> None:
    with torch.cuda.device(device):
        torch.empty(_ROOM, dtype=torch.uint8, device=device)[:8].fill_(1).cpu()
        torch.cuda.empty_cache()


@cache
def _trial(index: int) -> _Trial:
    """`torch.cuda.is_available()` is also true of a GPU that is full, or that PyTorch has no kernels for."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they say at length what `explain` says in a line
            _run_kernel(torch.device("cuda", index))
    except Exception as error:  # PyTorch's share no other base
        return _Trial(False, explain(str(error), this_machine()))
    return _Trial(True)


def unused_gpu() -> str | None:
    """Why `auto` passes over this machine's GPU, and what to do. None if it is used, or there is none."""
    return _trial(0).fault


@cache
def _warn_once(fault: str) -> None:
    _log.warning("Running on the CPU, because %s.", fault)


def _chosen(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if _trial(0).works else "cpu")
    kind, colon, number = name.partition(":")
    if name == "cpu":
        return torch.device(name)
    if kind != "cuda" or (colon and not number.isdecimal()):
        raise InputError(f"device {name!r} is not auto, cpu, cuda or cuda:N")
    index, count = int(number or 0), torch.cuda.device_count()
    if 0 < count <= index:
        raise InputError(f"device {name!r} is not there: the last that PyTorch sees is cuda:{count - 1}")
    if not (trial := _trial(index if count else 0)).works:
        raise InputError(f"device {name!r} cannot be used: {trial.fault or 'this machine has no NVIDIA GPU'}")
    return torch.device("cuda", index) if colon else torch.device("cuda")


def resolve_device(name: str = "auto") -> torch.device:
    """A CUDA device has run a kernel by the time it is returned."""
    if name == "auto" and (fault := unused_gpu()):
        _warn_once(fault)
    return _chosen(name)


def describe_device(name: str) -> str:
    """One line for a log, such as "cuda:0, NVIDIA RTX A2000 with 6 GB" or "CPU, 4 threads"."""
    device = _chosen(name)
    if device.type == "cuda":
        gpu = torch.cuda.get_device_properties(device)
        return f"cuda:{device.index or 0}, {gpu.name} with {gpu.total_memory / 2**30:.0f} GB"
    threads, fault = torch.get_num_threads(), name == "auto" and unused_gpu()
    return f"CPU, {threads} thread{'s' * (threads > 1)}" + (f", because {fault}" if fault else "")


def placed(network: _Module, device: torch.device) -> _Module:
    """The network on the device. Another program may have filled the GPU since its trial."""
    try:
        return network.to(device)
    except torch.cuda.OutOfMemoryError as error:
        raise InputError(f"cannot load a model on {device}: {explain(str(error), this_machine())}") from error

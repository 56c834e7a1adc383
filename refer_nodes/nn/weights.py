"""Weight files: safetensors, with the model's name and configuration in the header."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.nn.devices import placed
from refer_nodes.nn.migration import migrated

SHIPPED = Path(__file__).parent.parent / "weights"
FORMAT_VERSION = 2
_Config = TypeVar("_Config")
_Network = TypeVar("_Network", bound=torch.nn.Module)


def save_weights(
    path: Path, model: str, config: Any, network: torch.nn.Module, extras: dict[str, str] | None = None
) -> None:
    header = {"model": model, "version": str(FORMAT_VERSION), "config": json.dumps(asdict(config)), **(extras or {})}
    state = {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
    write_atomically(path, save(state, header))


def digest_of(config: Any, network: torch.nn.Module) -> str:
    """Names what is cached of a network. Its file may have been replaced since it was loaded."""
    state = save({name: value.cpu().contiguous() for name, value in network.state_dict().items()})
    return hashlib.sha256(repr(config).encode() + state).hexdigest()[:16]


def model_in(path: str | Path) -> str | None:
    """Which model a file holds; None if it is no weight file."""
    try:
        with safe_open(Path(path).expanduser(), "pt") as file:
            return (file.metadata() or {}).get("model")
    except (OSError, SafetensorError):
        return None


def read_tensors(path: Path) -> tuple[dict[str, str], dict[str, torch.Tensor]]:
    """A safetensors file's header and tensors."""
    try:
        with safe_open(path, "pt") as file:
            return file.metadata() or {}, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        advice = ". Install refer_nodes again" * (path.parent == SHIPPED)
        raise InputError(f"cannot read the weights {path}: {error}{advice}") from error


def load_weights(path: str | Path | None, model: str) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The header, with the configuration's fields under "config", and the state. No path means the shipped file."""
    path = Path(path).expanduser() if path else SHIPPED / f"{model}.safetensors"
    header, state = read_tensors(path)
    if header.get("model") != model:
        raise InputError(f"{path} holds no {model} weights")
    if int(header["version"]) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer refer_nodes: upgrade to load it")
    config = {
        name: tuple(value) if isinstance(value, list) else value for name, value in json.loads(header["config"]).items()
    }
    config, state = migrated(model, range(int(header["version"]), FORMAT_VERSION), config, state)
    return {**header, "config": config}, state


def load_network(
    path: str | Path | None,
    model: str,
    config_class: Callable[..., _Config],
    network_class: Callable[[_Config], _Network],
    device: torch.device,
) -> tuple[_Network, _Config, dict[str, Any]]:
    """Ready to run, with its configuration and the file's header."""
    header, state = load_weights(path, model)
    try:
        network = network_class(config := config_class(**header["config"]))
        network.load_state_dict(state)
    except (TypeError, RuntimeError) as error:
        raise InputError(f"the {model} in {path} is of a design that this refer_nodes does not know") from error
    return placed(network, device).eval(), config, header

"""The mean of several stages' weights, which is steadier than any one of them."""

from collections.abc import Sequence
from pathlib import Path

import torch

from refer_nodes.errors import InputError
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.weights import load_network, save_weights


def average_weights(paths: Sequence[Path], out: Path) -> None:
    """Each must have been trained on from the one before, or their units do not correspond."""
    loaded = [load_network(path, "grounder", GrounderConfig, InstanceRefer, torch.device("cpu")) for path in paths]
    network, config, header = loaded[-1]
    if any(other != config for _, other, _ in loaded):
        raise InputError("only grounders of one configuration can be averaged")
    states = [one.state_dict() for one, _, _ in loaded]
    network.load_state_dict({name: torch.stack([state[name] for state in states]).mean(dim=0) for name in states[0]})
    save_weights(out, "grounder", config, network, {"words": header.get("words", "")})

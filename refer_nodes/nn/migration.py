"""Weights of earlier formats, rewritten as today's networks would have saved them."""

from typing import Any

import torch

Config = dict[str, Any]
State = dict[str, torch.Tensor]


def _with_shortcuts(config: Config, state: State) -> tuple[Config, State]:
    """In format 1 a grounder's linear shortcuts were optional. Zeros compute what a grounder without them did."""
    config = {name: value for name, value in config.items() if name != "shortcuts"}
    if "tagger.meaning.2.weight" not in state:  # a closed vocabulary has none
        return config, state
    state, (meaning, dim) = dict(state), state["tagger.meaning.2.weight"].shape
    state.setdefault("tagger.shortcut.weight", torch.zeros(meaning, dim))
    if "ap.with_look.0.weight" in state:
        measured = state["ap.with_look.0.weight"].shape[1] + state["object_meaning.0.weight"].shape[1] - dim
        state.setdefault("object_shortcut.weight", torch.zeros(meaning, measured))
    else:
        state.pop("object_shortcut.weight", None)  # it was stored, and never read
    return config, state


_STEPS = {("grounder", 1): _with_shortcuts}  # each from that format to the next


def migrated(model: str, versions: range, config: Config, state: State) -> tuple[Config, State]:
    for version in versions:
        if step := _STEPS.get((model, version)):
            config, state = step(config, state)
    return config, state

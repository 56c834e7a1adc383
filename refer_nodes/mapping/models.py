"""What `python -m training mapping` fitted."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from refer_nodes.nn.perceptron import probability

SHIPPED = Path(__file__).parent.parent / "weights" / "mapping.safetensors"
Model = Callable[[np.ndarray], np.ndarray]  # (N, F) features to (N,) probabilities


class MapModels(NamedTuple):
    association: Model
    existence: Model

    @staticmethod
    def read(path: Path) -> "MapModels":
        layers = sorted(load_file(path).items())
        own = ([layer for key, layer in layers if key.startswith(name)] for name in MapModels._fields)
        return MapModels(*(partial(probability, one) for one in own))


@cache
def shipped_models() -> MapModels:
    return MapModels.read(SHIPPED)

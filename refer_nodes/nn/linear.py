"""Linear models of a few named features, with their fitted weights in a JSON file."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

Features = Mapping[str, np.ndarray | float]  # they broadcast against each other
Weights = Mapping[str, float]


def read_weights(path: Path) -> dict[str, Weights]:
    """By the name of each model."""
    return json.loads(path.read_text())


def logits(weights: Weights, features: Features) -> np.ndarray:
    return np.asarray(sum(weights[name] * values for name, values in features.items()))

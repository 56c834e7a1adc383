"""A few dense layers in NumPy, for models of a few dozen measured features."""

from collections.abc import Sequence

import numpy as np

Layers = Sequence[np.ndarray]  # each (inputs + 1, outputs), with the bias last


def probability(layers: Layers, features: np.ndarray) -> np.ndarray:
    """(N,) from (N, F)."""
    for layer in layers[:-1]:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    logit = features @ layers[-1][:-1, 0] + layers[-1][-1, 0]
    return (1 + np.tanh(logit / 2)) / 2

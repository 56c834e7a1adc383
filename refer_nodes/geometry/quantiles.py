"""Quantiles of a few thousand values, where `np.quantile` spends most of its time on setting up."""

from collections.abc import Sequence

import numpy as np


def quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """As `np.quantile(values, shares, axis=0)`, of (N,) or (N, C) values."""
    ordered, places = np.sort(np.ascontiguousarray(values.T)).T, np.multiply(shares, len(values) - 1)
    below = places.astype(int)
    low, high = ordered[below], ordered[np.minimum(below + 1, len(values) - 1)]
    return low + ((high - low).T * (places - below)).T

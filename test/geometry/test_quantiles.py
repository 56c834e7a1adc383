import numpy as np
import pytest

from refer_nodes.geometry.quantiles import quantiles


@pytest.mark.parametrize("shape", [(1,), (96,), (1, 3), (2, 2), (501, 3)])
def test_they_are_numpys(shape):
    values, shares = np.random.default_rng(0).normal(size=shape), [0, 0.01, 0.5, 0.85, 1]
    assert quantiles(values, shares) == pytest.approx(np.quantile(values, shares, axis=0))

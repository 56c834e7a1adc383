"""The map's fitted models, in rooms that they were not fitted on."""

import random

import numpy as np
import pytest

from refer_nodes.mapping.models import MapModels
from training.mapping.detectors import made_up_views, roughened
from training.mapping.evaluate import real_by_belief
from training.mapping.fit import Run, fit, mapped_rows, write
from training.mapping.tours import tour
from training.rendering.library import MeshLibrary


@pytest.fixture(scope="module")
def runs():
    library, rng = MeshLibrary(None), random.Random("test")
    return [Run(one, made_up_views(one, rng)) for one in (tour(library, rng, 200) for _ in range(3))]


def test_sure_objects_are_real_and_doubtful_ones_are_not(runs):
    (doubtful, _), *_, (sure, count) = real_by_belief(runs)
    assert count > 50
    assert sure >= 0.91
    assert doubtful < 0.3


def test_both_models_learn_and_are_read_back(runs, tmp_path):
    rough = Run(runs[0].tour, roughened(runs[0].tour, runs[0].views, random.Random(0)))
    rows = mapped_rows([rough], None)
    write(fit(*rows, seed=0, steps=200), tmp_path / "mapping.safetensors")
    for model, own in zip(MapModels.read(tmp_path / "mapping.safetensors"), rows, strict=True):
        truth = own[:, -2]
        assert np.mean((model(own[:, :-2]) - truth) ** 2) < 0.6 * truth.var()

import os
from dataclasses import replace

import pytest
import torch

from refer_nodes.errors import InputError
from refer_nodes.nn.frozen import Frozen, Recipe
from refer_nodes.nn.hub import pretrained
from refer_nodes.nn.images import imagenet_input, sample_photos
from refer_nodes.nn.patches import ENCODER, PatchEncoder


class Doubler(torch.nn.Module):
    def forward(self, values):
        return (2 * values,)


def test_an_export_is_kept_until_its_weights_or_its_code_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (code := tmp_path / "code").write_text("one")
    builds = []
    recipe = Recipe(
        "digest", "part", lambda: builds.append(1) or Doubler(), lambda: [(torch.ones(2),)], [(0,)], False, (code,)
    )
    assert [Frozen(recipe, "cpu")(torch.ones(3))[0].tolist() for _ in range(2)] == [[2, 2, 2]] * 2
    assert len(builds) == 1
    next((tmp_path / "cache").rglob("*.onnx")).write_text("damaged")
    with pytest.raises(InputError, match="delete it"):
        Frozen(recipe, "cpu")
    Frozen(replace(recipe, model="another"), "cpu")
    code.write_text("another")
    Frozen(recipe, "cpu")
    assert len(builds) == 3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (weights := tmp_path / "weights").write_text("one")
    monkeypatch.setenv("XDG_CACHE_HOME", str(weights))
    recipe = Recipe("digest", "part", Doubler, lambda: [(torch.ones(2),)], integers=False, code=(weights,))
    assert Frozen(recipe, "cpu")(torch.ones(2))[0].tolist() == [2, 2]


def test_fewer_bits_give_nearly_the_same_features_at_another_shape():
    picture = sample_photos(200, 320)[1][::-1].copy()
    fast, exact = (PatchEncoder(exact=exact)(picture, 200)[1] for exact in (False, True))
    assert torch.cosine_similarity(fast, exact, dim=-1).mean() > 0.97


def test_the_patch_features_are_those_of_the_stock_model():
    picture = sample_photos(14 * 10, 14 * 16)[1]
    whole, grid = PatchEncoder("cpu", exact=True)(picture, 160)
    stock = pretrained("AutoModel", ENCODER)(imagenet_input(picture)).last_hidden_state[0]
    assert torch.allclose(torch.cat([whole[None], grid.flatten(0, 1)]), stock, atol=1e-3)

import os
import struct
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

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
    Frozen(replace(recipe, model="another"), "cpu")
    code.write_text("another")
    Frozen(recipe, "cpu")
    assert len(builds) == 3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("damage", ["cut short", "altered", "cut short, with no digest"])
def test_a_damaged_export_is_made_again_by_one_of_those_that_need_it(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (code := tmp_path / "code").write_text("one")
    builds = []
    recipe = Recipe(
        "digest", "part", lambda: builds.append(1) or Doubler(), lambda: [(torch.ones(2),)], (), False, (code,)
    )
    Frozen(recipe, "cpu")
    whole = (export := next(tmp_path.rglob("*.onnx"))).read_bytes()
    tripling = whole.replace(struct.pack("<f", 2), struct.pack("<f", 3))  # this one still loads
    export.write_bytes(tripling if damage == "altered" else whole[:40])
    if "no digest" in damage:
        export.with_suffix(".sha256").unlink()
    with ThreadPoolExecutor(3) as nodes:
        results = list(nodes.map(lambda _: Frozen(recipe, "cpu")(torch.ones(2))[0].tolist(), range(3)))
    assert (results, len(builds)) == ([[2, 2]] * 3, 2)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (weights := tmp_path / "weights").write_text("one")
    monkeypatch.setenv("XDG_CACHE_HOME", str(weights))
    recipe = Recipe("digest", "part", Doubler, lambda: [(torch.ones(2),)], integers=False, code=(weights,))
    assert Frozen(recipe, "cpu")(torch.ones(2))[0].tolist() == [2, 2]


@pytest.mark.slow
def test_fewer_bits_give_nearly_the_same_features_at_another_shape():
    picture = sample_photos(200, 320)[1][::-1].copy()
    fast, exact = (PatchEncoder("cpu", exact)(picture, 200)[1] for exact in (False, True))
    assert torch.cosine_similarity(fast, exact, dim=-1).mean() > 0.97


def test_the_patch_features_are_those_of_the_stock_model():
    picture = sample_photos(14 * 10, 14 * 16)[1]
    whole, grid = PatchEncoder("cpu", exact=True)(picture, 160)
    stock = pretrained("AutoModel", ENCODER)(imagenet_input(picture)).last_hidden_state[0]
    assert torch.allclose(torch.cat([whole[None], grid.flatten(0, 1)]), stock, atol=1e-3)

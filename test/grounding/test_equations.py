"""Each of the paper's equations on a small case, worked by hand or with plain loops."""

import math
from dataclasses import replace

import pytest
import torch
from support import thing

from refer_nodes.grounding.config import PAPER
from refer_nodes.grounding.language import attention_pooling
from refer_nodes.grounding.localization import area_centers, area_index, interpolate
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.grounding.ranking import rank_features
from refer_nodes.grounding.relations import RelationPerception
from refer_nodes.scene import Scene
from training.grounder.data import positives_of
from training.grounder.losses import matching_loss


def test_equations_1_and_2():
    # The cosine of (3, 4) and (1, 0) is 0.6, so the updated words are (1.8, 2) and (1.4, 1.2). The third is padding.
    words = torch.tensor([[[3.0, 4.0], [1.0, 0.0], [9.0, 9.0]]])
    assert attention_pooling(words, torch.tensor([[True, True, False]]))[0].tolist() == pytest.approx([1.8, 2.0])


def test_equations_3_to_5():
    torch.manual_seed(0)
    rp = RelationPerception(replace(PAPER, dim=5), semantic_dim=2)
    centers, classes = torch.randn(12, 3), torch.eye(2)[torch.arange(12) % 2]
    for i, computed in enumerate(rp(centers, classes)):
        nearest = sorted((k for k in range(12) if k != i), key=lambda k: math.dist(centers[i], centers[k]))[:8]
        terms = [
            rp.edge(torch.cat([centers[i] - centers[k], classes[i], classes[k]]))
            * rp.node(torch.cat([centers[k], classes[k]]))
            for k in nearest
        ]
        assert computed.tolist() == pytest.approx(
            [max(term[channel].item() for term in terms) for channel in range(5)], abs=1e-6
        )


def test_equation_6():
    centers = area_centers(torch.tensor([9.0, 12.0]))
    assert area_index(centers / torch.tensor([9.0, 12.0])).tolist() == list(range(9))
    # From (0, 4): the middle area is 4 away, and the one at (3, 0) is 5 away.
    probabilities = torch.tensor([[0, 0, 0, 0, 0.6, 0, 0, 0.4, 0]])
    assert interpolate(torch.tensor([[[[0.0, 4.0]]]]), centers, probabilities).item() == pytest.approx(
        0.6 / 4 + 0.4 / 5
    )


def test_equation_7_skips_a_description_with_no_positive():
    logits = torch.tensor([[1.0, 2.0, 5.0], [1.0, 1.0, 1.0]]).log()
    assert matching_loss(logits, torch.tensor([[True, True, False], [False] * 3])).item() == pytest.approx(
        -math.log(3 / 8)
    )


def test_positives_overlap_by_more_than_gamma():
    # IoUs with the first cube: 1/3 and 1/4.
    assert positives_of(Scene(tuple(thing(x, "box", x, 0, (1, 1, 1)) for x in (0, 0.5, 0.6))), 0) == [0, 1]


def test_the_paper_preset_has_the_published_sizes():
    network = InstanceRefer(PAPER)
    assert [len(layer.weight) for layer in network.ap.encoder.convolutions] == [32, 32, 64, 64, 128, 128, 256, 256]
    assert [len(layer.weight) for layer in network.glp.encoder.convolutions] == [32, 32, 128, 128, 256, 256]
    assert (network.rp.neighbours, len(network.matching.layers), network.classifier.linear.out_features) == (8, 3, 18)
    assert network.encode_language(torch.randn(1, 4, 300), torch.ones(1, 4, dtype=torch.bool)).sentence.shape == (
        1,
        256,
    )


def test_ranks_count_only_distractors():
    ranks = rank_features(torch.tensor([[30.0], [10.0], [20.0], [0.0]]), torch.tensor([[1.0, 1.0, 1.0, 0.0]]))[0, :3]
    assert ranks[:, :3].argmax(dim=1).tolist() == [2, 0, 1]
    assert ranks[:, 6].argmax() == 2

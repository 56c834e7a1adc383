import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from support import STAGED, Stage

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, aligned_iou
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.grounding.config import SCANREFER_CLASSES
from refer_nodes.nn.phrases import SHIPPED_NAMES
from refer_nodes.nn.sparse import parent_rows
from refer_nodes.perception.lighting import light_gains, relit
from refer_nodes.perception.pointgroup.clustering import non_maximum_suppression, proposals
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.scan_model import by_shape
from refer_nodes.perception.segmentation.grouping import average_linkage
from refer_nodes.perception.segmentation.superpixels import Graph, superpixel_graph
from refer_nodes.perception.surface import surface_of


def test_the_vocabulary_is_wide_and_each_name_has_a_vector():
    wanted = (*SCANREFER_CLASSES[:-1], "lamp", "shelf", "box", "trash can", "pillow", "monitor", "whiteboard", "mirror")
    assert {priors.prior(name).name for name in (*wanted, "radiator")} <= priors.classes().keys()
    assert len(priors.classes()) > 100
    names = [name for known in priors.classes().values() for name in (known.name, *known.also)]
    with safe_open(SHIPPED_NAMES, "pt") as file:
        assert sorted(file.keys()) == sorted(names), "run `python -m training names`"


@pytest.mark.parametrize(
    ("label", "size", "bottom", "possible"),
    [
        ("chair", (0.5, 0.5, 0.45), 0.4, True),
        ("chair", (0.5, 0.5, 0.9), 1.6, False),
        ("bed", (0.4, 0.3, 0.3), 0.0, False),
        ("cup", (0.9, 0.1, 0.1), 0.7, False),
        ("tv", (1.0, 0.1, 0.6), 0.0, True),
        ("range hood", (0.8, 0.5, 0.6), 0.0, False),
        ("theremin", (9.0, 0.1, 0.1), 3.0, True),
    ],
)
def test_heights_and_sizes_veto_labels(label, size, bottom, possible):
    assert priors.could_be_whole(label, Box((0, 0, 5 + bottom + size[2] / 2), size), floor=5.0) == possible


@given(st.lists(st.integers(0, 3), min_size=2, max_size=14))
def test_linkage_recovers_any_grouping(truth):
    ends = np.array(np.triu_indices(len(truth), 1))
    same = np.take(truth, ends[0]) == np.take(truth, ends[1])
    groups = average_linkage(len(truth), ends, np.where(same, 2.0, -2.0))
    np.testing.assert_array_equal(groups[ends[0]] == groups[ends[1]], same)


def test_one_wrong_edge_joins_nothing():
    ends = np.array([[0, 2, 0, 0, 1], [1, 3, 2, 3, 3]])
    assert average_linkage(4, ends, np.array([4, 4, 2, -3, -3.0])).tolist() == [0, 0, 1, 1]


def test_joined_graphs_keep_each_edge_opposite_its_reverse():
    frame, _ = Stage().view()
    _, graph = superpixel_graph(surface_of(frame, frame.map_from_camera, 6.0), torch.randn(9, 12, 384), 0.0)
    forward, backward = Graph.joined([graph, graph]).ends.view(2, 2, -1).unbind(1)
    assert torch.equal(forward, backward.flip(0))
    assert forward.max() == 2 * len(graph.nodes) - 1


def test_warm_dim_light_is_undone_and_green_paint_is_not():
    picture, walls = np.full((10, 10, 3), 215, np.uint8), np.ones((10, 10), bool)
    dim = (picture * [0.55, 0.5, 0.42]).astype(np.uint8)
    mended = relit(dim, light_gains(dim, walls))[0, 0]
    assert mended.min() > 175
    assert mended.max() / mended.min() < 1.1 < 1.3 < dim.max() / dim.min()
    green = (picture * [0.8, 1.0, 0.8]).astype(np.uint8)
    np.testing.assert_array_equal(relit(green, light_gains(green, walls)), green)


def test_parent_rows():
    fine = torch.tensor([[0, 5, 2, 3], [1, 0, 0, 1], [0, 4, 3, 2]])
    assert parent_rows(fine, torch.tensor([[1, 0, 0, 0], [0, 2, 1, 1]])).tolist() == [1, 0, 1]


def test_offsets_part_what_touches():
    points = np.column_stack([np.arange(40) * 0.05, np.zeros((40, 2))])
    offsets = np.where(points[:, :1] < 0.99, [0.5, 0, 0], [1.5, 0, 0]) - points
    found = proposals(points, offsets, np.zeros(40, int))
    assert [len(members) for members in found] == [40, 20, 20]
    assert non_maximum_suppression(found, np.array([0.3, 0.9, 0.8]), 40) == [1, 2]


def test_one_proposal_holds_an_object_despite_stragglers_and_parts_of_other_kinds():
    points = np.column_stack([np.arange(40) * 0.05, np.zeros((40, 2))])
    shifted = np.where(points[:, :1] < 0.99, [0.8, 0, 0], [1.2, 0, 0])
    shifted[15:25, 0] = np.linspace(0.835, 1.165, 10)
    found = [members.tolist() for members in proposals(points, shifted - points, np.arange(40) % 2, cores=True)]
    assert found[-2:] == [list(range(20)), list(range(20, 40))]


def test_pointgroup_finds_a_table_with_no_colour_wherever_the_cloud_lies():
    stage, shift = Stage(("table",)), np.array([40.0, -7.0, 3.0])
    frames = [stage.view(x, random.Random(x).uniform(-1.5, -0.8))[0] for x in (-1.5, 0.0, 1.6)]
    points = [apply(f.map_from_camera, f.camera.rays() * f.depth[..., None])[f.depth > 0] for f in frames]
    (found,) = [
        one for one in by_shape(CloudSegmenter(), Cloud(np.vstack(points) + shift), 3.0) if one.detection.score > 0.5
    ]
    low, high = found.cloud.points.min(axis=0), found.cloud.points.max(axis=0)
    assert priors.akin(found.detection.label, "table")
    assert aligned_iou(Box((low + high) / 2 - shift, high - low), STAGED["table"][1]) > 0.5

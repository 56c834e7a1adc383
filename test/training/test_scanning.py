import random

import numpy as np
import pytest
import torch

from refer_nodes.geometry.boxes import Box
from refer_nodes.nn.sparse import SparseVoxels
from refer_nodes.nn.unet import SparseUNet
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from training.muon import Muon, orthogonal
from training.pointgroup.data import Batches, GeneratedScans, scan_room
from training.rendering.designs import DESIGNS
from training.rendering.interior import interior
from training.rendering.joinery import Piece, uncovered
from training.rendering.library import MeshLibrary
from training.rooms.furnish import empty_room, painted
from training.rooms.kinds import kinds

LIBRARY = MeshLibrary(None)


@pytest.fixture(scope="module")
def scans():
    return [scan_room(LIBRARY, random.Random(seed)) for seed in range(3)]


@pytest.mark.parametrize("name", sorted(DESIGNS.keys() - {"object"}))
def test_a_design_fills_its_box(name):
    box = Box((1.0, 2.0, 3.0), kinds()[name].size, 0.7)
    for seed in range(4):
        DESIGNS[name](piece := Piece(box.size, (90, 90, 90), random.Random(seed)))
        vertices = piece.placed(box).vertices
        assert box.contains(vertices, 0.2).mean() > 0.9
        assert (np.ptp(box.to_local(vertices), axis=0) > np.array(box.size) * [0.6, 0.1, 0.6]).all()


def test_holes_are_left_open():
    parts = uncovered((0, 4), (0, 3), [((1, 2), (-1, 2)), ((3, 5), (1, 2))])
    assert sum((x[1] - x[0]) * (z[1] - z[0]) for x, z in parts) == 12 - 2 - 1


def test_a_window_opens_its_own_wall_alone():
    room = empty_room((4.0, 5.0, 2.5), rng := random.Random(0))
    room.items.append(painted(kinds()["window"], Box((0, 2.42, 1.5), (1.2, 0.16, 1.0)), rng))
    walls = zip(room.items[2:6], interior(room, LIBRARY, rng)[2:6], strict=True)
    in_the_middle = [
        (np.abs(item.box.to_local(mesh.sample(4000, np.random.default_rng(0)))[:, ::2] - (0, 0.25)) < 0.4).all(1).any()
        for item, mesh in walls
    ]
    assert in_the_middle == [False, True, True, True]


def test_the_floor_of_a_scan_is_labelled_where_it_is(scans):
    for scan in scans:
        on_floor = scan["classes"][scan["items"].long()] == list(kinds()).index("floor")
        assert on_floor.sum() > 100
        assert scan["points"][on_floor, 2].abs().quantile(0.95) < 0.06


def test_a_batch_is_a_function_of_its_number_whatever_is_cached(tmp_path):
    batches = [Batches(GeneratedScans(LIBRARY, 1, 0, tmp_path / name), points=3000) for name in "aab"]
    first, *others = (make(4).voxels.features for make in batches)
    assert all(torch.equal(first, other) for other in others)


def test_crops_in_a_batch_do_not_see_each_other(scans):
    batch = Batches(lambda _, place, rng: scans[place % 3], points=120_000)(1)
    alone = batch.voxels.coords[:, 0] == 0
    assert batch.voxels.samples > 1
    network = SparseUNet(batch.voxels.features.shape[1], (4, 4), depth=2).requires_grad_(False)
    first = SparseVoxels(batch.voxels.features[alone], batch.voxels.coords[alone], 1)
    torch.testing.assert_close(network(batch.voxels)[alone], network(first), atol=1e-3, rtol=1e-3)
    for item in batch.items[alone].unique():
        shifted = (batch.points + batch.offsets)[alone & (batch.items == item)]
        assert np.ptp(shifted.numpy(), axis=0).max() < 1e-4


def test_superpoints_of_one_crop_do_not_hear_another(scans):
    batch = Batches(lambda _, place, rng: scans[place % 3], points=120_000)(1)
    network = PointGroup(PointGroupConfig(tuple(kinds()), (4, 4), grouping=8)).requires_grad_(False).eval()
    last, judged = batch.voxels.coords[:, 0] == batch.voxels.samples - 1, []
    alone = SparseVoxels(batch.voxels.features[last], batch.voxels.coords[last] * torch.tensor([0, 1, 1, 1]), 1)
    for voxels, points in ((batch.voxels, batch.points), (alone, batch.points[last])):
        nodes = network.nodes(voxels, points, network(voxels))
        judged.append(network.grouper(nodes, torch.arange(20).expand(voxels.samples, -1)).logits[-1])
    torch.testing.assert_close(*judged, atol=0.02, rtol=0)


def test_a_worktop_is_labelled_apart_from_the_cupboard_under_it(monkeypatch):
    room = empty_room((3.0, 3.0, 2.5), rng := random.Random(0))
    room.items.append(painted(kinds()["counter"], Box((0, 1.2, 0.45), (2.0, 0.6, 0.9)), rng))
    monkeypatch.setattr("training.pointgroup.data.crowded_room", lambda *_: room)
    scan = scan_room(LIBRARY, rng)
    top, base = (
        scan["points"][scan["classes"][scan["items"].long()] == list(kinds()).index(name), 2]
        for name in ("counter", "cabinet")
    )
    assert base.max() <= top.min() == pytest.approx(0.8, abs=0.02)


def test_muon_steps_are_orthogonal_and_a_resumed_run_takes_the_same():
    assert torch.linalg.svdvals(orthogonal(torch.randn(2, 40, 16) * torch.logspace(-1, 0, 16))).sub(1).abs().max() < 0.4
    ends = []
    for resumed in (False, True):
        torch.manual_seed(0)
        layer, inputs = torch.nn.Linear(32, 16), torch.randn(64, 32)
        optimizer = Muon(list(layer.parameters()), 0.02)
        for step in range(30):
            if resumed and step == 10:
                state, optimizer = optimizer.state_dict(), Muon(list(layer.parameters()), 0.02)
                optimizer.load_state_dict(state)
            optimizer.zero_grad()
            (loss := layer(inputs).square().mean()).backward()
            optimizer.step()
        ends.append(loss.item())
    assert ends[0] == ends[1] < 0.05

import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest
import torch
from torch.nn.functional import conv3d

from refer_nodes.nn.sparse import SparseConv3d, SparseEncoder, SparseVoxels
from refer_nodes.nn.spconv_check import CPU_BUILD, spconv_fault

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def random_voxels(device="cpu"):
    torch.manual_seed(0)
    coords = (torch.rand(2, 7, 6, 5) < 0.3).nonzero()
    coords = coords[torch.randperm(len(coords))].to(device)
    return SparseVoxels(torch.randn(len(coords), 4, device=device, requires_grad=True), coords, 2)


def dense(layer, voxels, at):
    grid = voxels.features.new_zeros(2, 8, 6, 6, 4).index_put(tuple(voxels.coords.T), voxels.features)
    sizing = {"stride": 2} if layer.downsample else {"padding": 1}
    return conv3d(grid.permute(0, 4, 1, 2, 3), layer.weight.permute(0, 4, 1, 2, 3), **sizing).permute(0, 2, 3, 4, 1)[
        tuple(at.T)
    ]


@pytest.mark.parametrize("downsample", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_forward_and_backward_match_dense_convolution(device, downsample):
    voxels, layer = random_voxels(device), SparseConv3d(4, 8, downsample).to(device)
    output = layer(voxels)
    expected = dense(layer, voxels, output.coords)
    tolerance = {"atol": 1e-4, "rtol": 1e-4} if device == "cpu" else {"atol": 2e-2, "rtol": 2e-2}  # TF32
    torch.testing.assert_close(output.features, expected, **tolerance)
    sites = voxels.coords // voxels.coords.new_tensor([1, 2, 2, 2]) if downsample else voxels.coords
    assert sorted(output.coords.tolist()) == sites.unique(dim=0).tolist()

    pull = torch.randn_like(expected)
    gradients = [
        torch.autograd.grad(result, (voxels.features, layer.weight), pull) for result in (output.features, expected)
    ]
    torch.testing.assert_close(*gradients, **tolerance)


@pytest.mark.parametrize("downsample", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_spconv_reads_the_same_weights(device, downsample):
    pytest.importorskip("spconv")
    if (spconv_fault(torch.device(device)) == CPU_BUILD) != (device == "cpu"):
        pytest.skip("each build of spconv refuses the other's tensors")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # spconv's CPU build is right on one thread only
    voxels, layer = random_voxels(device), SparseConv3d(4, 8, downsample).eval().to(device)
    with torch.no_grad():
        output = layer.with_spconv(voxels)
    torch.set_num_threads(threads)
    tolerance = 1e-4 if device == "cpu" else 2e-2
    torch.testing.assert_close(output.features, dense(layer, voxels, output.coords), atol=tolerance, rtol=tolerance)
    assert len(output.coords) == len(layer.with_torch(voxels).coords)


def halved(layer, voxels):
    output = layer.with_torch(voxels)
    return SparseVoxels(output.features / 2, output.coords, output.samples)


def broken(layer, voxels):
    raise RuntimeError("can't find\nsuitable algorithm")


@pytest.mark.parametrize(
    ("cpu_only", "version", "convolve", "fault"),
    [
        (False, "2.3.8", SparseConv3d.with_torch, None),
        (True, "2.3.8", SparseConv3d.with_torch, "is its CPU build"),
        (False, "2.3.6", SparseConv3d.with_torch, "is older than 2.3.8"),
        (False, "2.10.0", halved, "gives wrong results on this GPU"),
        (False, "2.3.8", broken, "fails on this GPU (can't find suitable algorithm)"),
    ],
)
def test_only_a_sound_cuda_build_of_spconv_is_trusted(monkeypatch, cpu_only, version, convolve, fault):
    monkeypatch.setitem(
        sys.modules, "spconv", SimpleNamespace(__version__=version, __spec__=ModuleSpec("spconv", None))
    )
    monkeypatch.setitem(sys.modules, "spconv.cppconstants", SimpleNamespace(CPU_ONLY_BUILD=cpu_only))
    monkeypatch.setattr(SparseConv3d, "with_spconv", convolve)
    state = torch.get_rng_state()
    assert spconv_fault.__wrapped__(torch.device("cpu")) == fault
    assert torch.equal(state, torch.get_rng_state())


def test_no_voxels_encode_to_zeros():
    encoded = SparseEncoder(4, (8, 16))(SparseVoxels(torch.zeros(0, 4), torch.zeros(0, 4, dtype=torch.long), 3))
    assert torch.equal(encoded.mean_by(encoded.coords[:, 0], 3), torch.zeros(3, 16))


def test_a_cloud_of_many_blocks_gives_the_same_as_one_block(monkeypatch):
    torch.manual_seed(0)
    coords = (torch.rand(1, 30, 30, 30) < 0.3).nonzero()
    voxels, layer = SparseVoxels(torch.randn(len(coords), 32, requires_grad=True), coords, 1), SparseConv3d(32, 16)

    def both_ways():
        output = layer(voxels).features
        return output, *torch.autograd.grad(output.square().mean(), (voxels.features, layer.weight))

    in_blocks = both_ways()
    monkeypatch.setattr("refer_nodes.nn.sparse._BLOCK", 1 << 40)
    torch.testing.assert_close(in_blocks, both_ways())

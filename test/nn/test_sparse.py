import pytest
import torch
from torch.nn.functional import conv3d

from refer_nodes.nn.sparse import SparseConv3d, SparseEncoder, SparseVoxels, spconv_installed

needs_spconv = pytest.mark.skipif(not spconv_installed(), reason="spconv is not installed")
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


@needs_spconv
@pytest.mark.parametrize("downsample", [False, True])
def test_spconv_reads_the_same_weights(downsample):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # spconv's CPU build is right on one thread only
    voxels, layer = random_voxels(), SparseConv3d(4, 8, downsample).eval()
    with torch.no_grad():
        output = layer.with_spconv(voxels)
    torch.set_num_threads(threads)
    torch.testing.assert_close(output.features, dense(layer, voxels, output.coords), atol=1e-4, rtol=1e-4)
    assert len(output.coords) == len(layer.with_torch(voxels).coords)


def test_no_voxels_encode_to_zeros():
    encoded = SparseEncoder(4, (8, 16))(SparseVoxels(torch.zeros(0, 4), torch.zeros(0, 4, dtype=torch.long), 3))
    assert torch.equal(encoded.mean_by(encoded.coords[:, 0], 3), torch.zeros(3, 16))


def test_a_cloud_of_many_blocks_gives_the_same_with_and_without_gradients():
    torch.manual_seed(0)
    coords = (torch.rand(1, 30, 30, 30) < 0.3).nonzero()
    voxels, layer = SparseVoxels(torch.randn(len(coords), 32, requires_grad=True), coords, 1), SparseConv3d(32, 8)
    whole = layer(voxels).features
    with torch.no_grad():
        torch.testing.assert_close(layer(voxels).features, whole, atol=1e-4, rtol=1e-4)

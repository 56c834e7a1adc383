"""Sparse 3D convolution: spconv on CUDA, PyTorch operations elsewhere, with one set of weights.

spconv's CPU build is never used: it is wrong on two threads and has no backward pass.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import nn

from refer_nodes.geometry.voxels import voxel_means

_DENSE_SHARE = 400  # cells for each voxel, up to which a table of the whole grid beats a search
_BLOCK = 1 << 20  # gathered values that stay in a CPU's cache


@dataclass(frozen=True)
class SparseVoxels:
    features: torch.Tensor  # (M, C)
    coords: torch.Tensor  # (M, 4) int64 and not negative: sample, x, y, z
    samples: int
    indexes: dict[str, Any] = field(default_factory=dict)  # neighbour searches, shared by layers on these coords

    def to(self, device: torch.device) -> "SparseVoxels":
        return SparseVoxels(self.features.to(device), self.coords.to(device), self.samples)

    def mean_by(self, group: torch.Tensor, groups: int) -> torch.Tensor:
        """(groups, C): the mean of the voxels in each (M,) group; zero for an empty one."""
        sums = self.features.new_zeros(groups, self.features.shape[1]).index_add(0, group, self.features)
        return sums / torch.bincount(group, minlength=groups).clamp(min=1)[:, None]


def voxelize(samples: Sequence[tuple[np.ndarray, np.ndarray]], size: float) -> SparseVoxels:
    """From each sample's (N, 3) points and (N, C) features. A sample's grid starts at its lowest corner."""
    coords, features = [np.empty((0, 4))], [samples[0][1][:0]]
    for sample, (points, values) in enumerate(samples):
        if not len(points):
            continue
        points = points - points.min(axis=0)
        first, means = voxel_means(points, size, values)
        coords.append(np.column_stack([np.full(len(first), sample), np.floor(points[first] / size)]))
        features.append(means)
    return SparseVoxels(
        torch.from_numpy(np.concatenate(features)).float(),
        torch.from_numpy(np.concatenate(coords)).long(),
        len(samples),
    )


def _keys(coords: torch.Tensor, extent: torch.Tensor) -> torch.Tensor:
    return ((coords[..., 0] * extent[1] + coords[..., 1]) * extent[2] + coords[..., 2]) * extent[3] + coords[..., 3]


def neighbour_rows(coords: torch.Tensor) -> torch.Tensor:
    """(M, 27): the row of each voxel's neighbours, or M where there is none."""
    extent = coords.amax(dim=0) + 2  # a spare layer, so that no step wraps onto an occupied voxel
    steps = torch.tensor(list(itertools.product([0], *[(-1, 0, 1)] * 3)), device=coords.device)
    keys = _keys(coords, extent)
    wanted = keys[:, None] + _keys(steps, extent)
    if (cells := math.prod(extent.tolist())) < _DENSE_SHARE * len(keys):
        rows = torch.full((cells,), len(keys), dtype=torch.int32, device=keys.device)
        rows[keys] = torch.arange(len(keys), dtype=torch.int32, device=keys.device)
        return rows.take(wanted)  # a key below zero wraps into the last spare layer
    ordered, order = keys.sort()
    place = torch.searchsorted(ordered, wanted).clamp(max=len(keys) - 1)
    return torch.where(ordered[place] == wanted, order[place], len(keys))


def _children(coords: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The (P, 4) voxels of a grid twice as coarse, and (P, 8): the row of each one's children, or M."""
    halved = torch.cat([coords[:, :1], coords[:, 1:] // 2], dim=1)
    keys, parent = _keys(halved, halved.amax(dim=0) + 1).unique(return_inverse=True)
    parents = halved.new_empty(len(keys), 4)
    parents[parent] = halved
    table = coords.new_full((len(keys), 8), len(coords))
    octant = (coords[:, 1:] % 2 * coords.new_tensor([4, 2, 1])).sum(dim=1)
    table[parent, octant] = torch.arange(len(coords), device=coords.device)
    return parents, table


def parent_rows(fine: torch.Tensor, coarse: torch.Tensor) -> torch.Tensor:
    """(M,): each voxel's row among the coordinates of a grid twice as coarse."""
    extent = coarse.amax(dim=0) + 1
    ordered, order = _keys(coarse, extent).sort()
    return order[torch.searchsorted(ordered, _keys(torch.cat([fine[:, :1], fine[:, 1:] // 2], dim=1), extent))]


def _gathered(features: torch.Tensor, table: torch.Tensor) -> Iterator[torch.Tensor]:
    """The (M, K × C) features at the (M, K) rows, with zeros for row M; on a CPU, in blocks that fit its cache."""
    padded = nn.functional.pad(features, (0, 0, 0, 1))
    at_once = len(table) if padded.is_cuda else max(64, _BLOCK // (table.shape[1] * features.shape[1]))
    return (padded.index_select(0, rows.flatten()).view(len(rows), -1) for rows in table.split(at_once))


def _convolved(features: torch.Tensor, table: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    blocks = [block @ weight.flatten(1).T for block in _gathered(features, table)]
    return torch.cat(blocks) if blocks[1:] else blocks[0]


class _Submanifold(torch.autograd.Function):
    """Being a neighbour is mutual, so the gradient is gathered too. Autograd would scatter it, and keep 27 copies."""

    @staticmethod
    def forward(context: Any, features: torch.Tensor, table: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(features, table, weight)
        return _convolved(features, table, weight)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, torch.Tensor]:
        features, table, weight = context.saved_tensors
        mirrored = weight.flatten(1, 3).flip(1).transpose(0, 1).flatten(0, 1)  # (27 × outputs, inputs)
        of_features, of_mirrored, start = torch.empty_like(features), torch.zeros_like(mirrored), 0
        for block in _gathered(gradient, table):
            rows, start = slice(start, start + len(block)), start + len(block)
            torch.mm(block, mirrored, out=of_features[rows])
            of_mirrored += block.T @ features[rows]
        return of_features, None, of_mirrored.view(27, len(weight), -1).flip(0).transpose(0, 1).reshape(weight.shape)


def _trusts_spconv(device: torch.device) -> bool:
    from refer_nodes.nn.spconv_check import spconv_fault  # which tries it against this module

    return not spconv_fault(device)


class SparseConv3d(nn.Module):
    """Submanifold 3×3×3 or, with `downsample`, 2×2×2 at stride 2. No bias: a norm always follows."""

    def __init__(self, inputs: int, outputs: int, downsample: bool = False) -> None:
        super().__init__()
        self.downsample = downsample
        side = 2 if downsample else 3
        # spconv 2's layout.
        self.weight = nn.Parameter(torch.randn(outputs, side, side, side, inputs) * math.sqrt(2 / (inputs * side**2)))

    def forward(self, voxels: SparseVoxels) -> SparseVoxels:
        if not len(voxels.coords):
            return replace(voxels, features=voxels.features.new_zeros(0, len(self.weight)))
        if voxels.features.is_cuda and _trusts_spconv(voxels.features.device):
            # spconv has no bfloat16, and runs on the current device wherever its input lies.
            with torch.cuda.device(voxels.features.device), torch.autocast("cuda", enabled=False):
                return self.with_spconv(replace(voxels, features=voxels.features.float()))
        return self.with_torch(voxels)

    def with_torch(self, voxels: SparseVoxels) -> SparseVoxels:
        features, kind = voxels.features, voxels.features.device.type
        weight: torch.Tensor = self.weight
        if torch.is_autocast_enabled(kind):  # before gathering, which then moves half the bytes
            features, weight = (part.to(torch.get_autocast_dtype(kind)) for part in (features, self.weight))
        if self.downsample:
            coords, table = _children(voxels.coords)
            gathered = nn.functional.pad(features, (0, 0, 0, 1)).index_select(0, table.flatten())
            return SparseVoxels(gathered.view(len(table), -1) @ weight.flatten(1).T, coords, voxels.samples)
        if "neighbours" not in voxels.indexes:
            voxels.indexes["neighbours"] = neighbour_rows(voxels.coords)
        return replace(voxels, features=_Submanifold.apply(features, voxels.indexes["neighbours"], weight))

    def with_spconv(self, voxels: SparseVoxels) -> SparseVoxels:
        import spconv.pytorch as spconv

        # Even sides: at stride 2, spconv drops the last layer of an odd grid.
        shape = ((voxels.coords[:, 1:].amax(dim=0) // 2 + 1) * 2).tolist()
        tensor = spconv.SparseConvTensor(
            voxels.features, voxels.coords.int(), shape, voxels.samples, indice_dict=voxels.indexes.get("spconv")
        )
        layer = _spconv_layer(self.weight.shape[-1], len(self.weight), self.downsample).train(self.training)
        output = torch.func.functional_call(layer, {"weight": self.weight}, (tensor,))
        if self.downsample:
            return SparseVoxels(output.features, output.indices.long(), voxels.samples)
        voxels.indexes["spconv"] = output.indice_dict
        return replace(voxels, features=output.features)


@cache
def _spconv_layer(inputs: int, outputs: int, downsample: bool) -> nn.Module:
    """A shell that runs with the caller's weights."""
    import spconv.pytorch as spconv

    if downsample:
        return spconv.SparseConv3d(inputs, outputs, 2, stride=2, bias=False)
    return spconv.SubMConv3d(inputs, outputs, 3, bias=False, indice_key="submanifold")


class SparseEncoder(nn.Module):
    """Blocks of two convolutions (InstanceRefer, section 4.1). Each block after the first halves the grid."""

    def __init__(self, inputs: int, channels: Sequence[int]) -> None:
        super().__init__()
        self.stride = 2 ** (len(channels) - 1)
        self.convolutions = nn.ModuleList()
        self.norms = nn.ModuleList()
        for block, (before, after) in enumerate(itertools.pairwise([inputs, *channels])):
            self.convolutions.extend([SparseConv3d(before, after, downsample=block > 0), SparseConv3d(after, after)])
            self.norms.extend([nn.LayerNorm(after), nn.LayerNorm(after)])

    def forward(self, voxels: SparseVoxels) -> SparseVoxels:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            voxels = convolution(voxels)
            voxels = replace(voxels, features=norm(voxels.features).relu())
        return voxels

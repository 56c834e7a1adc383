"""A sparse U-Net."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import nn

from refer_nodes.nn.sparse import SparseConv3d, SparseVoxels, parent_rows


class _Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, downsample: bool = False) -> None:
        super().__init__()
        self.convolution, self.norm = SparseConv3d(inputs, outputs, downsample), nn.LayerNorm(outputs)

    def forward(self, voxels: SparseVoxels) -> SparseVoxels:
        result = self.convolution(voxels)
        features = self.norm(result.features).relu()
        keeps_shape = not self.convolution.downsample and features.shape == voxels.features.shape
        return replace(result, features=features + voxels.features if keeps_shape else features)


def _layers(channels: int, count: int) -> list[_Layer]:
    return [_Layer(channels, channels) for _ in range(count)]


class SparseUNet(nn.Module):
    """Each later level halves the grid, and has `depth` layers each way. The output has the first level's channels."""

    def __init__(self, inputs: int, channels: Sequence[int], depth: int = 1) -> None:
        super().__init__()
        steps = list(itertools.pairwise(channels))
        self.first = _Layer(inputs, channels[0])
        self.down = nn.ModuleList(
            nn.Sequential(_Layer(fine, coarse, downsample=True), *_layers(coarse, depth)) for fine, coarse in steps
        )
        self.spread = nn.ModuleList(nn.Linear(coarse, fine) for fine, coarse in steps)
        self.up = nn.ModuleList(_Layer(fine, fine) for fine, _ in steps)
        self.further = nn.ModuleList(nn.Sequential(*_layers(fine, depth - 1)) for fine, _ in steps)

    def forward(self, voxels: SparseVoxels) -> torch.Tensor:
        levels = [self.first(voxels)]
        for down in self.down:
            levels.append(down(levels[-1]))
        coarse = levels.pop()
        for fine, spread, up, further in reversed(list(zip(levels, self.spread, self.up, self.further, strict=True))):
            inherited = spread(coarse.features).index_select(0, parent_rows(fine.coords, coarse.coords))
            coarse = further(up(replace(fine, features=fine.features + inherited)))
        return coarse.features

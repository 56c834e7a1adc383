"""The backbone with its semantic and offset branches, and ScoreNet. M voxels, P proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from refer_nodes.classes.priors import prior
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.voxels import voxel_means
from refer_nodes.nn.layers import mlp
from refer_nodes.nn.sparse import SparseEncoder, SparseVoxels
from refer_nodes.nn.unet import SparseUNet
from refer_nodes.perception.pointgroup.grouping import Grouper, Nodes

VOXEL = 0.05
_FEATURES = 9
_SCORE_GRID = 10  # cells along a proposal's longest side


@dataclass(frozen=True)
class PointGroupConfig:
    classes: tuple[str, ...]
    channels: tuple[int, ...] = (24, 32, 48, 64, 96)
    score_channels: tuple[int, ...] = (16, 24)
    depth: int = 1
    head: int = 64
    cores: bool = False  # whether ScoreNet has learnt to judge that set of proposals
    grouping: int = 0  # the width of the network that groups superpoints; 0 for the paper's clustering and ScoreNet


def cloud_input(cloud: Cloud, floor: float) -> tuple[SparseVoxels, np.ndarray, Cloud]:
    """The network's input, the index of one point in each voxel, and the voxels' mean points."""
    corner = np.array([*cloud.points[:, :2].min(axis=0), min(floor, cloud.points[:, 2].min())]) - VOXEL / 2
    points = cloud.points - corner
    first, means = voxel_means(points, VOXEL, np.hstack([points, cloud.colors_or_gray]))
    cells, height = np.floor(points[first] / VOXEL), means[:, 2:3] + corner[2] - floor
    features = [
        (means[:, 3:] / 128 - 1),
        np.full_like(height, 1.0 if cloud.colors is None else 0.5),
        height.clip(-1, 3.5) - 1,
        2 * np.exp(-np.abs(height) / 0.08),
        2 * (means[:, :3] / VOXEL - cells) - 1,
    ]
    coords = torch.from_numpy(np.pad(cells, ((0, 0), (1, 0)))).long()
    centers = Cloud(means[:, :3] + corner, None if cloud.colors is None else means[:, 3:].round().astype(np.uint8))
    return SparseVoxels(torch.from_numpy(np.hstack(features)).float(), coords, 1), first, centers


class PointGroup(nn.Module):
    def __init__(self, config: PointGroupConfig) -> None:
        super().__init__()
        self.config, width = config, config.channels[0]
        self.backbone = SparseUNet(_FEATURES, config.channels, config.depth)
        self.semantics = mlp(width, config.head, len(config.classes))
        self.offsets = mlp(width, config.head, 3)
        if config.grouping:
            things = [prior(name).family != "structure" for name in config.classes]
            self.grouper = Grouper(_FEATURES + width, things, config.grouping)
        else:
            self.score_encoder = SparseEncoder(width, config.score_channels)
            self.score = mlp(config.score_channels[-1] + width + 4, 48, 1)

    def forward(self, voxels: SparseVoxels) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(M, C) features, (M, classes) logits, and (M, 3) metres to the middle of each voxel's object."""
        features = self.backbone(voxels)
        return features, self.semantics(features), 0.3 * self.offsets(features)

    def nodes(self, voxels: SparseVoxels, points: torch.Tensor, outputs: Sequence[torch.Tensor]) -> Nodes:
        """Superpoints, from the voxels' (M, 3) points above the floor, and what `forward` made of them."""
        features, logits, offsets = (part.float() for part in outputs)
        features, probabilities = torch.cat([voxels.features, features], dim=1), logits.detach().softmax(dim=1)
        return self.grouper.nodes(features, voxels.coords[:, 0], points, offsets.detach(), probabilities)

    def score_logits(self, features: torch.Tensor, points: np.ndarray, proposals: list[np.ndarray]) -> torch.Tensor:
        """(P,), for proposals given as indexes of voxels. Each is scaled to a small grid of its own."""
        members, counts = np.concatenate(proposals), np.array([len(one) for one in proposals])
        own, sample, starts = points[members], np.repeat(np.arange(len(counts)), counts), counts.cumsum() - counts
        low = np.minimum.reduceat(own, starts)
        sizes = np.maximum.reduceat(own, starts) - low + VOXEL
        cells = np.column_stack([sample, (own - low[sample]) / sizes.max(axis=1)[sample, None] * _SCORE_GRID])
        each = torch.from_numpy(cells).long().to(features.device)
        keys, cell = (each * _SCORE_GRID ** torch.arange(3, -1, -1).to(each)).sum(dim=1).unique(return_inverse=True)
        coords = each.new_empty(len(keys), 4).index_put((cell,), each)
        gathered = SparseVoxels(features[members], each, len(proposals))
        encoded = self.score_encoder(SparseVoxels(gathered.mean_by(cell, len(coords)), coords, len(proposals)))
        extent = np.column_stack([np.sort(sizes[:, :2], axis=1), sizes[:, 2], counts / 200])
        pooled = [voxels.mean_by(voxels.coords[:, 0], len(proposals)) for voxels in (encoded, gathered)]
        return self.score(torch.cat([*pooled, torch.from_numpy(np.log(extent)).to(features)], dim=1))[:, 0]

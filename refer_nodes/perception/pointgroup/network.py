"""The backbone with its semantic and offset branches, and ScoreNet. M voxels, P proposals."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.voxels import voxel_means
from refer_nodes.nn.layers import mlp
from refer_nodes.nn.sparse import SparseEncoder, SparseVoxels
from refer_nodes.nn.unet import SparseUNet

VOXEL = 0.05
_FEATURES = 9
_SCORE_GRID = 10  # cells along a proposal's longest side


@dataclass(frozen=True)
class PointGroupConfig:
    classes: tuple[str, ...]
    channels: tuple[int, ...] = (24, 32, 48, 64, 96)
    score_channels: tuple[int, ...] = (16, 24)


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
        width = config.channels[0]
        self.backbone = SparseUNet(_FEATURES, config.channels)
        self.semantics = mlp(width, 64, len(config.classes))
        self.offsets = mlp(width, 64, 3)
        self.score_encoder = SparseEncoder(width, config.score_channels)
        self.score = mlp(config.score_channels[-1] + width + 4, 48, 1)

    def forward(self, voxels: SparseVoxels) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(M, C) features, (M, classes) logits, and (M, 3) metres to the middle of each voxel's object."""
        features = self.backbone(voxels)
        return features, self.semantics(features), 0.3 * self.offsets(features)

    def score_logits(self, features: torch.Tensor, points: np.ndarray, proposals: list[np.ndarray]) -> torch.Tensor:
        """(P,), for proposals given as indexes of voxels. Each is scaled to a small grid of its own."""
        sizes = np.array([np.ptp(points[members], axis=0) + VOXEL for members in proposals])
        cells = [
            np.insert((points[members] - points[members].min(axis=0)) / size.max() * _SCORE_GRID, 0, sample, axis=1)
            for sample, (members, size) in enumerate(zip(proposals, sizes, strict=True))
        ]
        coords, cell = (
            torch.from_numpy(np.concatenate(cells)).long().to(features.device).unique(dim=0, return_inverse=True)
        )
        gathered = SparseVoxels(features[np.concatenate(proposals)], coords[cell], len(proposals))
        encoded = self.score_encoder(SparseVoxels(gathered.mean_by(cell, len(coords)), coords, len(proposals)))
        extent = np.column_stack([np.sort(sizes[:, :2], axis=1), sizes[:, 2], [len(one) / 200 for one in proposals]])
        pooled = [voxels.mean_by(voxels.coords[:, 0], len(proposals)) for voxels in (encoded, gathered)]
        return self.score(torch.cat([*pooled, torch.from_numpy(np.log(extent)).to(features)], dim=1))[:, 0]

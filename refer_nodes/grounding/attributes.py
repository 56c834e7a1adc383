"""Attribute perception, AP (section 3.3)."""

import torch
from torch import nn

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import POINT_FEATURES
from refer_nodes.nn.features import LOOK_FEATURES
from refer_nodes.nn.layers import mlp
from refer_nodes.nn.sparse import SparseEncoder, SparseVoxels


class AttributePerception(nn.Module):
    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.encoder = SparseEncoder(POINT_FEATURES, config.ap_channels)
        # An object list has no points, so the robot preset also reads each box and mean colour.
        extended = config.open_vocabulary
        self.with_look = mlp(config.ap_channels[-1] + LOOK_FEATURES, config.dim, config.dim) if extended else None

    def shapes(self, voxels: SparseVoxels) -> torch.Tensor:
        """(N, channels): four sparse blocks and average pooling. Zero for an object without points."""
        encoded = self.encoder(voxels)
        return encoded.mean_by(encoded.coords[:, 0], voxels.samples)

    def forward(self, shapes: torch.Tensor, look: torch.Tensor) -> torch.Tensor:
        """F^A, (N, D)."""
        return self.with_look(torch.cat([shapes, look], dim=-1)) if self.with_look else shapes

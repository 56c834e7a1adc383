"""Relation perception, RP (section 3.3)."""

import torch
from torch import nn

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.nn.layers import mlp


class RelationPerception(nn.Module):
    def __init__(self, config: GrounderConfig, semantic_dim: int) -> None:
        super().__init__()
        self.neighbours = config.neighbours
        self.edge = mlp(3 + 2 * semantic_dim, config.dim, config.dim)
        self.node = nn.Sequential(nn.Linear(3 + semantic_dim, config.dim), nn.ReLU())

    def forward(self, center: torch.Tensor, semantics: torch.Tensor) -> torch.Tensor:
        """F^R, (N, D), from (N, 3) centres and (N, semantic_dim) classes. A lone object is its own neighbour."""
        count = min(self.neighbours, max(len(center) - 1, 1))
        distance = torch.cdist(center, center).fill_diagonal_(torch.inf)
        nearest = distance.topk(count, largest=False).indices  # (N, K)
        own = semantics[:, None].expand(-1, count, -1)
        edges = self.edge(torch.cat([center[:, None] - center[nearest], own, semantics[nearest]], dim=-1))  # Eq. 3
        nodes = self.node(torch.cat([center, semantics], dim=-1))[nearest]  # Eq. 4
        return (edges * nodes).amax(dim=1)  # Eq. 5

"""Names each superpixel, and tells whether two that touch are of one object."""

from dataclasses import dataclass

import torch
from torch import nn

from refer_nodes.nn.layers import mlp
from refer_nodes.nn.patches import PATCH_DIM
from refer_nodes.perception.segmentation.superpixels import EDGE_FEATURES, NODE_FEATURES, Graph


@dataclass(frozen=True)
class SegmenterConfig:
    classes: tuple[str, ...]
    dim: int = 128
    edge_dim: int = 48
    rounds: int = 4


class _Round(nn.Module):
    """Each edge is judged from its ends; each superpixel then hears the neighbours that its edges let through."""

    def __init__(self, config: SegmenterConfig) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.dim)
        self.ends = nn.Linear(config.dim, 2 * config.edge_dim)
        self.edge = nn.Linear(config.edge_dim, config.edge_dim)
        self.gate = nn.Linear(config.edge_dim, 1)
        self.update = mlp(2 * config.dim + config.edge_dim, config.dim, config.dim)

    def forward(self, nodes: torch.Tensor, edges: torch.Tensor, ends: torch.Tensor) -> tuple[torch.Tensor, ...]:
        here, there = ends
        state = self.norm(nodes)
        as_here, as_there = self.ends(state).chunk(2, dim=1)
        edges = edges + (self.edge(edges) + as_here.index_select(0, here) + as_there.index_select(0, there)).relu()
        gates = self.gate(edges).sigmoid()

        def summed(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(len(nodes), values.shape[1]).index_add(0, here, values)

        heard = summed(gates * state.index_select(0, there)) / (summed(gates) + 0.5)
        return nodes + self.update(torch.cat([state, heard, summed(edges) / 6], dim=1)), edges


class SegmenterNetwork(nn.Module):
    def __init__(self, config: SegmenterConfig) -> None:
        super().__init__()
        # Heavy dropout: no one direction of a render's features may decide, since a camera's differ.
        self.look = nn.Sequential(nn.Dropout(0.25), nn.Linear(PATCH_DIM, config.dim))
        self.node = mlp(NODE_FEATURES, 64, config.dim)
        self.edge = mlp(EDGE_FEATURES, 64, config.edge_dim)
        self.rounds = nn.ModuleList(_Round(config) for _ in range(config.rounds))
        self.classify = nn.Sequential(nn.LayerNorm(config.dim), nn.Linear(config.dim, len(config.classes)))
        self.contrast = nn.Linear(config.dim, config.edge_dim)
        self.join = mlp(2 * config.edge_dim, 64, 1)

    def forward(self, graph: Graph) -> tuple[torch.Tensor, torch.Tensor]:
        """(V, classes) logits, and (E,) log odds that an edge's ends are one object."""
        nodes, edges = self.look(graph.looks / 2) + self.node(graph.nodes), self.edge(graph.edges)
        for step in self.rounds:
            nodes, edges = step(nodes, edges, graph.ends)
        here, there = (self.contrast(nodes).index_select(0, end) for end in graph.ends.view(2, 2, -1)[:, 0])
        both_ways = edges.view(2, len(here), -1).mean(dim=0)
        return self.classify(nodes), self.join(torch.cat([both_ways, (here - there).abs()], dim=1))[:, 0]

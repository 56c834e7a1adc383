"""Visual-language matching (section 3.4). C candidates for each of Q descriptions."""

import torch
from torch import nn
from torch.nn import functional

from refer_nodes.grounding.config import GrounderConfig


def _attend(
    heads: nn.MultiheadAttention, asking: torch.Tensor, asked: torch.Tensor, keep: torch.Tensor
) -> torch.Tensor:
    """What `heads` itself gives. Its own code fixes the sequences' lengths when it is exported."""
    projections = zip((asking, asked, asked), heads.in_proj_weight.chunk(3), heads.in_proj_bias.chunk(3), strict=True)
    query, key, value = (
        functional.linear(*one).view(len(keep), -1, heads.num_heads, heads.head_dim).transpose(1, 2)
        for one in projections
    )
    attended = functional.scaled_dot_product_attention(query, key, value, keep[:, None, None])
    return heads.out_proj(attended.transpose(1, 2).flatten(2))


class CoAttentionMatching(nn.Module):
    """MCAN's guided units: candidates attend to each other, then to the words. That is a decoder layer."""

    def __init__(self, config: GrounderConfig, visual_dim: int) -> None:
        super().__init__()
        width = config.coattention_dim
        self.visual = nn.Linear(visual_dim, width)
        self.words = nn.Linear(config.dim, width)
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(width, config.heads, 2 * width, dropout=0.0, batch_first=True, norm_first=True)
            for _ in range(config.coattention_layers)
        )
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(
        self, visual: torch.Tensor, valid: torch.Tensor, words: torch.Tensor, mask: torch.Tensor, sentence: torch.Tensor
    ) -> torch.Tensor:
        """(Q, C) logits from (Q, C, visual_dim) merged features and (Q, T, D) word features."""
        state = self.visual(visual)
        guide = self.words(torch.cat([sentence[:, None], words], dim=1))
        spoken = functional.pad(mask, (1, 0), value=True)
        for layer in self.layers:
            assert isinstance(layer, nn.TransformerDecoderLayer)
            state = state + _attend(layer.self_attn, normed := layer.norm1(state), normed, valid)
            state = state + _attend(layer.multihead_attn, layer.norm2(state), guide, spoken)
            state = state + layer.linear2(layer.linear1(layer.norm3(state)).relu())
        return self.score(state)[..., 0]


class CosineMatching(nn.Module):
    """The paper's ablation without co-attention."""

    def __init__(self, config: GrounderConfig, visual_dim: int) -> None:
        super().__init__()
        self.visual = nn.Linear(visual_dim, config.dim)
        self.sharpness = nn.Parameter(torch.tensor(5.0))

    def forward(
        self, visual: torch.Tensor, valid: torch.Tensor, words: torch.Tensor, mask: torch.Tensor, sentence: torch.Tensor
    ) -> torch.Tensor:
        return self.sharpness * torch.cosine_similarity(self.visual(visual), sentence[:, None], dim=-1)

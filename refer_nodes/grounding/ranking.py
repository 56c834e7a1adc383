"""Where each object ranks among its distractors: what "leftmost", "second" and "the middle one" refer to."""

import torch

RANK_FEATURES, COUNT_FEATURES = 8, 7


def distractor_weights(scores: torch.Tensor) -> torch.Tensor:
    """(..., N) weights near 1 for all objects that fit about as well as the best, so that they can be counted."""
    scores = scores.detach()
    return torch.sigmoid(2 * (scores - scores.amax(dim=-1, keepdim=True)) + 5)


@torch.no_grad()
def rank_features(keys: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """(B, N, K × RANK_FEATURES) from (B, N) distractor weights and K keys, (B, N, K) or shared as (N, K)."""
    along = keys.transpose(-1, -2)
    exceeds = torch.sigmoid(along[..., :, None] - along[..., None, :])  # (..., K, N, N)
    own = weights[..., None]
    others = weights.sum(dim=-1)[:, None, None] - own
    if keys.dim() == 3:
        below = (exceeds @ own[:, None])[..., 0].transpose(1, 2) - own / 2
    else:
        below = (exceeds @ weights.T).permute(2, 1, 0) - own / 2
    above = others - below
    mean = ((own * keys).sum(dim=1, keepdim=True) - own * keys) / others.clamp(min=1e-3)
    places = [torch.exp(-3 * (count - place).abs()) for count in (below, above) for place in (0, 1, 2)]
    balance = torch.exp(-1.5 * (below - above).abs())
    return torch.cat([*places, balance, torch.tanh((keys - mean) / 12) * others.clamp(max=1)], dim=-1)


def count_features(counts: torch.Tensor) -> torch.Tensor:
    """(..., 7): a soft count as none, one, ... five, and many."""
    return torch.exp(-2 * (counts.clamp(max=6)[..., None] - torch.arange(7, device=counts.device)).abs())

"""Global localization perception, GLP (section 3.3)."""

import torch
from torch import nn

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import POINT_FEATURES
from refer_nodes.nn.layers import mlp
from refer_nodes.nn.sparse import SparseEncoder, SparseVoxels

AREAS = 9
_NEAREST = 0.1  # metres; keeps Eq. 6 finite for a point on an area's centre


def area_index(shares: torch.Tensor) -> torch.Tensor:
    """Which of the 3×3 areas holds each (..., 2) position, given as a share of the room from -0.5 to 0.5."""
    cell = ((shares + 0.5) * 3).floor().clamp(0, 2).long()
    return cell[..., 0] * 3 + cell[..., 1]


def area_centers(room_size: torch.Tensor) -> torch.Tensor:
    """(9, 2), in the order of `area_index`."""
    steps = room_size.new_tensor([-1 / 3, 0, 1 / 3])
    return torch.cartesian_prod(steps, steps) * room_size


def interpolate(points: torch.Tensor, centers: torch.Tensor, probabilities: torch.Tensor) -> torch.Tensor:
    """Eq. 6: (Q, 9) area probabilities at (Q, C, P, 2) points, giving (Q, C, P)."""
    distance = (points[..., None, :] - centers).norm(dim=-1).clamp(min=_NEAREST)
    return (probabilities[:, None, None] / distance).sum(dim=-1)


class GlobalLocalizationPerception(nn.Module):
    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        width = config.coattention_dim
        self.encoder = SparseEncoder(POINT_FEATURES, config.glp_channels)
        self.locate = mlp(config.glp_channels[-1] + AREAS + config.dim, width, 1)
        self.aggregate = mlp(POINT_FEATURES + 1, width, width)

    def birds_eye_view(self, voxels: SparseVoxels) -> torch.Tensor:
        """(9, channels + 9): the scene's features averaged over each area's column, and which area it is."""
        encoded = self.encoder(voxels)
        cells = voxels.coords[:, 1:3].amax(dim=0) + 1
        area = area_index((encoded.coords[:, 1:3] + 0.5) * self.encoder.stride / cells - 0.5)
        return torch.cat([encoded.mean_by(area, AREAS), torch.eye(AREAS, device=area.device)], dim=-1)

    def forward(
        self, view: torch.Tensor, sentence: torch.Tensor, points: torch.Tensor, room_size: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """F^G, (Q, C, width), of the candidates' (Q, C, P, POINT_FEATURES) points; and the (Q, 9) area logits."""
        joined = torch.cat([view.expand(len(sentence), -1, -1), sentence[:, None].expand(-1, AREAS, -1)], dim=-1)
        logits = self.locate(joined)[..., 0]
        likelihood = interpolate(points[..., :2], area_centers(room_size), logits.softmax(dim=-1))
        return self.aggregate(torch.cat([points, likelihood[..., None]], dim=-1)).amax(dim=2), logits

"""Which way is up in a scan. Phones write y up, CAD programs z, and SLAM whatever its first camera had."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import nn

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.gravity import SIGNED_AXES, UP, direction_name, main_axes, squareness
from refer_nodes.nn.layers import mlp
from refer_nodes.nn.weights import load_network
from refer_nodes.notices import Notices
from refer_nodes.perception.spin_images import SHAPE, SPACING, spin_images, surfaces

_VOTERS = 128  # points
_TEMPERATURE, _VOTE_WEIGHT = 4.0, 6.0  # the network is too sure of real rooms; how many independent voters all count as
_ROOM_AREA, _LEAST_AREA = 30.0, 0.5  # square metres of surface: less than a room says less, and a scrap nothing
# In log odds, for being unusual. They are what keeps an upright scan as it is where the votes are close.
_AXIS_COSTS, _NO_AXIS_COST = np.array([0, 4.0, 3.0, 3.5, 4.5, 4.5]), 4.5  # in the order of SIGNED_AXES
_CLEAR_LEAD = 2.0
_NEAR_AXIS = math.cos(math.radians(25))
_TILT_GAIN = 0.35  # the further share of surfaces that a tilt must make level or upright, to be undone


@dataclass(frozen=True)
class UpConfig:
    dim: int = 96


class UpNetwork(nn.Module):
    """Each point votes on a supposed up, by what lies above and below it."""

    def __init__(self, config: UpConfig) -> None:
        super().__init__()
        self.read = nn.Linear(math.prod(SHAPE), config.dim)
        self.vote = mlp(config.dim, config.dim // 2, 1)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(..., 2A, P) log odds from (..., A, P, *SHAPE) spin images about A axes: along each, then against each."""
        both = torch.cat([images, images.flip(-3)], dim=-5).flatten(-3) - 1
        return self.vote(self.read(both).relu())[..., 0]


@cache
def _shipped() -> UpNetwork:
    return load_network(None, "scan-up", UpConfig, UpNetwork, torch.device("cpu"))[0]


def possible_axes(normals: np.ndarray) -> np.ndarray:
    """(A, 3): those that the surfaces follow, one way along each."""
    return np.split(main_axes(normals.astype(float)), 2)[0]


def _choices(points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(U, 3) ups, and the log odds of each."""
    axes = possible_axes(normals)
    axes = axes if np.abs(axes @ UP).max() > _NEAR_AXIS else np.vstack([axes, UP])
    with torch.inference_mode():
        votes = _shipped()(torch.from_numpy(np.array([spin_images(points, normals, one, _VOTERS) for one in axes])))
    ups = np.vstack([axes, -axes])
    nearest, on_axis = (ups @ SIGNED_AXES.T).argmax(axis=1), np.abs(ups).max(axis=1) > _NEAR_AXIS
    slight = on_axis & (squareness(normals, ups) - squareness(normals, SIGNED_AXES[nearest]) < _TILT_GAIN)
    trust = min(1.0, len(points) * SPACING**2 / _ROOM_AREA)
    # Shares are pooled, not log odds: a few points that are very sure, and wrong, must not outvote the rest.
    shares = (votes / _TEMPERATURE).softmax(dim=0).mean(dim=-1)
    odds = trust * _VOTE_WEIGHT * shares.log().numpy() - np.where(on_axis, _AXIS_COSTS[nearest], _NO_AXIS_COST)
    return np.where(slight[:, None], SIGNED_AXES[nearest], ups), odds


def up_of_scan(cloud: Cloud, notices: Notices | None = None) -> np.ndarray:
    """z, unless another direction fits clearly better. `notices` is told if the choice was close."""
    points, normals = surfaces(cloud)
    if len(points) * SPACING**2 < _LEAST_AREA:
        return UP
    ups, odds = _choices(points, normals)
    best, second = np.argsort(-odds)[:2]
    if notices and odds[best] - odds[second] < _CLEAR_LEAD:
        notices.warn(
            f"The cloud does not clearly show which way is up: {direction_name(ups[best])} is taken, but it may be"
            f" {direction_name(ups[second])}. If the map lies wrong, give the cloud with z up, or with more of the"
            " room's floor and furniture."
        )
    return ups[best]

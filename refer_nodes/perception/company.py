"""Which classes keep company. What has a toilet's shape, and stands by a bed, is more likely a nightstand."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import sparse
from scipy.spatial import KDTree

from refer_nodes.classes import priors
from refer_nodes.nn.weights import load_network

_REACH = 2.0  # metres, at which a neighbour counts 1/e


@dataclass(frozen=True)
class CompanyConfig:
    classes: tuple[str, ...]


class Company(torch.nn.Module):
    lifts: torch.Tensor  # (classes, classes): how many times as often the second is near the first as near anything

    def __init__(self, config: CompanyConfig) -> None:
        super().__init__()
        self.register_buffer("lifts", torch.ones(len(config.classes), len(config.classes)))


@cache
def _lifts() -> np.ndarray:
    """For `priors.classes()`. One that the table does not know is at home anywhere."""
    company, config, _ = load_network(None, "company", CompanyConfig, Company, torch.device("cpu"))
    as_known = priors.as_known_classes(config.classes)
    return 1 + as_known.T @ (company.lifts.numpy() - 1) @ as_known


def neighbours(places: np.ndarray, beliefs: np.ndarray) -> sparse.csr_array:
    """(N, N): how much each other object counts for each, from (N, 2) places. A row sums to under 1."""
    one, other = KDTree(places).query_pairs(2 * _REACH, output_type="ndarray").T
    one, other = np.r_[one, other], np.r_[other, one]
    weights = beliefs[other] * np.exp(-np.square((places[one] - places[other]) / _REACH).sum(axis=1))
    weights /= 1 + np.bincount(one, weights, len(places))[one]
    return sparse.csr_array((weights, (one, other)), shape=(len(places),) * 2)


def at_home(places: np.ndarray, shares: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """(N, classes) log odds that the neighbours add to each class, from each object's own (N, classes) shares."""
    return neighbours(places, beliefs) @ np.log(shares @ _lifts().T)

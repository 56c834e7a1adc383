"""Proposals: voxels of one kind that touch, as they lie and as their offsets shift them."""

import numpy as np
import torch
from scipy import sparse
from scipy.spatial import KDTree

from refer_nodes.classes import priors
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.nn.sparse import neighbour_rows

_CELLS = (0.06, 0.04)  # metres; points in the same or touching cells join
_CORE_CELL, _CORE_VOXELS, _CORE_REACH = 0.06, 6, 0.35
_LEAST_VOXELS = 12


class Families:
    """Each voxel's likeliest family, from the probabilities of a network's classes; -1 for wall, floor and ceiling."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        names, family = np.unique([known.family for known in priors.classes().values()], return_inverse=True)
        self._members = torch.from_numpy(priors.as_known_classes(classes) @ np.eye(len(names), dtype="f4")[family])
        self._numbers = np.where(names == "structure", -1, np.arange(len(names)))

    def __call__(self, probabilities: torch.Tensor) -> np.ndarray:
        return self._numbers[(probabilities @ self._members.to(probabilities)).argmax(dim=1).cpu().numpy()]


def _components(points: np.ndarray, kinds: np.ndarray, cell: float) -> np.ndarray:
    cells = np.column_stack([kinds, (points - points.min(axis=0)) // cell]).astype(np.int64)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    neighbours = neighbour_rows(torch.from_numpy(cells[first])).numpy()[:, 13:]  # itself, and each pair once
    rows, slots = np.nonzero(neighbours < len(first))
    graph = sparse.coo_array((np.ones(len(rows), bool), (rows, neighbours[rows, slots])))
    return sparse.csgraph.connected_components(graph, directed=False)[1][inverse]


def _round_cores(shifted: np.ndarray) -> np.ndarray:
    """Groups, or -1, of whatever kind. Stragglers would chain neighbours, and a part may be taken for another kind."""
    _, cell, counts = np.unique(voxel_keys(shifted, _CORE_CELL), return_inverse=True, return_counts=True)
    dense, groups = counts[cell] >= _CORE_VOXELS, np.full(len(shifted), -1)
    if dense.any():
        groups[dense] = _components(shifted[dense], np.zeros(dense.sum(), int), _CORE_CELL)
        cores = np.flatnonzero(dense)[np.unique(cell[dense], return_index=True)[1]]
        nearest = KDTree(shifted[cores]).query(shifted[~dense], distance_upper_bound=_CORE_REACH)[1]
        groups[~dense] = np.append(groups[cores], -1)[nearest]
    return groups


def proposals(points: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, cores: bool = False) -> list[np.ndarray]:
    """Each is an array of voxel indexes. A voxel of a kind below 0 is background.

    The paper has two sets. `cores` adds a third, round the places where shifted voxels crowd.
    """
    if not len(things := np.flatnonzero(kinds >= 0)):
        return []
    both, found = (points[things], (points + offsets)[things]), []
    sets = [_components(coordinates, kinds[things], cell) for coordinates, cell in zip(both, _CELLS, strict=True)]
    for groups in [*sets, _round_cores(both[1])] if cores else sets:
        ordered, sizes = things[np.argsort(groups, kind="stable")], np.bincount(groups + 1)
        ends = sizes.cumsum()
        found += [ordered[ends[group] : ends[group + 1]] for group in np.flatnonzero(sizes[1:] >= _LEAST_VOXELS)]
    return found


def non_maximum_suppression(found: list[np.ndarray], scores: np.ndarray, voxels: int) -> list[int]:
    """The indexes of the proposals to keep, best first."""
    taken, kept = np.zeros(voxels, bool), []
    for index in np.argsort(-scores).tolist():
        if taken[found[index]].mean() < 0.3:
            taken[found[index]] = True
            kept.append(index)
    return kept

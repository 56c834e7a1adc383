"""Proposals: voxels of one kind that touch, as they lie and as their offsets shift them."""

import numpy as np
import torch
from scipy import sparse

from refer_nodes.nn.sparse import neighbour_rows

_CELLS = (0.06, 0.04)  # metres; points in the same or touching cells join
_LEAST_VOXELS = 12


def _components(points: np.ndarray, kinds: np.ndarray, cell: float) -> np.ndarray:
    cells = torch.from_numpy(np.column_stack([kinds, (points - points.min(axis=0)) // cell])).long()
    coords, inverse = cells.unique(dim=0, return_inverse=True)
    neighbours = neighbour_rows(coords).numpy()
    rows, slots = np.nonzero(neighbours < len(coords))
    graph = sparse.coo_array((np.ones(len(rows), bool), (rows, neighbours[rows, slots])))
    return sparse.csgraph.connected_components(graph, directed=False)[1][inverse.numpy()]


def proposals(points: np.ndarray, offsets: np.ndarray, kinds: np.ndarray) -> list[np.ndarray]:
    """Each is an array of voxel indexes. A voxel of a kind below 0 is background."""
    things, found = np.flatnonzero(kinds >= 0), []
    for coordinates, cell in zip((points, points + offsets), _CELLS, strict=True) if len(things) else ():
        groups = _components(coordinates[things], kinds[things], cell)
        members = np.split(things[np.argsort(groups, kind="stable")], np.bincount(groups).cumsum()[:-1])
        found += [group for group in members if len(group) >= _LEAST_VOXELS]
    return found


def non_maximum_suppression(found: list[np.ndarray], scores: np.ndarray, voxels: int) -> list[int]:
    """The indexes of the proposals to keep, best first."""
    taken, kept = np.zeros(voxels, bool), []
    for index in np.argsort(-scores).tolist():
        if taken[found[index]].mean() < 0.3:
            taken[found[index]] = True
            kept.append(index)
    return kept

"""From every seed's mask, in several readings of a cloud, to one candidate for each object. P masks, A atoms.

An atom is a set of voxels that share a superpoint in every reading.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from refer_nodes.geometry.cloud import Cloud

_AGREES = 0.5  # overlap at which two masks are of one object
_MOST_TAKEN = 0.6  # share of a candidate that better ones may hold
_LEAST_VOXELS, _LEAST_MERIT = 8, 0.02
_GAP = 0.3  # metres, across which the pieces of one object may lie apart


@dataclass(frozen=True)
class Reading:
    """What the grouper made of a cloud of M voxels."""

    superpoints: np.ndarray  # (M,)
    seeds: np.ndarray  # (P,) superpoints
    masks: np.ndarray  # (P, superpoints) probabilities
    classes: np.ndarray  # (P, classes) probabilities
    wholeness: np.ndarray  # (P,)
    merits: np.ndarray  # (P,): the chance that it is whole, and no wall or floor


@dataclass(frozen=True)
class Candidate:
    cloud: Cloud
    classes: np.ndarray  # probabilities
    wholeness: float  # the network's own estimate
    support: float = 1.0  # the share of its voxels whose own masks agree with it
    taken: float = 0.0  # the share of its mask that better candidates hold


def _main_part(cloud: Cloud) -> Cloud:
    """One stray superpoint would double the box."""
    keys = np.floor(cloud.points / (_GAP / 3))
    _, first, cell = np.unique(keys @ [1 << 24, 1 << 12, 1], return_index=True, return_inverse=True)
    pairs = cloud[first].tree.query_pairs(_GAP, output_type="ndarray").T
    graph = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(len(first),) * 2)
    parts = sparse.csgraph.connected_components(graph, directed=False)[1][cell]
    sizes = np.bincount(parts)
    return cloud[sizes[parts] > 0.25 * sizes.max()]


def voted(voxels: Cloud, readings: list[Reading]) -> list[Candidate]:
    """The best first. Masks that agree are averaged, and no voxel goes to two candidates."""
    tuples, atom, sizes = np.unique(
        [one.superpoints for one in readings], axis=1, return_inverse=True, return_counts=True
    )
    atom = atom.ravel()
    masks = np.vstack([one.masks[:, own] for one, own in zip(readings, tuples, strict=True)])
    classes, wholeness, merits = (
        np.concatenate([getattr(one, name) for one in readings]) for name in ("classes", "wholeness", "merits")
    )
    seeded = np.vstack([one.seeds[:, None] == own for one, own in zip(readings, tuples, strict=True)])
    votes, held = seeded @ sizes.astype(np.float32), sparse.csr_array((masks > 0.5) * sizes.astype(np.float32))
    shared = (held @ sparse.csr_array((masks > 0.5).astype(np.float32)).T).toarray()
    own = shared.diagonal()
    agrees = shared > _AGREES * (own + own[:, None] - shared)
    backing = (agrees @ (votes * merits)) / (len(readings) * own.clip(min=1))
    waiting, taken, found = (
        (own >= _LEAST_VOXELS) & (merits > _LEAST_MERIT) & (votes > 0),
        np.zeros(len(sizes), bool),
        [],
    )
    for best in np.argsort(-merits * backing, kind="stable"):
        if not waiting[best]:
            continue
        waiting &= ~(members := agrees[best])
        weights = (votes * merits)[members] / (votes * merits)[members].sum()
        mask = weights @ masks[members] > 0.5
        free, size = mask & ~taken, max(1, sizes[mask].sum())
        if sizes[free].sum() >= max(_LEAST_VOXELS, (1 - _MOST_TAKEN) * size):
            taken |= mask
            support = (seeded[members][:, mask] @ sizes[mask]).sum() / size / len(readings)
            traits = weights @ wholeness[members], support, 1 - sizes[free].sum() / size
            found.append(Candidate(_main_part(voxels[free[atom]]), weights @ classes[members], *map(float, traits)))
    return found

"""Joining superpixels into objects."""

import heapq

import numpy as np


def average_linkage(count: int, ends: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """(count,) groups, from (2, E) edges. Two groups join while the edges between them, on average, say so.

    One wrong edge cannot join two objects, as it would in connected components.
    """
    borders: list[dict[int, tuple[float, int]]] = [{} for _ in range(count)]
    for first, second, odds in zip(*ends.tolist(), log_odds.tolist(), strict=True):
        borders[first][second] = borders[second][first] = odds, 1
    waiting = [(-odds, first, second, 1) for first in range(count) for second, (odds, _) in borders[first].items()]
    waiting = [entry for entry in waiting if entry[0] < 0 and entry[1] < entry[2]]
    heapq.heapify(waiting)
    group = np.arange(count)
    while waiting:
        _, kept, gone, edges = heapq.heappop(waiting)
        if borders[kept].get(gone, (0, 0))[1] != edges:  # either has changed since
            continue
        if len(borders[kept]) < len(borders[gone]):
            kept, gone = gone, kept
        del borders[kept][gone], borders[gone][kept]
        for other, (odds, edges) in borders[gone].items():
            del borders[other][gone]
            known = borders[kept].get(other, (0.0, 0))
            borders[kept][other] = borders[other][kept] = odds, edges = odds + known[0], edges + known[1]
            if odds > 0:
                heapq.heappush(waiting, (-odds / edges, kept, other, edges))
        borders[gone] = {}
        group[group == gone] = kept
    return np.unique(group, return_inverse=True)[1]

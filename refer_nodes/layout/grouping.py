"""Objects into places, by agglomerative clustering: groups merge while the model takes them for one place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from refer_nodes.layout.neighbours import Neighbours
from refer_nodes.layout.place_model import Contents

# The probability that a merge needs in each round. Sure ones go first, so doubtful ones are judged on larger groups.
# The last are below a half: a thing between two places is in one of them, though neither is likely.
_ROUNDS = (0.99, 0.97, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.4, 0.4, 0.4, 0.4)
_CLOSE = 0.5  # metres; a link across such a gap weighs half as much as one between things that touch
_LARGEST_SIDE = 12.0  # metres; larger places than the model was fitted on are judged as the largest were
_MOST_COUNTED = 100  # objects or links, likewise


@dataclass(frozen=True)
class Pairs:
    """The groups that have a link between them which no wall cuts."""

    group: np.ndarray  # (N,) of each object
    small: np.ndarray  # (pairs,) the group with fewer objects
    large: np.ndarray
    features: np.ndarray  # (pairs, F)


def grouped(links: Neighbours, contents: Contents, same_place: Callable[[Pairs], np.ndarray]) -> np.ndarray:
    """(N,) each object's group, numbered from 0."""
    group = np.arange(len(links.things))
    pairs = None
    for needed in _ROUNDS:
        if pairs is None:
            pairs = _pairs(links, contents, group)
            probability = same_place(pairs)
        if (sure := probability > needed).any():
            group = _merged(pairs.small[sure], pairs.large[sure], probability[sure], group.max() + 1)[group]
            pairs = None
    return group


def _merged(first: np.ndarray, second: np.ndarray, probability: np.ndarray, count: int) -> np.ndarray:
    """(count,) new groups. Each joins only its likeliest partner, so a door cannot join the rooms on its two sides."""
    ends = np.column_stack([first, second])[np.argsort(-probability, kind="stable")]
    chooser, choice = np.unique(ends, return_index=True)
    own = np.arange(count)
    parent = own.copy()
    parent[chooser] = ends[:, ::-1].ravel()[choice]
    parent = np.where(parent[parent] == own, np.minimum(parent, own), parent)  # two that chose each other
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return np.unique(parent, return_inverse=True)[1]


def _runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The order that sorts `keys`, and where each run of equal ones starts in it, and its length."""
    order = np.argsort(keys, kind="stable")
    bounds = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-2))
    return order, bounds[:-1] if len(keys) else bounds[:0], np.diff(bounds)


def _pairs(links: Neighbours, contents: Contents, group: np.ndarray) -> Pairs:
    order, starts, sizes = _runs(group)
    center, reach = links.things.center[order], links.things.reach[order]
    low, high = np.minimum.reduceat(center - reach, starts), np.maximum.reduceat(center + reach, starts)
    places = contents.probabilities(group)
    traits = np.add.reduceat(links.traits[order], starts) / sizes[:, None]
    of_group = np.column_stack([_counted(sizes), _sides(high - low), traits, places])

    first, second, least_cut, of_links = _between(links, group, len(sizes))
    swapped = sizes[first] > sizes[second]
    small, large = np.where(swapped, second, first), np.where(swapped, first, second)
    # Rooms are mostly rectangles, which do not overlap. Negative overlap is a gap.
    union = np.maximum(high[small], high[large]) - np.minimum(low[small], low[large])
    overlap = np.minimum(high[small], high[large]) - np.maximum(low[small], low[large])
    features = np.column_stack(
        [
            of_links,
            of_group[small],
            of_group[large],
            _sides(union),
            _sides(union - (high - low)[large]),
            _sides(overlap),
            np.sort(overlap / (high - low)[small], axis=1).clip(min=0),
            np.sqrt(places[small] * places[large]).sum(axis=1),
        ]
    )
    is_open = least_cut < 1
    return Pairs(group, small[is_open], large[is_open], features[is_open])


def _between(links: Neighbours, group: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """For each two linked groups: their numbers, how surely walls cut every link, and a summary of the links."""
    first, second = group[links.first], group[links.second]
    across = np.flatnonzero(first != second)
    keys = (np.minimum(first, second) * count + np.maximum(first, second))[across]
    order, starts, counts = _runs(keys)
    gap, cut = links.gap[across[order]], links.cut[across[order]]
    weight = _CLOSE / (_CLOSE + gap)
    total = np.add.reduceat(weight, starts)
    least_cut = np.minimum.reduceat(cut, starts)
    mean_cut = np.add.reduceat(cut * weight[:, None], starts) / total[:, None]
    summary = [_counted(counts), total / counts, np.sqrt(np.minimum.reduceat(gap, starts)), least_cut, mean_cut]
    return *np.divmod(keys[order[starts]], count), least_cut[:, 0], np.column_stack(summary)


def _counted(counts: np.ndarray) -> np.ndarray:
    return np.log(np.minimum(counts, _MOST_COUNTED))


def _sides(lengths: np.ndarray) -> np.ndarray:
    """(N, 2), the shorter first, on a scale that tells centimetres apart near zero."""
    return np.arcsinh(np.sort(lengths, axis=1).clip(max=_LARGEST_SIDE) / _CLOSE)

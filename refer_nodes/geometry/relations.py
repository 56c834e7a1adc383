"""Spatial relations as rules on boxes. They label training data and verify captions; they answer nothing."""

import numpy as np

from refer_nodes.geometry.layout import Layout

CONTACT = 0.12  # metres that noise may leave between a thing and what it rests on


def is_lifted(lift: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Whether a thing whose bottom is `lift` above another's is high enough to be carried by one of that `height`."""
    return lift > np.minimum(0.25, 0.5 * height)


def spatial_relations(layout: Layout) -> dict[str, np.ndarray]:
    """For each relation, an (N, N) mask: [i, j] holds if "i is <relation> j"."""
    height = layout.size[:, 2]
    area = layout.length * layout.width
    lifted = layout.bottom[:, None] - layout.bottom[None]
    # A seat or a shelf carries things below the top of its own box.
    on = (
        (layout.covered > 0.6)
        & (layout.rise < CONTACT)
        & is_lifted(lifted, height[None])
        & (layout.top[:, None] > layout.top[None] - 0.3)
        & (area[:, None] < area[None])
    )
    above = (layout.gap < 0.1) & (layout.rise > 0.05) & (np.maximum(layout.covered, layout.covered.T) > 0.2) & ~on
    tucked = (layout.covered > 0.7) & (lifted < 0.1) & (layout.top[:, None] < layout.top[None] - 0.1)
    under = above.T | tucked
    # A cup on a table is not on the chair that is pushed in beneath it.
    for carried in np.flatnonzero(on.sum(axis=1) > 1):
        on[carried] &= ~tucked[:, on[carried]].any(axis=1)
    stacked = on | above | under
    level = np.maximum(layout.rise, layout.rise.T) < 0.2
    next_to = (layout.gap < 0.45) & level & ~stacked & ~stacked.T
    near = (layout.clearance < 1.2) & ~stacked & ~stacked.T
    relations = {"on": on, "carrying": on.T, "above": above, "under": under, "next to": next_to, "near": near}
    return {name: holds & ~np.eye(len(area), dtype=bool) for name, holds in relations.items()}

"""Which objects of a storey are neighbours, and what lies between them."""

from dataclasses import dataclass

import numpy as np

from refer_nodes.layout.floor_plan import Footprints, nearest
from refer_nodes.layout.partitions import Partitions, is_panel, of_panels

_NEIGHBOURS = 8
_FURNITURE_LENGTH = 0.7  # metres
_WIDEST_GAP = 5.0  # between neighbours; also the farthest that a wall counts as near


@dataclass(frozen=True)
class Neighbours:
    things: Footprints
    traits: np.ndarray  # (N, 3): whether each is a panel, whether it is furniture, how far it is from a wall
    first: np.ndarray  # (L,) each link's two objects
    second: np.ndarray
    gap: np.ndarray  # (L,) metres between their footprints
    cut: np.ndarray  # (L, C) by each sort of partition, in each way; column 0 is by a wall, beyond doubt


def neighbours(things: Footprints, walls: Partitions, surfaces: Partitions) -> Neighbours:
    center, reach, count = things.center, things.reach, len(things)
    is_furniture = things.length > _FURNITURE_LENGTH
    # Furniture is sought apart, or the things on a crowded table would know only each other.
    furniture = np.flatnonzero(is_furniture)
    others = np.hstack(
        [nearest(center, center, _NEIGHBOURS + 1), furniture[nearest(center[furniture], center, _NEIGHBOURS)]]
    )
    own = np.arange(count)[:, None]
    first, second = np.divmod(np.unique(np.minimum(own, others) * count + np.maximum(own, others)), count)
    gap = np.linalg.norm((np.abs(center[first] - center[second]) - reach[first] - reach[second]).clip(min=0), axis=1)
    linked = (first != second) & (gap < _WIDEST_GAP)
    first, second = first[linked], second[linked]
    cut = np.hstack([sort.between(center[first], center[second]) for sort in (walls, surfaces, of_panels(things))])
    from_wall = np.minimum(walls.distance(center), surfaces.distance(center)).clip(max=_WIDEST_GAP)
    traits = np.column_stack([is_panel(things), is_furniture, from_wall])
    return Neighbours(things, traits, first, second, gap[linked], cut)

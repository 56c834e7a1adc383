"""Which of a tour's items an instance or a track is."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, grown_iou
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.mapping.association import Pairs
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.summary import Summary
from refer_nodes.mapping.track import Track
from refer_nodes.perception.instances import View
from training.mapping.tours import Tour

_PURE = 0.55  # of its points lie on one item
_NAMED = 0.3  # of its votes are for that item's family
_COINCIDE = 0.5  # of each one's points in view lie on the other
_SCRAP = 0.2  # of what has been seen of the item
_GROWTH, _OVERLAP = 0.1, 0.25  # metres on each side; IoU


def hidden_name(name: str) -> str:
    """A label of which the map knows nothing."""
    return name.replace(" ", "") + "ish"


class _Identity(NamedTuple):
    item: int  # -1 for none, or for a mixture
    is_named: bool


class Truth:
    def __init__(self, tour: Tour, views: Sequence[View]) -> None:
        self._tour, points, items, first_seen = tour, [], [], []
        for number, (rendering, view) in enumerate(zip(tour.views, views, strict=True)):
            surface = view.surface
            points.append(surface.points[surface.valid])
            items.append(surface.sampled(rendering.instances)[surface.valid])
            first_seen.append(np.full(len(items[-1]), number))
        kept = np.unique(voxel_keys(every := np.concatenate(points), MAP.object_voxel), return_index=True)[1]
        self._tree, self._items = KDTree(every[kept]), np.append(np.concatenate(items)[kept], -1)
        self._first_seen = np.concatenate(first_seen)[kept]
        self._known: dict[Summary, _Identity] = {}

    def _is_named(self, piece: Summary, item: int) -> bool:
        name = self._tour.items[item].kind.name
        right = (vote for label, vote in piece.votes.items() if priors.akin(label, name) or label == hidden_name(name))
        return sum(right) > _NAMED * piece.strength

    def _identity(self, piece: Summary) -> _Identity:
        if piece not in self._known:
            items = self._items[self._tree.query(piece.sample, distance_upper_bound=MAP.touch)[1]]
            values, counts = np.unique(items, return_counts=True)
            item = int(values[counts.argmax()]) if counts.max() > _PURE * len(items) else -1
            if item < 0 or self._tour.items[item].is_structure:  # what returns no depth has no points to be on
                near = (n for n, one in enumerate(self._tour.items) if _overlap(piece.box, one.box) > _OVERLAP)
                item = next((n for n in near if self._is_named(piece, n)), item)
            self._known[piece] = _Identity(item, item >= 0 and self._is_named(piece, item))
        return self._known[piece]

    def same(self, pairs: Pairs) -> np.ndarray:
        """(P,) 1, 0, or NaN where either answer will do. A part with a name of its own is not its whole."""
        each, answers = pairs.pieces.each, []
        for small, large, coincide in zip(
            pairs.small, pairs.large, pairs.touching.min(axis=0) > _COINCIDE, strict=True
        ):
            one, other = self._identity(each[small]), self._identity(each[large])
            akin = priors.akin(each[small].label, each[large].label)
            if one.item != other.item:
                answers.append(np.nan if min(one.item, other.item) < 0 and akin and coincide else 0.0)
            elif coincide or (one.is_named and other.is_named):
                answers.append(1.0)
            else:
                answers.append(np.nan if akin else 0.0)
        return np.array(answers)

    def real(self, tracks: Sequence[Track], views: int) -> np.ndarray:
        """(N,) after so many views: 1 for each item's best track, 0 for the rest, NaN where the room cannot tell."""
        items, answers = self._tour.items, np.zeros(len(tracks))
        seen = np.bincount(self._items[:-1][self._first_seen < views] + 1, minlength=len(items) + 1)[1:]
        claims: dict[int, list[tuple[float, int]]] = defaultdict(list)
        for index, track in enumerate(tracks):
            item, is_named = self._identity(track.summary)
            if item < 0:
                continue
            kind, overlap = items[item].kind, _overlap(track.box, items[item].box)
            if item in self._tour.taken and views > self._tour.changed_at:
                answers[index] = 0.0 if track.vacancies or track.recent_misses else np.nan
            elif is_named and (overlap > _OVERLAP or track.summary.voxels > _SCRAP * seen[item]):
                claims[item].append((overlap, index))
            # Ornaments have no class, and a model of a bed has pillows that are not among the items.
            elif kind.name == "object" or any(
                place == "holds" and priors.akin(held.kind, track.label) for place, held in kind.companions
            ):
                answers[index] = np.nan
        answers[[max(claim)[1] for claim in claims.values()]] = 1.0
        return answers


def _overlap(first: Box, second: Box) -> float:
    return grown_iou(first, second, _GROWTH) if np.abs(np.subtract(first.center, second.center)).max() < 1 else 0.0

"""Deciding when instances and tracks are one object, by a model fitted on generated rooms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.models import shipped_models
from refer_nodes.mapping.summary import Summaries, Summary
from refer_nodes.mapping.track import Track
from refer_nodes.mapping.visibility import ScanSight, Sight

_DISTANCES = (0.04, 0.08, 0.2)  # metres; the shares of points that lie so near the other are features
_TOUCHING = _DISTANCES[1]
_DARKEST = 20.0  # grey levels, below which colours are noise


def within_reach(first: Sequence[Cloud], second: Sequence[Cloud]) -> np.ndarray:
    """(A, B) mask of those whose bounds nearly meet."""
    one, other = (np.reshape([cloud.bounds for cloud in clouds], (-1, 2, 3)) for clouds in (first, second))
    gap = np.maximum(one[:, None, 0] - other[None, :, 1], other[None, :, 0] - one[:, None, 1])
    return (gap < MAP.reach).all(axis=-1)


@dataclass(frozen=True)
class Pairs:
    pieces: Summaries
    small: np.ndarray  # (P,) the piece with fewer voxels
    large: np.ndarray
    is_new: np.ndarray  # (N,) an instance of this view, and no track
    apart: np.ndarray  # (P,) views that showed the two as two
    in_view: np.ndarray  # (N, K) of the samples

    @cached_property
    def distances(self) -> np.ndarray:
        """(2, P, K) from the small one's samples to the large one, and back."""
        own, other = np.r_[self.small, self.large], np.r_[self.large, self.small]
        reach, samples = max(MAP.reach), self.pieces.samples[own]
        # A small piece's sample repeats its points, and each is looked up once.
        is_first = np.diff(self.pieces.samples, axis=1, prepend=np.nan).any(axis=-1)[own]
        found = np.full(is_first.shape, reach)
        for index in np.unique(other):
            rows = np.flatnonzero(other == index)
            row, column = is_first[rows].nonzero()
            tree = self.pieces.each[index].cloud.tree
            found[rows[row], column] = tree.query(samples[rows[row], column], distance_upper_bound=reach)[0]
        firsts = np.maximum.accumulate(is_first * np.arange(MAP.sample), axis=1)
        return np.take_along_axis(found, firsts, axis=1).clip(max=reach).reshape(2, -1, MAP.sample)

    @cached_property
    def touching(self) -> np.ndarray:
        """(2, P): of what the view shows of each, the share that lies on the other. With none in view, of it all."""
        near, in_view = self.distances < _TOUCHING, self.in_view[[self.small, self.large]]
        return ((near & in_view).sum(axis=-1) + near.mean(axis=-1)) / (in_view.sum(axis=-1) + 1)

    @cached_property
    def features(self) -> np.ndarray:
        pieces, small, large = self.pieces, self.small, self.large
        every, local = np.arange(len(pieces.each)), pieces.in_box_of(small, large)
        columns = [
            *self._of_one(0, small, pieces.inside(local, large)),
            *self._of_one(1, large, pieces.inside(pieces.in_box_of(large, small), small)),
        ]
        own = pieces.in_box_of(every, every)
        low = np.minimum(local.min(axis=-1), own.min(axis=-1)[:, large])
        high = np.maximum(local.max(axis=-1), own.max(axis=-1)[:, large])
        union, offset = (high - low).T + MAP.object_voxel, pieces.center[small] - pieces.center[large]
        rise = (pieces.size[small, 2] - pieces.size[large, 2]) / 2
        columns += [
            self.distances.min(axis=(0, 2)) / max(MAP.reach),
            np.log1p(np.hypot(*offset.T[:2]) / pieces.size[large, :2].max(axis=1)),
            *np.tanh([2 * (offset[:, 2] + rise), 2 * (offset[:, 2] - rise)]),  # of their tops, and their bottoms
            np.log(union[:, :2] / (pieces.size[large, :2] + MAP.object_voxel)).sum(axis=1).clip(0, 2),
            *pieces.against_limits(union, small).T,
            *pieces.against_limits(union, large).T,
            np.minimum(self.apart / np.minimum(pieces.views[small], pieces.views[large]), 1.5),
            np.log1p(np.minimum(self.apart, MAP.memory)),
            pieces.family[small] == pieces.family[large],
            *_likeness(pieces, small, large),
        ]
        return np.column_stack(columns)

    def _of_one(self, side: int, own: np.ndarray, inside: np.ndarray) -> list[np.ndarray]:
        pieces = self.pieces
        return [
            *((self.distances[side] < distance).mean(axis=1) for distance in _DISTANCES),
            self.touching[side],
            self.in_view[own].mean(axis=1),
            inside.all(axis=0).mean(axis=1),
            inside[:2].all(axis=0).mean(axis=1),
            np.log(pieces.voxels[own]),
            np.log(pieces.size[own].min(axis=1)),
            np.log(pieces.views[own]),
            np.log(pieces.score[own] + 0.05),
            self.is_new[own],
            *pieces.against_limits(pieces.size[own], own).T[:2],
        ]


def _likeness(pieces: Summaries, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """In their names and their looks."""
    shares, labels, embeddings = np.sqrt(pieces.family_shares()), pieces.labels, pieces.embeddings()
    has_looks = embeddings.any(axis=1)
    both, cosine = has_looks[first] & has_looks[second], (embeddings @ embeddings.T)[first, second]
    distance = np.sqrt(2 * (1 - cosine).clip(min=0))
    tones = np.log(np.array([one.color or (np.nan,) * 3 for one in pieces.each]) + _DARKEST)
    ratios = np.nan_to_num(tones[first] - tones[second])
    names = [(shares @ shares.T)[first, second], labels[first] == labels[second]]
    return [*names, both, both * distance, np.abs(ratios.mean(axis=1)), ratios.std(axis=1)]


Judge = Callable[[Pairs], np.ndarray]  # the (P,) probability of being one object


def fitted(pairs: Pairs) -> np.ndarray:
    return shipped_models().association(pairs.features)


def same_object(
    first: Sequence[Track | Summary],
    second: Sequence[Track | Summary],
    sight: Sight | ScanSight | None = None,
    judge: Judge = fitted,
) -> np.ndarray:
    """(A, B) probabilities, NaN for those out of each other's reach. A Summary stands for an instance of this view."""
    every = list(dict.fromkeys([*first, *second]))
    each, number = (
        [one.summary if isinstance(one, Track) else one for one in every],
        {one: n for n, one in enumerate(every)},
    )
    rows, columns = (np.array([number[one] for one in side], int) for side in (first, second))
    near = within_reach([each[row].cloud for row in rows], [each[column].cloud for column in columns])
    near &= rows[:, None] != columns
    result = np.full(near.shape, np.nan)
    if not near.any():
        return result
    ends = np.sort([rows[near.nonzero()[0]], columns[near.nonzero()[1]]], axis=0)
    codes, back = np.unique(ends[0] * len(every) + ends[1], return_inverse=True)
    ends = np.array(np.divmod(codes, len(every)))
    pieces = Summaries(each)
    small, large = np.where(pieces.voxels[ends[0]] > pieces.voxels[ends[1]], ends[::-1], ends)
    is_new, in_view = np.array([isinstance(one, Summary) for one in every]), np.ones(pieces.samples.shape[:2], bool)
    if sight:
        in_view = sight.of(pieces.samples.reshape(-1, 3)).confirmed.reshape(in_view.shape) | is_new[:, None]
    couples = [(every[one], every[other]) for one, other in zip(small.tolist(), large.tolist(), strict=True)]
    pairs = Pairs(pieces, small, large, is_new, np.array([_seen_apart(*couple) for couple in couples]), in_view)
    probabilities = judge(pairs)
    is_edited = np.array([isinstance(one, Track) and one.is_edited for one in every])
    for index in np.flatnonzero(is_edited[small] | is_edited[large]):
        if (said := _as_edited(couples[index], (pairs.distances[:, index] < _TOUCHING).mean(axis=1))) is not None:
            probabilities[index] = said
    result[near] = probabilities[back]
    return result


def _seen_apart(first: Track | Summary, second: Track | Summary) -> float:
    if isinstance(first, Track) and isinstance(second, Track):
        return max(first.apart_from[second.id], second.apart_from[first.id])
    return isinstance(first, Summary) and isinstance(second, Summary)


def _as_edited(couple: tuple[Track | Summary, Track | Summary], touching: np.ndarray) -> bool | None:
    """What a user's edits settle. What they merged or renamed goes on being detected in pieces, under its old names."""
    edited = [isinstance(one, Track) and one.is_edited for one in couple]
    if all(edited):
        return False
    side = edited.index(False)
    piece, whole = (one.summary if isinstance(one, Track) else one for one in (couple[side], couple[1 - side]))
    known = sum(share for family, share in piece.families.items() if family in whole.families) > 0.5
    return True if known and touching[side] > MAP.piece_of_edited else None

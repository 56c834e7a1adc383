"""The probability that a track is a real object of its label's family, and the only track of that object."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.classes import priors
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.models import shipped_models
from refer_nodes.mapping.summary import Summaries
from refer_nodes.mapping.track import Track

_TRAITS = ("standing", "raised", "flat")


def label_of(track: Track, floor: float | None) -> str:
    """Only the whole object shows whether it is too small, or too high up, for its likeliest label."""
    return next((name for name in track.ranked_labels if priors.could_be_whole(name, track.box, floor)), track.label)


def _own(track: Track, evidence: Evidence) -> list[float]:
    floor, summary = evidence.floor_under(track), track.summary
    height = [0.0] * 3 if floor is None else [1.0, *np.tanh([track.box.bottom - floor, (track.box.top - floor) / 2])]
    shares = sorted(summary.families.values())
    silent = max(0.0, min(track.times_measured, MAP.memory) - track.hits - track.misses)
    return [
        np.log(track.hits),
        np.log1p(track.misses),
        track.hits / (track.hits + track.misses),
        track.recent_misses,
        np.log1p(silent),
        np.minimum(track.vacancies, MAP.most_vacancies),
        np.log(track.most_cells + 1),
        shares[-1],
        np.log(1.01 - min(1.0, shares[-1] * summary.strength / summary.views)),
        summary.embedding is not None,
        priors.could_be_whole(label_of(track, floor), track.box, floor),
        *height,
    ]


def _among_others(pieces: Summaries) -> np.ndarray:
    """(N, F): how far each is a part of another, or a second reading of it. A phone on a poster lies in the poster."""
    near = KDTree(pieces.center).query_ball_point(pieces.center, np.linalg.norm(pieces.size, axis=1) / 2 + MAP.touch)
    outer, inner = np.repeat(np.arange(len(near)), list(map(len, near))), np.concatenate(list(near))
    codes = np.unique([inner * len(near) + outer, outer * len(near) + inner])
    own, other = np.divmod(codes[codes // len(near) != codes % len(near)], len(near))
    within = pieces.share_inside(own, other)
    around = within[np.lexsort((own, other))]  # each pair is there both ways round
    weaker, smaller = (values[other] / (values[own] + values[other]) for values in (pieces.strength, pieces.voxels))
    akin, sure = pieces.family[own] == pieces.family[other], pieces.score[other]
    overlaps = [
        *(akin * share * lesser for share in (within, around) for lesser in (weaker, smaller)),
        ~akin * np.minimum(within, around) * weaker,
        ~akin * within * sure,
        ~akin * around * sure,
        ~akin * within * sure * pieces.has("depicts")[other] * (pieces.size[own, :2].min(axis=1) < 2 * MAP.box_margin),
    ]
    most, (linked, starts) = np.zeros((len(near), len(overlaps))), np.unique(own, return_index=True)
    most[linked] = np.maximum.reduceat(np.column_stack(overlaps), starts)
    return most


def features(tracks: Sequence[Track], evidence: Evidence) -> np.ndarray:
    """(N, F) of tracks that have voxels. They are judged beside each other."""
    pieces, every = Summaries([track.summary for track in tracks]), np.arange(len(tracks))
    columns = [
        np.array([_own(track, evidence) for track in tracks]),
        np.log(pieces.score + 0.02),
        np.log(pieces.strength + 0.02),
        np.log(pieces.voxels),
        np.log(pieces.size[:, :2].min(axis=1)),
        np.log(pieces.size[:, 2]),
        pieces.against_limits(pieces.size, every),
        *map(pieces.has, _TRAITS),
        _among_others(pieces),
    ]
    return np.column_stack(columns)


def beliefs(tracks: Sequence[Track], evidence: Evidence) -> dict[Track, float]:
    """A list or a scan gives its objects' probabilities itself. Views that miss one lower it in proportion."""
    belief = {track: track.given.score if track.given else track.mean_score for track in tracks}
    solid = [track for track in tracks if len(track.voxels)]
    if any(track.most_cells for track in solid):
        fitted = shipped_models().existence(features(solid, evidence)).tolist()
        belief |= {track: one for track, one in zip(solid, fitted, strict=True) if track.most_cells and not track.given}
    return belief | {track: 1.0 for track in tracks if track.is_edited and not track.given}

"""Deciding when two sets of points are one object."""

import math

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.track import TOUCH, Track, share_touching, touching
from refer_nodes.mapping.visibility import Visibility
from refer_nodes.perception.instances import Instance

_REACH = (2 * TOUCH, 2 * TOUCH, 0.3)  # a stem or legs may be unseen between two parts of one thing


def within_reach(track: Track, cloud: Cloud) -> bool:
    sides = zip(*track.solid.bounds, *cloud.bounds, _REACH, strict=True)
    return all(
        low < other_high + reach and high > other_low - reach for low, high, other_low, other_high, reach in sides
    )


def _fits_together(label: str, first: np.ndarray, second: np.ndarray) -> bool:
    return not priors.too_large(label, fit_box(np.vstack([first, second]), trim=0.01))


def affinity(instance: Instance, track: Track, visibility: Visibility) -> float:
    """Above 0 if the instance is a view of the track; more is surer."""
    points = instance.cloud.points
    if not within_reach(track, instance.cloud):
        return 0.0
    of_instance = share_touching(points, track.solid)
    if not of_instance:
        return 0.0
    in_view = track.voxels.points[visibility.confirmed & (track.voxels.hits > track.voxels.misses)]
    of_track = share_touching(in_view, instance.cloud) if len(in_view) > 5 else 0.0
    if priors.akin(instance.detection.label, track.label):
        overlap = max(of_instance, of_track)
        if overlap > 0.6 or (overlap > 0.25 and _fits_together(track.label, points, track.solid.points)):
            return 0.2 + of_instance + of_track
        return 0.0
    # Under another label, both must be the same surface: a cup lies wholly near its table, but not the reverse.
    return of_instance + of_track if min(of_instance, of_track) > 0.5 else 0.0


def is_part(instance: Instance, whole: Instance) -> bool:
    """Whether two instances of one frame are pieces of one thing, such as a chair's seat and its legs."""
    first, second = instance.cloud.points, whole.cloud.points
    if not priors.akin(instance.detection.label, whole.detection.label):
        return False
    smaller, larger = sorted((first, second), key=len)
    footprint = fit_box(larger, trim=0.02)
    within = (np.abs(footprint.to_local(smaller))[:, :2] < np.array(footprint.size[:2]) / 2 + 0.08).all(axis=1).mean()
    scrap = len(smaller) < 0.25 * len(larger) and touching(smaller, Cloud(larger)).any()
    return bool(within > 0.6 or scrap) and _fits_together(whole.detection.label, first, second)


def is_piece_of_edited(label: str, points: np.ndarray, track: Track) -> bool:
    """What a user has merged or renamed goes on being detected in pieces, and under its old names."""
    if not track.is_edited or not any(priors.akin(label, known) for known in track.votes):
        return False
    return share_touching(points, track.solid) > 0.6


def same_object(first: Track, second: Track) -> bool:
    if not within_reach(first, second.solid) or (first.is_edited and second.is_edited):
        return False
    for piece, edited in ((first, second), (second, first)):
        if edited.is_edited:
            return is_piece_of_edited(piece.label, piece.solid.points, edited)
    shares = [share_touching(one.solid.points, other.solid) for one, other in ((first, second), (second, first))]
    if not priors.akin(first.label, second.label):
        smaller, larger = sorted((first, second), key=lambda track: len(track.solid))
        return min(shares) > 0.55 or (priors.prior(smaller.label).part_of == larger.label and max(shares) > 0.5)
    smaller, larger = sorted((first, second), key=lambda track: track.box.volume)
    scrap = priors.has(larger.label, "standing") and smaller.box.volume < 0.3 * larger.box.volume
    if scrap and larger.box.contains(smaller.solid.points, 0.05).mean() > 0.85:
        return True
    apart = math.dist(first.box.center[:2], second.box.center[:2])
    # Two such things cannot stand on one spot, however often a detector parts them.
    stacked = apart < 0.45 * max(larger.box.size[:2]) and priors.has(larger.label, "unstacked")
    if (
        stacked
        and larger.box.contains(smaller.solid.points * [1, 1, 0] + [0, 0, larger.box.center[2]], 0.08).mean() > 0.55
    ):
        return any(_fits_together(one.label, first.solid.points, second.solid.points) for one in (first, second))
    if first.apart_from[second.id] >= (0.7 if max(shares) > 0.75 else 0.4) * min(first.hits, second.hits):
        return False
    if max(shares) > 0.75:
        return True
    # One within the other's footprint: the seat and the legs of a chair, or the crown and the pot of a plant.
    boxed = max(
        (np.abs(other.box.to_local(one.solid.points)) < np.array(other.box.size) / 2 + [0.05, 0.05, np.inf])
        .all(axis=1)
        .mean()
        for one, other in ((first, second), (second, first))
    )
    # Views from different sides may share no surface, yet two things cannot stand on one spot.
    concentric = apart < 0.6 * min(max(track.box.size[:2]) for track in (first, second))
    return (max(shares) > 0.25 or boxed > 0.6 or concentric) and _fits_together(
        first.label, first.solid.points, second.solid.points
    )

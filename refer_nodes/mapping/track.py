"""One object's evidence, gathered over views."""

from collections import Counter, defaultdict, deque
from dataclasses import replace
from functools import cached_property

import numpy as np

from refer_nodes.geometry.boxes import Box, Vector3, fit_box, vector3
from refer_nodes.geometry.cloud import UNKNOWN_COLOR, Cloud
from refer_nodes.geometry.room import unit
from refer_nodes.mapping.completion import deepened, flattened
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.visibility import Visibility
from refer_nodes.perception import priors
from refer_nodes.perception.instances import Instance
from refer_nodes.scene import ObjectId, SceneObject

VOXEL = 0.03
TOUCH = 0.07  # metres within which two views' points are the same surface
_MEMORY = 12.0  # views
_MISS_WEIGHT = 0.6  # detectors overlook real objects often
_SILENCE_WEIGHT = 0.12  # of a view that had it too small, or too hidden, to count as a miss
_LOADED_VIEWS = 5.0
_LEAK_SLACK = 0.15  # of the size of the part that views agree on
_SAMPLE = 300  # points
_FAINT = 0.02  # share of the votes


def touching(points: np.ndarray, cloud: Cloud) -> np.ndarray:
    return np.isfinite(cloud.tree.query(points, distance_upper_bound=TOUCH)[0])


def share_touching(points: np.ndarray, cloud: Cloud) -> float:
    return float(touching(points[:: 1 + len(points) // _SAMPLE], cloud).mean())


class Track:
    def __init__(self, identity: ObjectId) -> None:
        self.id = identity
        self.voxels = VoxelCloud(VOXEL)
        self.votes: dict[str, float] = {}  # summed scores
        self.hits = self.misses = 0.0
        self.apart_from: Counter[ObjectId] = Counter()  # views in which each other track was detected beside this one
        self.as_loaded = False  # no view has spoken of it since
        self.looks = 0.0  # views that measured its place at all
        self._colors: deque[tuple[Vector3, int]] = deque(maxlen=2 * int(_MEMORY))
        self.seen_in_color = False
        self.last_view = 0
        self.most_cells = 0  # of any one view
        self._toward_viewers = np.zeros(3)
        self._summary: SceneObject | None = None

    @staticmethod
    def resumed(saved: SceneObject) -> "Track":
        """It stays exactly as saved until a view has something to say of it."""
        track = Track(saved.id)
        track.hits = _LOADED_VIEWS
        track.votes = {
            label: share * saved.score * track.hits
            for label, share in (saved.label_evidence or {saved.label: 1.0}).items()
        }
        if saved.cloud is not None:
            track.voxels.add(saved.cloud, hits=2.0)
        track._summary, track.as_loaded, track.seen_in_color = saved, True, saved.color is not None
        return track

    @cached_property
    def label(self) -> str:
        return self._ranked_labels()[0]

    def _ranked_labels(self) -> list[str]:
        """Those of the family with most votes, best first."""
        families: dict[str, float] = defaultdict(float)
        for label, vote in self.votes.items():
            families[priors.prior(label).family] += vote
        family = max(families, key=families.__getitem__)
        members = (label for label in self.votes if priors.prior(label).family == family)
        ranked = sorted(members, key=lambda label: -self.votes[label])
        return [label for label in ranked if self.votes[label] > 0.05 * self.votes[ranked[0]]]

    @property
    def belief(self) -> float:
        """The detector's mean score, cut by the views that looked at the place and found nothing."""
        silent = max(0.0, min(self.looks, _MEMORY) - self.hits - self.misses)
        return sum(self.votes.values()) / (self.hits + _MISS_WEIGHT * self.misses + _SILENCE_WEIGHT * silent)

    @cached_property
    def solid(self) -> Cloud:
        """The voxels that most views counted as part of the object."""
        margin = self.voxels.hits - self.voxels.misses
        if (margin > 0).sum() <= 5:
            return self.voxels.cloud()
        # Once views abound, what one alone put far from the rest is a leak.
        core = margin >= min(np.quantile(margin[margin > 0], 0.6), 0.2 * self.hits + 0.5)
        low, high = np.quantile(self.voxels.points[core], [0.01, 0.99], axis=0)
        slack = 0.05 + _LEAK_SLACK * (high - low).max()
        near = ((self.voxels.points > low - slack) & (self.voxels.points < high + slack)).all(axis=1)
        return self.voxels.cloud((margin > 0) & near)

    @cached_property
    def box(self) -> Box:
        points = self.solid.points.astype(float)
        return flattened(self.label, fit_box(points, trim=0.01), points)

    def _changed(self) -> None:
        for cached in ("solid", "box", "label"):
            self.__dict__.pop(cached, None)
        self._summary = None

    def _count(self, hits: float, misses: float) -> None:
        self.hits, self.misses, self.as_loaded = self.hits + hits, self.misses + misses, False
        fading = min(1.0, _MEMORY / (self.hits + self.misses))
        self.hits, self.misses = self.hits * fading, self.misses * fading
        self.votes = {label: vote * fading for label, vote in self.votes.items()}

    def see(self, instances: list[Instance], visibility: Visibility | None, viewer: np.ndarray | None) -> None:
        """`instances` are one frame's readings of this object; `visibility` is of its voxels in that frame."""
        cloud = Cloud.joined([instance.cloud for instance in instances]) if instances[1:] else instances[0].cloud
        best = max(instances, key=lambda instance: instance.detection.score)
        if visibility is not None:
            # In plain view yet left out this time: likely something beside the object that once leaked in.
            left_out = visibility.confirmed.copy()
            left_out[left_out] = ~touching(self.voxels.points[left_out], cloud)
            self.voxels.misses += best.detection.score * left_out + visibility.vacant
            self.voxels.keep(self.voxels.misses < self.voxels.hits + 4)
        self.voxels.add(cloud, best.detection.score)
        self.most_cells = max(self.most_cells, int(best.cells.sum()))
        if viewer is not None:
            self._toward_viewers += unit(viewer - cloud.points.mean(axis=0))
        if best.color:
            self._colors.append((best.color, 1 + round(best.cells.sum() ** 0.5 / 8)))
        for label, vote in best.evidence.items():
            self.votes[label] = self.votes.get(label, 0.0) + float(vote)
        self._count(1.0, 0.0)
        self._changed()

    def miss(self, weight: float) -> None:
        self._count(0.0, weight)

    def move(self, transform: np.ndarray) -> None:
        if len(self.voxels):  # an object from a list has no points, and stays as listed
            self.voxels.move(transform)
            self._changed()

    def absorb(self, other: "Track") -> None:
        self.voxels.add(other.voxels.cloud(), other.voxels.hits, other.voxels.misses)
        self.votes = {
            label: self.votes.get(label, 0.0) + other.votes.get(label, 0.0) for label in self.votes | other.votes
        }
        self.apart_from += other.apart_from
        self._colors += other._colors
        self.seen_in_color |= other.seen_in_color
        self.last_view = max(self.last_view, other.last_view)
        self.most_cells = max(self.most_cells, other.most_cells)
        self._toward_viewers += other._toward_viewers
        self.misses = min(self.misses, other.misses)
        self._count(other.hits, 0.0)
        self._changed()

    def _color(self) -> Vector3 | None:
        """The median over views, of which the closer count for more."""
        if self._colors:
            seen, weights = zip(*self._colors, strict=True)
            return vector3(np.median(np.repeat(seen, weights, axis=0), axis=0))
        colors = self.solid.colors_or_gray
        return None if (colors == UNKNOWN_COLOR).all() else vector3(np.median(colors, axis=0))

    def summary(self, floor: float | None) -> SceneObject:
        if self._summary is None:
            total = sum(self.votes.values())
            evidence = {label: vote / total for label, vote in self.votes.items() if vote > _FAINT * total}
            color = self._color()
            self._summary = SceneObject(self.id, self.label, self.box, self.belief, color, self.solid, evidence)
        if self.as_loaded:
            return self._summary
        # Only the whole object shows whether it is too small, or too high up, for its likeliest label.
        label = next(
            (name for name in self._ranked_labels() if priors.could_be_whole(name, self.box, floor)), self.label
        )
        shares = self._summary.label_evidence
        possible = {name: shares[name] for name in shares if priors.could_be_whole(name, self.box, floor)}
        return replace(
            self._summary,
            label=label,
            score=self.belief,
            label_evidence=possible,
            box=priors.completed(label, deepened(label, self._summary.box, self._toward_viewers), floor),
        )

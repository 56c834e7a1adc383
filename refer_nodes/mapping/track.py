"""One object's evidence, gathered over views."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.boxes import Box, fit_box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.visibility import Visibility
from refer_nodes.perception import priors
from refer_nodes.perception.instances import Instance
from refer_nodes.scene import ObjectId, SceneObject

VOXEL = 0.03
TOUCH = 0.07  # metres within which two views' points are the same surface
_MEMORY = 12.0  # views
_MISS_WEIGHT = 0.6  # detectors overlook real objects often
_LOADED_VIEWS = 5.0


def share_touching(points: np.ndarray, tree: KDTree) -> np.ndarray:
    return np.isfinite(tree.query(points, distance_upper_bound=TOUCH)[0])


class Track:
    def __init__(self, identity: ObjectId) -> None:
        self.id = identity
        self.voxels = VoxelCloud(VOXEL)
        self.votes: dict[str, float] = {}  # summed scores
        self.hits = self.misses = 0.0
        self.apart_from: Counter[ObjectId] = Counter()  # views in which each other track was detected beside this one
        self.as_loaded = False  # no view has spoken of it since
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
        track._summary, track.as_loaded = saved, True
        return track

    @property
    def label(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def belief(self) -> float:
        """The detector's mean score, cut by the views that looked at the place and found nothing."""
        return sum(self.votes.values()) / (self.hits + _MISS_WEIGHT * self.misses)

    @cached_property
    def solid(self) -> Cloud:
        """The voxels that most views counted as part of the object."""
        agreed = self.voxels.hits > self.voxels.misses
        return self.voxels.cloud(agreed if agreed.sum() > 5 else slice(None))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.solid.points)

    @cached_property
    def box(self) -> Box:
        return fit_box(self.solid.points.astype(float), trim=0.01)

    def _changed(self) -> None:
        for cached in ("solid", "tree", "box"):
            self.__dict__.pop(cached, None)
        self._summary = None

    def _count(self, hits: float, misses: float) -> None:
        self.hits, self.misses, self.as_loaded = self.hits + hits, self.misses + misses, False
        fading = min(1.0, _MEMORY / (self.hits + self.misses))
        self.hits, self.misses = self.hits * fading, self.misses * fading
        self.votes = {label: vote * fading for label, vote in self.votes.items()}

    def see(self, instances: list[Instance], visibility: Visibility | None) -> None:
        """`instances` are one frame's readings of this object; `visibility` is of its voxels in that frame."""
        cloud = Cloud.joined([instance.cloud for instance in instances])
        best = max(instances, key=lambda instance: instance.detection.score).detection
        if visibility is not None:
            # In plain view yet left out this time: likely something beside the object that once leaked in.
            left_out = visibility.confirmed.copy()
            left_out[left_out] = ~share_touching(self.voxels.points[left_out], KDTree(cloud.points))
            self.voxels.misses += 0.6 * left_out + visibility.vacant
            self.voxels.keep(self.voxels.misses < self.voxels.hits + 4)
        self.voxels.add(cloud)
        self.votes[best.label] = self.votes.get(best.label, 0.0) + best.score
        self._count(1.0, 0.0)
        self._changed()

    def miss(self, weight: float) -> None:
        self._count(0.0, weight)
        if self._summary is not None:
            self._summary = replace(self._summary, score=self.belief)

    def absorb(self, other: "Track") -> None:
        self.voxels.add(other.voxels.cloud(), other.voxels.hits, other.voxels.misses)
        self.votes = {
            label: self.votes.get(label, 0.0) + other.votes.get(label, 0.0) for label in self.votes | other.votes
        }
        self.apart_from += other.apart_from
        self.misses = min(self.misses, other.misses)
        self._count(other.hits, 0.0)
        self._changed()

    def summary(self, floor: float | None) -> SceneObject:
        if self._summary is None:
            total = sum(self.votes.values())
            evidence = {label: vote / total for label, vote in self.votes.items()}
            color = vector3(np.median(self.solid.colors_or_gray, axis=0))
            self._summary = SceneObject(self.id, self.label, self.box, self.belief, color, self.solid, evidence)
        if self.as_loaded:
            return self._summary
        return replace(self._summary, box=priors.completed(self.label, self._summary.box, floor))

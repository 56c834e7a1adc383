"""An instance or a track, in the one form in which they are compared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, Vector3, fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.mapping.config import MAP
from refer_nodes.perception.instances import Instance


def by_family(votes: Mapping[str, float]) -> dict[str, float]:
    families: dict[str, float] = defaultdict(float)
    for label, vote in votes.items():
        families[priors.family_of(label)] += vote
    return families


@dataclass(frozen=True, eq=False)
class Summary:
    cloud: Cloud
    box: Box
    label: str
    votes: Mapping[str, float]  # summed scores
    views: float
    color: Vector3 | None
    embedding: np.ndarray | None

    @staticmethod
    def of(instance: Instance) -> "Summary":
        box, label = fit_box(instance.cloud.points, MAP.box_trim), instance.detection.label
        return Summary(instance.cloud, box, label, instance.evidence, 1.0, instance.color, instance.embedding)

    @cached_property
    def _distinct(self) -> np.ndarray:
        """One point of each voxel, so that what was near the camera counts no more than what was far."""
        return self.cloud.points[np.unique(voxel_keys(self.cloud.points, MAP.object_voxel), return_index=True)[1]]

    @property
    def voxels(self) -> int:
        return len(self._distinct)

    @cached_property
    def sample(self) -> np.ndarray:
        """(K, 3) points, spread over it all."""
        return self._distinct[np.linspace(0, self.voxels - 1, MAP.sample).round().astype(int)].astype(float)

    @cached_property
    def strength(self) -> float:
        return max(sum(self.votes.values()), 1e-6)

    @cached_property
    def families(self) -> dict[str, float]:
        """Each one's share of the votes."""
        return {family: vote / self.strength for family, vote in by_family(self.votes).items()}


class Summaries:
    """N of them, as arrays. Methods take (P,) indices of pairs."""

    def __init__(self, each: Sequence[Summary]) -> None:
        self.each = each
        self.samples = np.reshape([one.sample for one in each], (-1, MAP.sample, 3))
        self.center, self.size = (
            np.reshape([getattr(one.box, part) for one in each], (-1, 3)) for part in ("center", "size")
        )
        self._axes = np.ascontiguousarray(np.moveaxis(self.samples, -1, 0))
        self._bounds, yaws = (self._axes.min(axis=-1).T, self._axes.max(axis=-1).T), [one.box.yaw for one in each]
        self._cos, self._sin = np.cos(yaws), np.sin(yaws)
        self.voxels, self.views, self.strength = (
            np.array([getattr(one, part) for one in each], float) for part in ("voxels", "views", "strength")
        )
        self.score = self.strength / self.views
        self.labels = np.array([one.label for one in each])
        self.family = np.array([priors.family_of(one.label) for one in each])
        self.priors = [priors.prior(one.label) for one in each]
        # The least of each class's longest side, and the most of its length and its height.
        self.limits = np.reshape([known.size for known in self.priors], (-1, 3)).clip(0.03, 10.0)

    def family_shares(self) -> np.ndarray:
        """(N, families that any has votes for)."""
        columns = {
            name: column for column, name in enumerate(sorted({name for one in self.each for name in one.families}))
        }
        shares = np.zeros((len(self.each), len(columns)))
        for row, one in zip(shares, self.each, strict=True):
            row[[columns[name] for name in one.families]] = list(one.families.values())
        return shares

    def embeddings(self) -> np.ndarray:
        """(N, D), zero for those with none. A resumed map may hold another namer's, of another length than the last."""
        known = [one.embedding for one in self.each if one.embedding is not None]
        none = np.zeros_like(known[-1] if known else np.zeros(1))
        return np.array([one.embedding if np.shape(one.embedding) == none.shape else none for one in self.each])

    def has(self, trait: str) -> np.ndarray:
        return np.array([trait in known.traits for known in self.priors], float)

    def in_box_of(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """(3, P, K): the samples of `own`, in the frame of the box of `other`. Axes lead, as that is far quicker."""
        local = self._axes[:, own] - self.center.T[:, other, None]
        (x, y, _), cos, sin = local, self._cos[other, None], self._sin[other, None]
        local[0], local[1] = x * cos + y * sin, y * cos - x * sin
        return local

    def inside(self, local: np.ndarray, other: np.ndarray) -> np.ndarray:
        """(3, P, K) mask, by axis, of what `in_box_of` gave."""
        return np.abs(local) < self.size.T[:, other, None] / 2 + MAP.box_margin

    def share_inside(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """(P,): of the samples of `own`, in the box of `other`."""
        reach = self.size[other] / 2 + MAP.box_margin
        (x, y, z), cos, sin = reach.T, np.abs(self._cos[other]), np.abs(self._sin[other])
        hull = np.column_stack([x * cos + y * sin, x * sin + y * cos, z])
        low, high = (bound[own] - self.center[other] for bound in self._bounds)
        meet, shares = ((low < hull) & (high > -hull)).all(axis=1), np.zeros(len(own))
        shares[meet] = self.inside(self.in_box_of(own[meet], other[meet]), other[meet]).all(axis=0).mean(axis=1)
        return shares

    def against_limits(self, size: np.ndarray, of: np.ndarray) -> np.ndarray:
        """(P, 3) log ratios of (P, 3) sizes to the limits of the classes of `of`."""
        measured = np.column_stack([size.max(axis=1), size[:, :2].max(axis=1), size[:, 2]])
        return np.log(measured / self.limits[of]).clip(-2, 2)

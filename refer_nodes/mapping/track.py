"""One object's evidence, gathered over views."""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy import sparse

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box, Vector3, fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.quantiles import quantiles
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.transforms import apply
from refer_nodes.mapping.appearance import Appearance
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.summary import Summary, by_family
from refer_nodes.mapping.visibility import Visibility
from refer_nodes.perception.instances import Instance
from refer_nodes.scene import ObjectId, SceneObject


def _flattened(label: str, box: Box, points: np.ndarray) -> Box:
    """A picture's mask takes in a little of what is before it. The picture is the plane that most points lie in."""
    if not priors.has(label, "flat") or len(points) < 20:
        return box
    local = box.to_local(points)
    low, middle, high = quantiles(local[:, :2], [0.25, 0.5, 0.75])
    thin = int(np.argmin(high - low))
    return fit_box(points[np.abs(local[:, thin] - middle[thin]) <= 0.015 + 1.5 * (high - low)[thin]], MAP.box_trim)


def _joined(points: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """(N,) mask of the points that a chain of touching ones links to one of the `seeds` mask."""
    ends = Cloud(points).tree.query_pairs(MAP.touch, output_type="ndarray").T
    links = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(points),) * 2)
    pieces = sparse.csgraph.connected_components(links, directed=False)[1]
    return np.isin(pieces, pieces[seeds])


class Track:
    def __init__(self, identity: ObjectId) -> None:
        self.id = identity
        self.voxels = VoxelCloud(MAP.object_voxel)
        self.votes: dict[str, float] = {}  # summed scores
        self.hits = self.misses = 0.0
        self.apart_from: Counter[ObjectId] = Counter()  # views in which each other track was detected beside this one
        self.times_measured = 0.0  # views that measured its place at all
        # Since it was last detected: the views that saw through its place, and those that found nothing there.
        self.vacancies = self.recent_misses = 0.0
        self.appearance = Appearance()
        self.last_keyframe, self.last_seen = 0, 0.0
        self.most_cells = 0  # of any one view
        self.viewpoint: np.ndarray | None = None  # where that view was from
        self.toward_viewers = np.zeros(3)
        self.given: SceneObject | None = None  # from a list or an old map; it stays so until a view speaks of it
        # A user has vouched for an edited track, so only its empty place counts against it. A removed one stays,
        # unseen, to take the views that would bring it back.
        self.name, self.is_edited, self.is_removed = "", False, False
        self.place_name = ""  # what a user calls the place that it is in

    @staticmethod
    def of_object(item: SceneObject) -> "Track":
        track = Track(item.id)
        track.hits, track.given, track.last_seen = MAP.given_views, item, item.last_seen or 0.0
        shares = item.label_evidence or {item.label: 1.0}
        track.votes = {label: share * item.score * track.hits for label, share in shares.items()}
        if item.cloud is not None:
            track.voxels.add(item.cloud, hits=2.0)
        track.appearance.in_color = item.color is not None
        return track

    def become_listed(self, item: SceneObject) -> None:
        self.voxels, self.given = VoxelCloud(MAP.object_voxel), item
        self._changed()

    @property
    def center(self) -> Vector3:
        return (self.given.box if self.given else self.box).center

    @property
    def label(self) -> str:
        return self.ranked_labels[0]

    @cached_property
    def ranked_labels(self) -> list[str]:
        """Those of the family with most votes, best first."""
        families = by_family(self.votes)
        family = max(families, key=families.__getitem__)
        members = (label for label in self.votes if priors.family_of(label) == family)
        ranked = sorted(members, key=lambda label: -self.votes[label])
        return [label for label in ranked if self.votes[label] > MAP.faint_label * self.votes[ranked[0]]]

    @property
    def is_scanned(self) -> bool:
        """Whether no camera has seen it."""
        return not (self.most_cells or self.appearance.in_color)

    @property
    def mean_score(self) -> float:
        """Over the views that could have shown it."""
        return sum(self.votes.values()) / (self.hits + self.misses) * (1 - self.vacancies / MAP.most_vacancies)

    @property
    def is_forgotten(self) -> bool:
        return self.recent_misses >= MAP.most_misses or self.vacancies >= min(MAP.most_vacancies, self.hits + 1)

    @cached_property
    def summary(self) -> Summary:
        looks = self.appearance.color, self.appearance.embedding
        return Summary(self.solid, self.box, self.label, self.votes, self.hits, *looks)

    @cached_property
    def solid(self) -> Cloud:
        """The voxels that most views counted as part of the object."""
        margin = self.voxels.hits - self.voxels.misses
        if (margin > 0).sum() <= 5:
            return self.voxels.cloud()
        # Once views abound, what one alone put far from the rest is a leak.
        core = margin >= min(quantiles(margin[margin > 0], MAP.core[:1])[0], MAP.core[1] * self.hits + 0.5)
        low, high = quantiles(self.voxels.points[core], [MAP.box_trim, 1 - MAP.box_trim])
        slack = MAP.box_margin + MAP.leak_slack * (high - low).max()
        near = ((self.voxels.points > low - slack) & (self.voxels.points < high + slack)).all(axis=1)
        # But the end of a couch that only one sure view has reached is joined to the rest, and no view has denied it.
        undenied = (self.voxels.misses == 0) & (margin > MAP.sure_voxel)
        if (undenied & ~near).any():
            among = np.flatnonzero(undenied | core)
            near[among[_joined(self.voxels.points[among], core[among])]] = True
        return self.voxels.cloud((margin > 0) & near)

    @cached_property
    def box(self) -> Box:
        points = self.solid.points.astype(float)
        return _flattened(self.label, fit_box(points, MAP.box_trim), points)

    def _changed(self) -> None:
        for cached in ("solid", "box", "ranked_labels", "summary"):
            self.__dict__.pop(cached, None)

    def _count(self, hits: float, misses: float) -> None:
        self.hits, self.misses, self.given = self.hits + hits, self.misses + misses, None
        fading = min(1.0, MAP.memory / (self.hits + self.misses))
        self.hits, self.misses = self.hits * fading, self.misses * fading
        self.votes = {label: vote * fading for label, vote in self.votes.items()}

    def see(self, instances: list[Instance], visibility: Visibility | None, viewer: np.ndarray | None) -> None:
        """`instances` are one frame's readings of this object; `visibility` is of its voxels in that frame."""
        cloud = Cloud.joined([instance.cloud for instance in instances]) if instances[1:] else instances[0].cloud
        best = max(instances, key=lambda instance: instance.detection.score)
        if visibility is not None:
            # In plain view yet left out this time: likely something beside the object that once leaked in.
            left_out = visibility.confirmed & (not self.is_edited)
            left_out[left_out] = np.isinf(
                cloud.tree.query(self.voxels.points[left_out], distance_upper_bound=MAP.touch)[0]
            )
            self.voxels.misses += best.detection.score * left_out + visibility.vacant
            self.voxels.keep(self.voxels.misses < self.voxels.hits + MAP.voxel_misses)
        self.voxels.add(cloud, best.detection.score)
        self._offer_view(int(best.cells.sum()), viewer)
        self.vacancies = self.recent_misses = 0.0
        if viewer is not None:
            self.toward_viewers += unit(viewer - cloud.points.mean(axis=0))
        elif self.is_scanned:
            # A scan holds all that the earlier ones did, so its reading replaces theirs.
            self.votes, self.hits, self.misses = {}, 0.0, 0.0
        self.appearance.see(best)
        for label, vote in best.evidence.items():
            self.votes[label] = self.votes.get(label, 0.0) + float(vote)
        self._count(1.0, 0.0)
        self._changed()

    def _offer_view(self, cells: int, viewpoint: np.ndarray | None) -> None:
        if cells > self.most_cells and viewpoint is not None:
            self.most_cells, self.viewpoint = cells, viewpoint

    def see_through(self) -> None:
        self.vacancies, self.given = self.vacancies + 1, None

    def miss(self, weight: float) -> None:
        if weight:
            self.recent_misses += weight
            self._count(0.0, weight)
            self.__dict__.pop("summary", None)

    def move(self, transform: np.ndarray) -> None:
        if len(self.voxels):  # an object from a list has no points, and stays as listed
            self.voxels.move(transform)
            self.viewpoint = None if self.viewpoint is None else apply(transform, self.viewpoint)
            self._changed()

    def absorb(self, other: "Track") -> None:
        self.voxels.absorb(other.voxels)
        self.votes = {
            label: self.votes.get(label, 0.0) + other.votes.get(label, 0.0) for label in self.votes | other.votes
        }
        self.apart_from += other.apart_from
        del self.apart_from[self.id], self.apart_from[other.id]
        self.place_name = self.place_name or other.place_name
        self.appearance.absorb(other.appearance)
        self.last_keyframe = max(self.last_keyframe, other.last_keyframe)
        self.last_seen = max(self.last_seen, other.last_seen)
        self._offer_view(other.most_cells, other.viewpoint)
        self.vacancies = min(self.vacancies, other.vacancies)
        self.recent_misses = min(self.recent_misses, other.recent_misses)
        self.toward_viewers += other.toward_viewers
        self.misses = min(self.misses, other.misses)
        self._count(other.hits, 0.0)
        self._changed()

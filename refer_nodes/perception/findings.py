"""All that speaks for each possible object in a cloud: its shape, and what rendered views make of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_softmax

from refer_nodes.classes.priors import as_known_classes
from refer_nodes.frame import Box2D, Frame
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.perception.instances import Instance, View
from refer_nodes.perception.pointgroup.voting import Candidate
from refer_nodes.perception.segmentation.segmenter import Segmentation
from refer_nodes.perception.surface import Surface

Name = Callable[[list[np.ndarray]], tuple[np.ndarray, np.ndarray]]  # the namer's logits and embeddings for masks
_ON_SURFACE = 0.07  # metres from an object's points
_LEAST_CELLS, _PLAIN_CELLS = 25, 600  # of a view: too few to judge by, and enough
_SAME = 0.35  # overlap of two masks
_PROMISING = 0.15  # wholeness times support
_VOXEL = 0.03


@dataclass(eq=False)
class Finding:
    cloud: Cloud
    shape: Candidate | None = None  # None for what only views have found
    classes: np.ndarray | None = None  # the shape's probabilities, for `priors.classes()`
    detections: list[tuple[Instance, float]] = field(default_factory=list)  # each with its overlap
    views: float = 0.0  # that showed it, each by how plainly
    segmented: np.ndarray | float = 0.0  # the sum over those of the segmenter's probabilities, over its own mask
    names: np.ndarray | float = 0.0  # of the namer's log probabilities
    embedding: np.ndarray | None = None  # and of its embeddings
    picture: tuple[float, Frame, Box2D] | None = None  # the view that shows most of it, and where

    @property
    def is_promising(self) -> bool:
        return self.shape is None or self.shape.wholeness * self.shape.support > _PROMISING

    def cells(self, surface: Surface) -> np.ndarray:
        """Its mask in a view."""
        low, high = self.cloud.bounds
        mask = surface.valid.copy()
        for axis, start, end in zip(np.moveaxis(surface.points, 2, 0), low, high, strict=True):
            mask &= (axis > start - _ON_SURFACE) & (axis < end + _ON_SURFACE)
        mask[mask] = self.cloud.tree.query(surface.points[mask], distance_upper_bound=_ON_SURFACE)[0] < np.inf
        return mask

    def is_before(self, surface: Surface) -> bool:
        reach = np.linalg.norm(np.subtract(*self.cloud.bounds)) / 2
        x, y, z = apply(np.linalg.inv(surface.map_from_camera), np.mean(self.cloud.bounds, axis=0))
        return bool(max(abs(x), abs(y)) - 2 * reach < z < surface.depth.max() + reach)


class Findings:
    def __init__(self, candidates: Sequence[Candidate], classes: tuple[str, ...]) -> None:
        """`classes` are those of the candidates' network."""
        as_known = as_known_classes(classes)
        self.all = [Finding(one.cloud, one, one.classes @ as_known) for one in candidates]
        self.walls: list[Box] = []  # as each view has measured them

    def see(self, frame: Frame, view: View, segmentation: Segmentation | None = None, name: Name | None = None) -> None:
        surface = view.surface
        self.walls += view.walls
        masks = {one: one.cells(surface) for one in self.all if one.is_before(surface)}
        masks = {one: mask for one, mask in masks.items() if mask.sum() >= _LEAST_CELLS}
        for found in view.instances:
            masks |= self._matched(found, found.cells & surface.valid, masks)
        named = zip(*name(list(masks.values())), strict=True) if name and masks else [(None, None)] * len(masks)
        for (one, mask), (logits, embedding) in zip(masks.items(), named, strict=True):
            plainness = min(1.0, mask.sum() / _PLAIN_CELLS) ** 0.5
            if mask.any() and (one.picture is None or mask.sum() > one.picture[0]):
                one.picture = mask.sum(), frame, surface.box_of(mask)
            if mask.any() and segmentation:
                covered = np.bincount(segmentation.superpixels[mask], minlength=len(segmentation.probabilities))
                one.views += plainness
                one.segmented = one.segmented + plainness * covered @ segmentation.probabilities / covered.sum()
            if logits is not None and embedding is not None:
                one.names = one.names + plainness * log_softmax(logits)
                one.embedding = plainness * embedding + (0 if one.embedding is None else one.embedding)

    def _matched(
        self, found: Instance, cells: np.ndarray, masks: dict[Finding, np.ndarray]
    ) -> dict[Finding, np.ndarray]:
        """Adds it to the finding that it shows; or returns a new one."""
        overlaps = {one: (mask & cells).sum() / max(1, (mask | cells).sum()) for one, mask in masks.items()}
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        if best is None or overlaps[best] < _SAME:
            self.all.append(Finding(found.cloud.downsampled(_VOXEL), detections=[(found, 1.0)]))
            return {self.all[-1]: cells}
        best.detections.append((found, float(overlaps[best])))
        if best.shape is None:
            best.cloud = Cloud.joined([best.cloud, found.cloud]).downsampled(_VOXEL)
        return {}

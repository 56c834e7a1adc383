"""Making one set of named instances from the detector's and the segmenter's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Vector3, fit_box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.perception import holes
from refer_nodes.perception.instances import Detection, Instance, View
from refer_nodes.perception.segmentation.segmenter import Segmentation
from refer_nodes.perception.surface import Surface, grown, shrunk

_MIN_CELLS = 30
_MIN_SCORE = 0.45
_NAMEABLE_CELLS = 250  # in a smaller mask, the namer sees mostly what lies round it
_SEGMENTER_WEIGHT = 0.7  # beside the namer's 1: the segmenter has seen only renders, but it alone knows depth
_RARE, _UNTRAINED = 0.002, 0.005  # the least that the segmenter can say for a class, and for one it was not taught
_CONTEXT_WEIGHT = 0.35
_DETECTOR_LOG_ODDS = 3.0


@dataclass(frozen=True)
class Labeller:
    """`classes` start with those of `priors.classes()`; `trained_on` masks the ones that the segmenter knows."""

    classes: Sequence[priors.Prior]
    trained_on: np.ndarray

    def __call__(
        self,
        view: View,
        segmentation: Segmentation,
        name: Callable[[list[np.ndarray]], tuple[np.ndarray, np.ndarray]] | None,
        floor: float | None,
    ) -> list[Instance]:
        """`name` gives the namer's logits and embeddings for masks."""
        surface = view.surface
        structure = segmentation.belief_in("wall", "floor", "ceiling")
        segments = [
            mask
            for mask in segmentation.masks()
            if mask.sum() >= _MIN_CELLS and structure[mask].mean() < 0.5 and view.passing[mask].mean() < 0.3
        ]
        masks = [found.cells for found in view.instances] + segments
        if not masks:
            return []
        logits = np.stack([self._segmenter_logits(segmentation, mask) for mask in masks])
        embeddings: Sequence[np.ndarray | None] = [None] * len(masks)
        if name:
            trust = np.minimum(1.0, np.sqrt([mask.sum() / _NAMEABLE_CELLS for mask in masks]))
            # Every patch knows something of the whole picture. What the rest of it shows is no evidence for a mask.
            named, pooled = name([*masks, *(~grown(mask) for mask in masks)])
            (own, context), embeddings = np.split(named, 2), list(pooled[: len(masks)])
            leak = (context - np.quantile(context, 0.9, axis=1, keepdims=True)).clip(min=0)
            logits = _SEGMENTER_WEIGHT * logits + trust[:, None] * (own - _CONTEXT_WEIGHT * leak)

        checked = (
            self._checked(replace(found, embedding=embedding), row, floor)
            for found, row, embedding in zip(view.instances, logits, embeddings, strict=False)
        )
        detected = [found for found in checked if found]
        instances = list(detected)
        for index, mask in enumerate(segments, len(view.instances)):
            found = self._from_segment(surface, mask, logits[index], 1 - structure[mask].mean(), floor)
            if found and not any(_explains(surface, other, found) for other in detected):
                instances.append(replace(found, embedding=embeddings[index]))
        return [replace(found, color=_color_of(found, surface, segmentation)) for found in instances]

    def _segmenter_logits(self, segmentation: Segmentation, mask: np.ndarray) -> np.ndarray:
        known = np.pad(segmentation.over(mask), (0, len(self.classes) - len(self.trained_on)))
        untrained = np.pad(~self.trained_on, (0, len(self.classes) - len(self.trained_on)), constant_values=True)
        # A class that it was not taught takes after its family.
        of_family = np.bincount(self._families, known)[self._families]
        return np.log(np.where(untrained, 0.3 * of_family + _UNTRAINED, known + _RARE))

    @cached_property
    def _families(self) -> np.ndarray:
        return np.unique([one.family for one in self.classes], return_inverse=True)[1]

    def _shares(self, logits: np.ndarray, cloud: Cloud, floor: float | None) -> dict[str, float]:
        """The likely labels, best first, of those that the size and the height allow."""
        box = fit_box(cloud.points, trim=0.03)
        possible = [priors.could_be_part(known.name, box, floor) for known in self.classes]
        shares = softmax(np.where(possible, logits, -np.inf))
        return {self.classes[index].name: float(shares[index]) for index in np.argsort(-shares)[:6]}

    def _checked(self, found: Instance, logits: np.ndarray, floor: float | None) -> Instance | None:
        """The detector's label, refined within its family; None if all else speaks against it."""
        label = found.detection.label
        backing = np.array([priors.akin(known.name, label) + 0.4 * (known.name == label) for known in self.classes])
        if found.detection.taught or not backing.any():
            return found
        weight = _DETECTOR_LOG_ODDS * found.detection.score * (1 + (found.cells.sum() < _NAMEABLE_CELLS))
        shares = self._shares(logits + weight * backing, found.cloud, floor)
        shares = {name: share for name, share in shares.items() if priors.akin(name, label)}
        agreed = sum(shares.values())
        if agreed < 0.3:
            return None
        detection = replace(found.detection, label=next(iter(shares)), score=found.detection.score * agreed**0.5)
        return replace(found, detection=detection, shares={name: share / agreed for name, share in shares.items()})

    def _from_segment(
        self, surface: Surface, mask: np.ndarray, logits: np.ndarray, thingness: float, floor: float | None
    ) -> Instance | None:
        measured = _main_piece(surface, mask)
        cloud = surface.cloud(measured) if measured.sum() >= max(15, 0.25 * mask.sum()) else None
        traits = self.classes[int(logits.argmax())].traits
        if {"flat", "glazed"} & set(traits) and measured.sum() < 0.8 * mask.sum():
            cloud = holes.set_in_hole(surface, mask) or cloud
        if cloud is None:
            return None
        shares = self._shares(logits, cloud, floor)
        unconstrained = self.classes[int(logits.argmax())].name
        if not priors.akin(unconstrained, next(iter(shares))) and priors.too_large(
            unconstrained, fit_box(cloud.points)
        ):
            thingness *= 0.7  # likelier two things run together than one of the next best class
        label = next(iter(shares))
        score = thingness * sum(share for name, share in shares.items() if priors.akin(name, label))
        if score < _MIN_SCORE or priors.prior(label).family == "structure":
            return None
        shares = {name: share for name, share in shares.items() if priors.prior(name).family != "structure"}
        total = sum(shares.values())
        detection = Detection(label, float(score), surface.box_of(mask))
        return Instance(detection, cloud, mask, {name: share / total for name, share in shares.items()})


def _color_of(found: Instance, surface: Surface, segmentation: Segmentation) -> Vector3:
    """From the picture and not the points: what is black returns no depth, and edges take their background's colour."""
    box, cells = surface.cells(found.detection.box), found.cells
    kin = [name for name in priors.classes() if priors.akin(name, found.detection.label)]
    named = box & (segmentation.belief_in(*kin) > 0.5) & (segmentation.share_within(box) > 0.5)
    cells = named if named.sum() > 0.3 * cells.sum() else cells
    inner = shrunk(cells)
    return vector3(np.median(surface.colors[inner if inner.sum() > 0.2 * cells.sum() else cells], axis=0))


def _main_piece(surface: Surface, mask: np.ndarray) -> np.ndarray:
    """The mask's cells with depth, less the slivers of background that its edge takes in."""
    pieces = surface.components(mask & surface.valid, 0.03 + 0.025 * surface.depth, surface.depth)
    inner = np.bincount(pieces[shrunk(mask)] + 1, minlength=pieces.max() + 2)
    inner[0] = 0
    if not inner.any():
        return np.zeros_like(mask)
    own, sizeable = pieces + 1 == inner.argmax(), np.flatnonzero(inner > 0.1 * inner.max())
    if len(sizeable) == 1:
        return own
    extent = fit_box(surface.points[own], trim=0.02)
    for piece in sizeable:
        cells = pieces + 1 == piece
        own |= cells & (extent.contains(surface.points[cells], 0.1 + 0.3 * max(extent.size)).mean() > 0.2)
    return own


def _explains(surface: Surface, detected: Instance, segment: Instance) -> bool:
    """Whether the segment is a detected object, or a part of it."""
    cells = segment.cells
    if priors.akin(detected.detection.label, segment.detection.label):
        return bool(surface.cells(detected.detection.box)[cells].mean() > 0.5 or cells[detected.cells].mean() > 0.5)
    shared = (cells & detected.cells).sum()
    # A small thing on a large one, such as a pillow on a bed, is its own object.
    return bool(shared > 0.5 * (cells & surface.valid).sum() and shared > 0.2 * detected.cells.sum())

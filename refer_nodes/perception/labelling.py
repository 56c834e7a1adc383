"""Making one set of named instances from a frame's overlapping regions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Vector3, fit_box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.nn.linear import Weights, logits
from refer_nodes.perception import holes
from refer_nodes.perception.instances import Detection, Instance
from refer_nodes.perception.naming import ClassEvidence
from refer_nodes.perception.regions import Regions
from refer_nodes.perception.segmentation.segmenter import Segmentation
from refer_nodes.perception.surface import Surface, shrunk

SHIPPED_WEIGHTS = Path(__file__).with_suffix(".json")  # `python -m training labelling` fits them
_MOST_INSTANCES = 36  # of a frame; the map's work grows with them
_MIN_SCORE = 0.02
_SAME_REGION = 0.7  # the share of each that lies in the other
_PART = 0.6  # the share of a region that lies in another
_MOST_LABELS = 6


@dataclass(frozen=True)
class Labeller:
    evidence: ClassEvidence
    weights: Mapping[str, Weights]

    def __call__(
        self, regions: Regions, named: tuple[np.ndarray, np.ndarray] | None, floor: float | None
    ) -> list[Instance]:
        """`named` holds the namer's logits and embeddings. Scores are for whole things of the labels' families."""
        evidence, surface = self.evidence, regions.view.surface
        shares = softmax(logits(self.weights["labels"], evidence.of_labels(regions, named and named[0], floor)), axis=1)
        scores = expit(logits(self.weights["wholes"], evidence.of_wholes(regions, shares, floor)))
        instances = []
        for index, found in self._chosen(regions, shares, scores):
            color = _color_of(found, surface, regions.segmentation)
            instances.append(replace(found, color=color, embedding=named[1][index] if named else None))
        return instances

    def _chosen(self, regions: Regions, shares: np.ndarray, scores: np.ndarray) -> Iterator[tuple[int, Instance]]:
        """The likeliest first. What lies in a bed is no other bed, but stays as its next best reading: a pillow."""
        evidence, within = self.evidence, regions.within
        same = np.minimum(within, within.T) > _SAME_REGION
        leads = evidence.leads(shares)
        free = np.tile(~evidence.is_structure, (len(shares), 1))
        for index, found in enumerate(regions.view.instances):
            if priors.family_of(found.detection.label) not in evidence.families:
                free[same[index]] = free[index] = False
                yield index, found
        count = 0
        while count < _MOST_INSTANCES and (open_scores := scores * (leads & free)).max() > _MIN_SCORE:
            index, label = divmod(int(open_scores.argmax()), len(evidence.names))
            own, free[index] = shares[index] * free[index], False
            mask, name, detected = regions.masks[index], evidence.names[label], regions.detected(index)
            if cloud := detected.cloud if detected else _cloud_of(regions.view.surface, mask, name):
                kin = evidence.kin[label] > 0
                free[same[index]] = False
                free[np.ix_(np.maximum(within[:, index], within[index]) > _PART, kin)] = False
                box = detected.detection.box if detected else regions.view.surface.box_of(mask)
                detection = Detection(name, float(scores[index, label]), box)
                yield index, Instance(detection, cloud, mask, self._likeliest(own))
                count += 1

    def _likeliest(self, shares: np.ndarray) -> dict[str, float]:
        best = np.argsort(-shares)[:_MOST_LABELS]
        return {
            self.evidence.names[index]: float(shares[index] / shares[best].sum()) for index in best if shares[index]
        }


def _cloud_of(surface: Surface, mask: np.ndarray, label: str) -> Cloud | None:
    measured = _main_piece(surface, mask)
    cloud = surface.cloud(measured) if measured.sum() >= max(15, 0.25 * mask.sum()) else None
    if {"flat", "glazed"} & set(priors.prior(label).traits) and measured.sum() < 0.8 * mask.sum():
        return holes.set_in_hole(surface, mask) or cloud
    return cloud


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

"""The parts of a frame that may be objects: the detector's, and the segmenter's at each grain. R regions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refer_nodes.perception.instances import Instance, View
from refer_nodes.perception.segmentation.segmenter import Segmentation

_MIN_CELLS = 25
_SURE_STRUCTURE = 0.995  # the segmenter takes some rugs and doors for floor and wall, but less surely than this
_PASSING_SHARE = 0.3
_TRIM, _SAMPLE = 0.04, 400  # the share of points left out at each end of an extent; points
_AXES = np.array([[1, 0, 0], [0, 1, 0], [0.5**0.5, 0.5**0.5, 0], [0.5**0.5, -(0.5**0.5), 0], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Regions:
    """The view's detected instances come first."""

    view: View
    segmentation: Segmentation
    masks: list[np.ndarray]
    grains: np.ndarray  # (R, grains) mask of the groupings that each is a segment of

    @staticmethod
    def of(view: View, segmentation: Segmentation) -> "Regions":
        superpixels, count = segmentation.superpixels, len(segmentation.probabilities)
        planes = (np.ones_like(view.passing), view.passing, segmentation.belief_in("wall", "floor", "ceiling"))
        totals = np.stack([np.bincount(superpixels.ravel(), plane.ravel(), count) for plane in planes])
        members, grains = [], []
        for grain, groups in enumerate(segmentation.grains):
            cells, passing, structure = (np.bincount(groups, total) for total in totals)
            kept = (cells >= _MIN_CELLS) & (passing < _PASSING_SHARE * cells) & (structure < _SURE_STRUCTURE * cells)
            members.append(np.flatnonzero(kept)[:, None] == groups)
            grains += [grain] * kept.sum()
        distinct, which = np.unique(np.concatenate(members), axis=0, return_inverse=True)
        of_grain = np.zeros((len(view.instances) + len(distinct), len(segmentation.grains)), bool)
        of_grain[len(view.instances) + which.ravel(), grains] = True
        masks = [*(found.cells for found in view.instances), *distinct[:, superpixels]]
        return Regions(view, segmentation, masks, of_grain)

    def detected(self, index: int) -> Instance | None:
        return self.view.instances[index] if index < len(self.view.instances) else None

    @cached_property
    def _counts(self) -> np.ndarray:
        """(R, V) cells in each superpixel."""
        superpixels, count = self.segmentation.superpixels, len(self.segmentation.probabilities)
        return np.array([np.bincount(superpixels[mask], minlength=count) for mask in self.masks], np.float32)

    @cached_property
    def _covers(self) -> np.ndarray:
        """(R, V) share of each superpixel."""
        return self._counts / np.bincount(self.segmentation.superpixels.ravel()).astype(np.float32)

    @cached_property
    def cells(self) -> np.ndarray:
        return self._counts.sum(axis=1)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(R, classes): the segmenter's, averaged."""
        return self._counts @ self.segmentation.probabilities / self.cells[:, None]

    @cached_property
    def within(self) -> np.ndarray:
        """(R, R): the share of each that lies in each other."""
        shared = self._counts @ self._covers.T
        for index in range(len(self.view.instances)):  # these alone cut through superpixels
            shared[index] = shared[:, index] = np.minimum(self._counts[index], self._counts).sum(axis=1)
        return shared / self.cells[:, None]

    @cached_property
    def joins(self) -> np.ndarray:
        """(2, R): the segmenter's mean log odds of being one object, across each border and inside it."""
        here, there = self._covers[:, self.segmentation.ends].swapaxes(0, 1) > 0.5
        edges = np.stack([here ^ there, here & there])
        return edges @ self.segmentation.joins / (edges.sum(axis=-1) + 1)

    @cached_property
    def is_cut(self) -> np.ndarray:
        """By the picture's edge."""
        return np.array([mask[[0, -1]].any() or mask[:, [0, -1]].any() for mask in self.masks])

    @cached_property
    def extents(self) -> np.ndarray:
        """(3, R): length, bottom and top in the map, roughly. NaN for a region with no depth."""
        surface, extents = self.view.surface, np.full((3, len(self.masks)), np.nan)
        for index, mask in enumerate(self.masks):
            found = self.detected(index)
            if len(points := found.cloud.points if found else surface.points[mask & surface.valid]):
                along = np.sort(_AXES @ points[:: 1 + len(points) // _SAMPLE].T)
                skipped = int(_TRIM * along.shape[1])
                low, high = along[:, skipped], along[:, -1 - skipped]
                extents[:, index] = (high - low)[:-1].max(), low[-1], high[-1]
        return extents

"""What each of R regions may be, among K classes: the evidence that `labelling.json` weighs."""

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.nn.linear import Features
from refer_nodes.perception.regions import Regions

_NAMEABLE_CELLS = 250  # in a smaller mask, the namer sees mostly what lies round it
_RARE, _UNTRAINED = 0.002, 0.005  # the least that the segmenter can say for a class, and for one it was not taught
_AFTER_FAMILY = 0.3  # how far a class that it was not taught takes after its family
_LEAST_SIDE = 0.02  # metres
_LEAST_SHARE, _SUREST = 1e-4, 0.995


class ClassEvidence:
    """`trained_on` masks the classes that the segmenter knows."""

    def __init__(self, trained_on: np.ndarray) -> None:
        classes = priors.classes().values()
        self.names = [known.name for known in classes]
        self.families = np.array([known.family for known in classes])
        self.is_structure = self.families == "structure"
        self.kin = (self.families[:, None] == self.families).astype(np.float32)
        self._trained = trained_on
        self._least, self._longest, self._tallest = np.clip([known.size for known in classes], _LEAST_SIDE, 100).T
        self._legs = np.array([priors.legs(known) for known in classes])
        self._standing, self._lying = (
            np.array([trait in known.traits for known in classes]) for trait in ("standing", "floor-like")
        )

    def leads(self, shares: np.ndarray) -> np.ndarray:
        """(R, K) mask of the likeliest class of each family."""
        return shares >= np.stack([shares[:, kin > 0].max(axis=1) for kin in self.kin], axis=1)

    def backing(self, regions: Regions) -> np.ndarray:
        """(R, K): the detector's score, for the classes akin to its label."""
        backing = np.zeros((len(regions.masks), len(self.names)))
        for row, found in zip(backing, regions.view.instances, strict=False):
            row += found.detection.score * (self.families == priors.family_of(found.detection.label))
        return backing

    def misfit(self, regions: Regions, floor: float | None) -> dict[str, np.ndarray]:
        """(R, K) each: by how much a region's size and height miss a class's. Zero where they are unknown."""
        length, bottom, top = regions.extents[..., None]
        length, height = length + _LEAST_SIDE, top - bottom + _LEAST_SIDE
        bottom, top = (level - (np.nan if floor is None else floor) for level in (bottom, top))
        misses = {
            "too large": np.log(np.maximum(length / self._longest, height / self._tallest)),
            "too small": np.log(self._least / np.maximum(length, height)),
            "too high": np.minimum((self._standing | self._lying) * (top - self._tallest), 1),
            "afloat": np.minimum(self._standing * (bottom - self._legs), 1),
            "off the floor": np.minimum(self._lying * top, 0.5),
        }
        return {name: np.nan_to_num(miss).clip(min=0) for name, miss in misses.items()}

    def of_labels(self, regions: Regions, named: np.ndarray | None, floor: float | None) -> Features:
        """(R, K) each. `named` holds the namer's logits; without them the segmenter's stand in."""
        known = regions.probabilities
        of_family, backing = known @ self.kin, self.backing(regions)
        segmenter = np.log(np.where(self._trained, known + _RARE, _AFTER_FAMILY * of_family + _UNTRAINED))
        named = segmenter if named is None else named - named.max(axis=1, keepdims=True)
        large = np.sqrt(regions.cells / _NAMEABLE_CELLS).clip(max=1)[:, None]
        detections = len(regions.view.instances)
        return {
            "segmenter": segmenter,
            "segmenter, of the family": np.log(of_family + 2 * _UNTRAINED),
            "namer": named,
            "namer, of a large mask": named * large,
            "detector": -np.log1p(-backing.clip(max=_SUREST)),
            "detector, of a small mask": backing * (1 - large),
            "in a detection": (regions.within[:, :detections, None] * backing[:detections]).max(axis=1, initial=0),
            "structure": self.is_structure,
            **self.misfit(regions, floor),
        }

    def of_wholes(self, regions: Regions, shares: np.ndarray, floor: float | None) -> Features:
        """(R, K) each: whether a region is a whole thing of a class's family, given the (R, K) shares of its labels."""
        of_family = (shares @ self.kin).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        misfit, (across, inside) = self.misfit(regions, floor), regions.joins[..., None]
        return {
            "bias": 1.0,
            "family": np.log(of_family),
            "other families": np.log(1 - of_family).clip(min=-4),
            "detector": self.backing(regions),
            "cells": np.log(regions.cells / _NAMEABLE_CELLS)[:, None],
            "joins across": across,
            "joins inside": inside,
            "first grain": regions.grains[:, :1],
            "grains": regions.grains.sum(axis=1, keepdims=True),
            "cut by the picture": regions.is_cut[:, None],
            "too small": misfit["too small"],
            "too large": misfit["too large"],
        }

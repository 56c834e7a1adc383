"""Segmenting a cloud with trained PointGroup weights."""

from pathlib import Path

import numpy as np
import torch

from refer_nodes.classes import priors
from refer_nodes.classes.priors import as_known_classes
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.weights import load_network
from refer_nodes.perception.instances import Detection, Instance
from refer_nodes.perception.pointgroup.clustering import non_maximum_suppression, proposals
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig, cloud_input

_TILE, _TILE_MARGIN = 10.0, 1.5  # metres; a building is worked through in tiles, so that memory stays bounded
_MIN_SCORE = 0.3


class Families:
    """Each voxel's likeliest family, from the probabilities of a network's classes; -1 for wall, floor and ceiling."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        names, family = np.unique([known.family for known in priors.classes().values()], return_inverse=True)
        self._members = torch.from_numpy(as_known_classes(classes) @ np.eye(len(names), dtype=np.float32)[family])
        self._numbers = np.where(names == "structure", -1, np.arange(len(names)))

    def __call__(self, probabilities: torch.Tensor) -> np.ndarray:
        return self._numbers[(probabilities @ self._members.to(probabilities)).argmax(dim=1).cpu().numpy()]


class CloudSegmenter:
    def __init__(self, weights: str | Path | None = None, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network, config, _ = load_network(weights, "pointgroup", PointGroupConfig, PointGroup, self._device)
        self._as_known, self._families = as_known_classes(config.classes), Families(config.classes)

    def __call__(self, cloud: Cloud, floor: float) -> list[Instance]:
        """The cloud's z must be up."""
        place = (cloud.points[:, :2] - cloud.points[:, :2].min(axis=0)) / _TILE
        instances = []
        for tile in np.unique(np.floor(place) @ [1, 1j]):
            middle = np.array([tile.real, tile.imag]) + 0.5
            near = np.abs(place - middle).max(axis=1) < 0.5 + _TILE_MARGIN / _TILE
            center = cloud.points[:, :2].min(axis=0) + middle * _TILE
            instances += [
                found
                for found in self._instances(cloud[near], floor)
                if np.abs(found.cloud.points[:, :2].mean(axis=0) - center).max() <= _TILE / 2 + 0.01
            ]
        return instances

    @torch.inference_mode()
    def _instances(self, cloud: Cloud, floor: float) -> list[Instance]:
        voxels, _, centers = cloud_input(cloud, floor)
        features, logits, offsets = self._network(voxels.to(self._device))
        probabilities = logits.softmax(dim=1)
        kinds, cores = self._families(probabilities), self._network.config.cores
        found = proposals(centers.points, offsets.cpu().numpy(), kinds, cores)
        if not found:
            return []
        scores = self._network.score_logits(features, centers.points, found).sigmoid().cpu().numpy()
        names, instances = list(priors.classes()), []
        for index in non_maximum_suppression(found, scores, len(centers)):
            belief = probabilities[found[index]].mean(dim=0).cpu().numpy() @ self._as_known
            shares = {names[rank]: float(belief[rank] / belief.sum()) for rank in np.argsort(-belief)[:5]}
            label = next(iter(shares))
            if scores[index] > _MIN_SCORE and priors.prior(label).family != "structure":
                # ScoreNet gives the overlap to expect, and half is already a good box. It cannot doubt the name.
                family = priors.prior(label).family
                named = sum(share for name, share in shares.items() if priors.prior(name).family == family)
                detection = Detection(label, (float(scores[index]) * named) ** 0.3)
                instances.append(Instance(detection, centers[found[index]], shares=shares))
        return instances

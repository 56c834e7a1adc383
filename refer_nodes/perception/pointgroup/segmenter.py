"""Cutting a cloud into candidate objects with trained PointGroup weights."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.weights import load_network
from refer_nodes.perception.pointgroup.clustering import Families, non_maximum_suppression, proposals
from refer_nodes.perception.pointgroup.ground import ground_of
from refer_nodes.perception.pointgroup.network import VOXEL, PointGroup, PointGroupConfig, cloud_input
from refer_nodes.perception.pointgroup.superpoints import summed
from refer_nodes.perception.pointgroup.voting import Candidate, Reading, voted

_TILE, _TILE_MARGIN = 10.0, 1.5  # metres; a building is worked through in tiles, so that memory stays bounded
_FINEST = VOXEL / 3  # finer detail changes no voxel
_LEAST_SUSPECTED = 0.1  # probability that a superpoint is of an object, for it to be a seed
_TURN = math.pi / 2 + 0.4  # between readings, so that no two share a grid
_MOST_SEEDS = 900  # in each reading of a tile


class CloudSegmenter:
    def __init__(self, weights: str | Path | None = None, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network, self.config, _ = load_network(weights, "pointgroup", PointGroupConfig, PointGroup, self._device)

    def __call__(self, cloud: Cloud, floor: float, readings: int = 1) -> list[Candidate]:
        """The cloud's z must be up. Each further reading is of the cloud turned, and gets other things wrong."""
        corner, found = cloud.points[:, :2].min(axis=0), []
        span = np.ptp(cloud.points[:, :2], axis=0) + VOXEL
        side = span / np.ceil((span - 2 * _TILE_MARGIN) / _TILE).clip(min=1)
        place = (cloud.points[:, :2] - corner) / side
        for tile in np.unique(np.floor(place) @ [1, 1j]):
            middle = np.array([tile.real, tile.imag]) + 0.5
            near = cloud[(np.abs(place - middle) < 0.5 + _TILE_MARGIN / side).all(axis=1)]
            origin = np.array([*(corner + middle * side), floor], float)
            local = Cloud((near.points - origin).astype(np.float32), near.colors).downsampled(_FINEST)
            found += [
                replace(one, cloud=Cloud(one.cloud.points + origin, one.cloud.colors))
                for one in (self._grouped(local, readings) if self.config.grouping else self._clustered(local))
                if (np.abs(one.cloud.points[:, :2].mean(axis=0)) <= side / 2 + 0.01).all()
            ]
        return found

    def _grouped(self, cloud: Cloud, readings: int) -> list[Candidate]:
        _, first, voxels = cloud_input(cloud, 0.0)
        cloud = Cloud(cloud.points - np.outer(ground_of(cloud.points)(cloud.points), [0, 0, 1]), cloud.colors)
        turns = (yaw_rotation(number * _TURN) * [(-1) ** number, 1, 1] for number in range(readings))
        return voted(voxels, [self._read(Cloud(cloud.points @ turn, cloud.colors), first) for turn in turns])

    @torch.inference_mode()
    def _read(self, cloud: Cloud, reported: np.ndarray) -> Reading:
        """It reports on the points with those indexes."""
        voxels, _, centers = cloud_input(cloud, 0.0)
        voxels, grouper = voxels.to(self._device), self._network.grouper
        points = torch.from_numpy(centers.points).float().to(self._device)
        outputs = self._network(voxels)
        nodes = self._network.nodes(voxels, points, outputs)
        suspected = nodes.logits[0].softmax(dim=1) @ grouper.things
        count = int((suspected > _LEAST_SUSPECTED).sum().clamp(1, _MOST_SEEDS))
        seeds = (suspected * nodes.sizes[0] ** 0.1).topk(count).indices
        found = grouper(nodes, seeds[None])
        masks, wholeness = found.masks[-1][0].sigmoid(), found.wholeness[0].sigmoid()
        # The grouper names the whole, and the semantic branch each voxel. They make different mistakes.
        of_voxels = masks @ summed(outputs[1].softmax(dim=1), nodes.of_voxel, nodes.sizes.numel())
        classes = (found.logits[0].softmax(dim=1) + normalize(of_voxels, p=1)) / 2
        owners = nodes.of_voxel[centers.tree.query(cloud.points[reported])[1]]
        parts = owners, seeds, masks, classes, wholeness, wholeness * (classes @ grouper.things)
        return Reading(*(part.cpu().numpy() for part in parts))

    @torch.inference_mode()
    def _clustered(self, cloud: Cloud) -> list[Candidate]:
        """As the paper does."""
        voxels, _, centers = cloud_input(cloud, 0.0)
        features, logits, offsets = self._network(voxels.to(self._device))
        probabilities = logits.softmax(dim=1)
        kinds = Families(self.config.classes)(probabilities)
        if not (found := proposals(centers.points, offsets.cpu().numpy(), kinds, self.config.cores)):
            return []
        scores = self._network.score_logits(features, centers.points, found).sigmoid().cpu().numpy()
        return [
            Candidate(
                centers[found[index]], probabilities[found[index]].mean(dim=0).cpu().numpy(), float(scores[index])
            )
            for index in non_maximum_suppression(found, scores, len(centers))
        ]

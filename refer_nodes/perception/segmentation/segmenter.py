"""Segmenting a frame with trained weights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from refer_nodes.classes.priors import as_known_classes, classes
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.weights import load_network
from refer_nodes.perception.segmentation.grouping import average_linkage
from refer_nodes.perception.segmentation.network import SegmenterConfig, SegmenterNetwork
from refer_nodes.perception.segmentation.superpixels import superpixel_graph
from refer_nodes.perception.surface import Surface

_SUREST = 4.0  # log odds of a join
# Having seen only renders, the network runs real clutter together. Other grains ask it to be surer, or heed contrast.
# Each grain's weight of contrast, and its leaning to join, in log odds.
_GRAINS = ((0.0, 0.0), (0.0, -1.5), (6.0, 1.8), (4.0, 3.0))


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Classes are those of `priors.classes()`, in order. What their probabilities leave is "some other thing"."""

    superpixels: np.ndarray  # (h, w)
    probabilities: np.ndarray  # (V, classes)
    grains: np.ndarray  # (grains, V) groups: the network's own first
    ends: np.ndarray  # (2, E) superpixels that touch
    joins: np.ndarray  # (E,) log odds that they are of one object

    @property
    def groups(self) -> np.ndarray:
        return self.grains[0]

    def belief_in(self, *names: str) -> np.ndarray:
        """(h, w): the probability that each cell is of one of these classes."""
        return self.probabilities[:, np.isin(list(classes()), names)].sum(axis=1)[self.superpixels]

    def share_within(self, mask: np.ndarray) -> np.ndarray:
        """(h, w): how much of each cell's segment lies in the mask."""
        cells = self.groups[self.superpixels]
        return (np.bincount(cells.ravel(), mask.ravel()) / np.bincount(cells.ravel()))[cells]


class Segmenter:
    def __init__(self, weights: str | Path | None = None, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network, config, _ = load_network(weights, "segmenter", SegmenterConfig, SegmenterNetwork, self._device)
        self._as_known = as_known_classes(config.classes)
        self.trained_on = self._as_known.sum(axis=0) > 0  # a (classes,) mask

    @torch.inference_mode()
    def __call__(self, surface: Surface, patches: torch.Tensor, floor: float | None) -> Segmentation:
        superpixels, graph = superpixel_graph(surface, patches, floor)
        logits, joins = self._network(graph.to(self._device))
        ends = graph.ends.view(2, 2, -1)[:, 0].numpy()
        joins = joins.clamp(-_SUREST, _SUREST).cpu().numpy()
        contrast = graph.contrast.numpy()
        grains = np.stack(
            [average_linkage(len(logits), ends, joins - weight * contrast + leaning) for weight, leaning in _GRAINS]
        )
        return Segmentation(superpixels, logits.softmax(dim=1).cpu().numpy() @ self._as_known, grains, ends, joins)

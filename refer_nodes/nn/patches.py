"""Frozen DINOv2 features of a picture's patches."""

import math

import cv2
import numpy as np
import torch

from refer_nodes.nn.frozen import Frozen, Outputs, Recipe
from refer_nodes.nn.hub import pretrained
from refer_nodes.nn.images import imagenet_input, sample_photos

ENCODER = "facebook/dinov2-small"
PATCH_DIM = 384
_PATCH = 14  # pixels
_RECIPE = Recipe(
    ENCODER,
    "patches",
    lambda: Outputs(pretrained("AutoModel", ENCODER), ["pixel_values"], ["last_hidden_state"]),
    lambda: [(imagenet_input(photo),) for photo in sample_photos(20 * _PATCH, 15 * _PATCH)],
    free_axes=[(2, 3)],
)


class PatchEncoder:
    def __init__(self, device: str = "auto", exact: bool = False) -> None:
        self._network = Frozen(_RECIPE, device, exact)

    def __call__(self, color: np.ndarray, patches: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The picture's (384,) vector, and a (rows, columns, 384) grid of about `patches` of them. On the CPU."""
        aspect = min(max(color.shape[0] / color.shape[1], 1 / 4), 4)
        rows, columns = round(math.sqrt(patches * aspect)), round(math.sqrt(patches / aspect))
        image = cv2.resize(color, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        tokens = self._network(imagenet_input(image))[0][0]
        return tokens[0], tokens[1:].view(rows, columns, -1)

"""Frozen DINOv2 features of a picture's patches."""

import math

import cv2
import numpy as np
import torch

from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.hub import pretrained
from refer_nodes.nn.images import imagenet_input

ENCODER = "facebook/dinov2-small"
PATCH_DIM = 384
_PATCH = 14  # pixels


class PatchEncoder:
    def __init__(self, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._model = pretrained("AutoModel", ENCODER).to(self._device)

    @torch.no_grad()
    def __call__(self, color: np.ndarray, patches: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The picture's (384,) vector, and a (rows, columns, 384) grid of about `patches` of them. On the CPU."""
        aspect = min(max(color.shape[0] / color.shape[1], 1 / 4), 4)
        rows, columns = round(math.sqrt(patches * aspect)), round(math.sqrt(patches / aspect))
        image = cv2.resize(color, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        tokens = self._model(pixel_values=imagenet_input(image).to(self._device)).last_hidden_state[0].cpu()
        return tokens[0], tokens[1:].view(rows, columns, -1)

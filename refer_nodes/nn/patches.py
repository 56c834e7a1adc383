"""Frozen DINOv2 features of a picture's patches."""

import math
from functools import lru_cache

import cv2
import numpy as np
import torch
from safetensors import safe_open

from refer_nodes.nn.frozen import Frozen, Recipe
from refer_nodes.nn.hub import model_folder, pretrained
from refer_nodes.nn.images import imagenet_input, sample_photos

ENCODER = "facebook/dinov2-small"
PATCH_DIM = 384
_PATCH = 14  # pixels


@lru_cache(maxsize=16)
def _positions(rows: int, columns: int) -> torch.Tensor:
    """(1, 1 + rows × columns, 384). The model would resize them for every picture, in a sixth of its time."""
    with safe_open(model_folder(ENCODER) / "model.safetensors", "pt") as file:
        (learnt,) = file.get_tensor("embeddings.position_embeddings")
    grid = learnt[1:].T.unflatten(1, (math.isqrt(len(learnt)), -1))
    resized = torch.nn.functional.interpolate(grid[None], (rows, columns), mode="bicubic")[0]
    return torch.cat([learnt[:1], resized.flatten(1).T])[None]


class _Positioned(torch.nn.Module):
    """DINOv2, given its position embeddings."""

    def __init__(self) -> None:
        super().__init__()
        self.model = pretrained("AutoModel", ENCODER)
        self.eval()

    def forward(self, pixels: torch.Tensor, positions: torch.Tensor) -> tuple[torch.Tensor]:
        model = self.model
        tokens = torch.cat([model.embeddings.cls_token, model.embeddings.patch_embeddings(pixels)], dim=1)
        return (model.layernorm(model.encoder(tokens + positions).last_hidden_state),)


_RECIPE = Recipe(
    ENCODER,
    "positioned-patches",
    _Positioned,
    lambda: [(imagenet_input(photo), _positions(15, 20)) for photo in sample_photos(20 * _PATCH, 15 * _PATCH)],
    free_axes=[(2, 3), (1,)],
)


class PatchEncoder:
    def __init__(self, device: str = "auto", exact: bool = False) -> None:
        self._network = Frozen(_RECIPE, device, exact)

    def __call__(self, color: np.ndarray, patches: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The picture's (384,) vector, and a (rows, columns, 384) grid of about `patches` of them. On the CPU."""
        aspect = min(max(color.shape[0] / color.shape[1], 1 / 4), 4)
        rows, columns = round(math.sqrt(patches * aspect)), round(math.sqrt(patches / aspect))
        image = cv2.resize(color, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        tokens = self._network(imagenet_input(image), _positions(rows, columns))[0][0]
        return tokens[0], tokens[1:].view(rows, columns, -1)

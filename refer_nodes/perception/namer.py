"""Naming masks with a frozen SigLIP: one pass gives each patch an embedding, and DINOv2 ties those to a mask."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors import safe_open
from torch import nn
from torch.nn.functional import interpolate, normalize

from refer_nodes.errors import InputError
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.frozen import Frozen, Outputs, Recipe
from refer_nodes.nn.hub import model_config, model_folder, pretrained
from refer_nodes.nn.images import sample_photos
from refer_nodes.nn.phrases import PhraseVectors

CROP_EDGE = 7  # this part of a crop, on each side, is mostly background
_RIDGE = 2.0  # in patches: how many must agree before what they show is believed
_CONTEXT = 0.2  # every patch knows something of the whole picture, which is no evidence for a mask


def _pixels(color: np.ndarray, side: int) -> torch.Tensor:
    return (
        torch.from_numpy(cv2.resize(color, (side, side), interpolation=cv2.INTER_AREA)).permute(2, 0, 1)[None] / 127.5
        - 1
    )


def _tower(model: str) -> nn.Module:
    tower = pretrained("SiglipVisionModel", model)
    tower = getattr(tower, "vision_model", tower)
    tower.use_head = False
    return Outputs(tower, ["pixel_values"], ["last_hidden_state"])


class _PatchHead(nn.Module):
    """SigLIP's pooling head, read from its file, as if it attended to one patch at a time."""

    def __init__(self, folder: Path, vision: dict[str, Any]) -> None:
        super().__init__()
        state: dict[str, torch.Tensor] = {}
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                names = [name for name in file.keys() if name.startswith("vision_model.head.")]  # noqa: SIM118
                state |= {name.removeprefix("vision_model.head."): file.get_tensor(name).float() for name in names}
        hidden, width = state["mlp.fc1.weight"].shape
        self.value, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.layernorm = nn.LayerNorm(width, vision.get("layer_norm_eps", 1e-6))
        layers = OrderedDict(fc1=nn.Linear(width, hidden), gelu=nn.GELU("tanh"), fc2=nn.Linear(hidden, width))
        self.mlp = nn.Sequential(layers)
        for part in ("weight", "bias"):
            state[f"value.{part}"] = state.pop(f"attention.in_proj_{part}").chunk(3)[-1]
            state[f"output.{part}"] = state.pop(f"attention.out_proj.{part}")
        del state["probe"]
        self.load_state_dict(state)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        pooled = self.output(self.value(tokens))
        return pooled + self.mlp(self.layernorm(pooled))


class Namer:
    def __init__(self, model: str, device: str = "auto", exact: bool = False) -> None:
        self._device = resolve_device(device)
        try:
            folder, config = model_folder(model), model_config(model)
        except InputError as error:
            raise InputError(f'{error}. To map without it, and with worse labels, set namer to ""') from error
        try:
            head = _PatchHead(folder, vision := config["vision_config"])
        except (ValueError, KeyError, RuntimeError) as error:
            raise InputError(f"{model} is no SigLIP model") from error
        self._head = placed(head, self._device).eval()
        # A configuration leaves out what is as in the base model.
        side = self._side = vision.get("image_size", 224)
        self._patches = side // vision.get("patch_size", 16)
        recipe = Recipe(
            model, "namer", lambda: _tower(model), lambda: [(_pixels(one, side),) for one in sample_photos(side, side)]
        )
        self._tower = Frozen(recipe, device, exact)
        self._phrases = PhraseVectors(model, device, exact)

    @torch.inference_mode()
    def look(self, color: np.ndarray) -> torch.Tensor:
        """The picture's (patches, D) embeddings."""
        return self._head(self._tower(_pixels(color, self._side))[0][0].to(self._device))

    @torch.inference_mode()
    def name(
        self, tokens: torch.Tensor, patches: torch.Tensor, masks: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """(masks, classes) logits and (masks, D) embeddings. A mask covers the picture at any resolution.

        `tokens` are from `look`, and `patches` is DINOv2's grid for the same picture. SigLIP's patches know what is in
        the picture, but many speak of another part of it. DINOv2's keep to their own object, and have no words. A ridge
        regression from these to those, within the picture, keeps what both agree on.
        """
        patches, grid = patches.to(self._device), patches.shape[1::-1]
        shares = np.stack([cv2.resize(mask.astype(np.float32), grid, interpolation=cv2.INTER_AREA) for mask in masks])
        # A patch counts by the square of how much of it the mask covers.
        asked = torch.from_numpy(shares**2).flatten(1).to(self._device) @ normalize(patches.flatten(0, 1), dim=-1)
        coarse = interpolate(patches.permute(2, 0, 1)[None], (self._patches,) * 2, mode="area")
        known = normalize(coarse[0].flatten(1).T, dim=-1)
        likeness = known @ known.T + _RIDGE * torch.eye(len(known), device=self._device)
        regions = normalize(torch.linalg.solve(likeness, known @ asked.T).T @ tokens, dim=-1)
        regions = normalize(regions - _CONTEXT * normalize(tokens.mean(dim=0), dim=0), dim=-1)
        embeddings = regions.cpu().numpy()
        return self._phrases.class_logits(embeddings), embeddings

    def of_crop(self, color: np.ndarray) -> np.ndarray:
        """The (D,) embedding of what fills a picture."""
        edge = self._patches // CROP_EDGE
        middle = self.look(color).unflatten(0, (self._patches, -1))[edge : -edge or None, edge : -edge or None]
        return normalize(middle.mean(dim=(0, 1)), dim=0).cpu().numpy()

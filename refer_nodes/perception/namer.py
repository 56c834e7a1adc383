"""Naming masks with a frozen SigLIP: one pass over the picture, then its pooling head attends to each mask alone."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors import safe_open
from torch import nn
from torch.nn.functional import normalize

from refer_nodes.classes.priors import Prior
from refer_nodes.errors import InputError
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.frozen import Frozen, Outputs, Recipe
from refer_nodes.nn.hub import model_config, model_folder, pretrained, tokenizer_of
from refer_nodes.nn.images import sample_photos
from refer_nodes.nn.weights import SHIPPED, read_tensors

SHIPPED_NAMES = SHIPPED / "names.safetensors"  # the default model's, so that no robot need run its text tower
_SHARPNESS = 100.0  # about the scale that SigLIP was trained to
_TEXT_LENGTH = 64  # it was trained on padded text, and reads nothing else


@torch.no_grad()
def name_vectors(model: str, names: Sequence[str]) -> dict[str, torch.Tensor]:
    tokenizer, tower = tokenizer_of(model), pretrained("SiglipTextModel", model)
    tokenizer.enable_padding(length=_TEXT_LENGTH, pad_id=tokenizer.token_to_id("</s>") or 0)
    tokenizer.enable_truncation(_TEXT_LENGTH)
    tokens = torch.tensor([text.ids for text in tokenizer.encode_batch([f"a photo of a {name}" for name in names])])
    vectors = torch.cat([tower(input_ids=batch).pooler_output for batch in tokens.split(16)])
    return dict(zip(names, normalize(vectors, dim=-1), strict=True))


def _stored_vectors(model: str, path: Path) -> dict[str, torch.Tensor]:
    header, vectors = read_tensors(path)
    return {name: vector.float() for name, vector in vectors.items()} if header.get("model") == model else {}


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


class _PoolingHead(nn.Module):
    """SigLIP's own, read from its file, with a mask for each probe."""

    def __init__(self, folder: Path, vision: dict[str, Any]) -> None:
        super().__init__()
        state: dict[str, torch.Tensor] = {}
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                names = [name for name in file.keys() if name.startswith("vision_model.head.")]  # noqa: SIM118
                state |= {name.removeprefix("vision_model.head."): file.get_tensor(name).float() for name in names}
        hidden, width = state["mlp.fc1.weight"].shape
        self.probe = nn.Parameter(torch.empty(1, 1, width))
        self.attention = nn.MultiheadAttention(width, vision.get("num_attention_heads", 12), batch_first=True)
        self.layernorm = nn.LayerNorm(width, vision.get("layer_norm_eps", 1e-6))
        layers = OrderedDict(fc1=nn.Linear(width, hidden), gelu=nn.GELU("tanh"), fc2=nn.Linear(hidden, width))
        self.mlp = nn.Sequential(layers)
        self.load_state_dict(state)

    def forward(self, tokens: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        """(masks, D) from (patches, D) tokens and (masks, patches) log weights."""
        probes = self.probe.expand(1, len(bias), -1)
        pooled = self.attention(probes, tokens[None], tokens[None], attn_mask=bias, need_weights=False)[0][0]
        return pooled + self.mlp(self.layernorm(pooled))


class Namer:
    def __init__(self, model: str, classes: Sequence[Prior], device: str = "auto", exact: bool = False) -> None:
        self._device = resolve_device(device)
        try:
            folder, config = model_folder(model), model_config(model)
        except InputError as error:
            raise InputError(f'{error}. To map without it, and with worse labels, set namer to ""') from error
        try:
            head = _PoolingHead(folder, vision := config["vision_config"])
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
        names = [(index, name) for index, known in enumerate(classes) for name in (known.name, *known.also)]
        vectors = _stored_vectors(model, SHIPPED_NAMES)
        if new := [name for _, name in names if name not in vectors]:
            vectors |= name_vectors(model, new)
        self._vectors = torch.stack([vectors[name] for _, name in names]).to(self._device)
        self._firsts = np.unique([index for index, _ in names], return_index=True)[1]

    def look(self, color: np.ndarray) -> torch.Tensor:
        """The picture's (patches, D) tokens."""
        return self._tower(_pixels(color, self._side))[0][0]

    @torch.inference_mode()
    def name(self, tokens: torch.Tensor, masks: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """(masks, classes) logits and (masks, D) embeddings. A mask covers the picture at any resolution."""
        grid = (self._patches,) * 2
        shares = np.stack([cv2.resize(mask.astype(np.float32), grid, interpolation=cv2.INTER_AREA) for mask in masks])
        covered = torch.from_numpy(shares).flatten(1).to(self._device)
        # A patch counts by the square of how much of it the mask covers.
        bias = torch.where(covered > 0.2 * covered.amax(dim=1, keepdim=True), 2 * covered.log(), -1e4)
        regions = normalize(self._head(tokens.to(self._device), bias), dim=-1)
        logits = (_SHARPNESS * regions @ self._vectors.T).cpu().numpy()
        return np.maximum.reduceat(logits, self._firsts, axis=1), regions.cpu().numpy()

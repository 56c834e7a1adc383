"""Naming masks with a frozen SigLIP: one pass over the picture, then its pooling head attends to each mask alone."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import safe_open
from torch.nn.functional import normalize

from refer_nodes.errors import InputError
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.hub import model_folder, pretrained
from refer_nodes.nn.weights import SHIPPED
from refer_nodes.perception.priors import Prior

SHIPPED_NAMES = SHIPPED / "names.safetensors"  # the default model's, so that no robot need run its text tower
_SHARPNESS = 100.0  # about the scale that SigLIP was trained to
_TEXT_LENGTH = 64  # it was trained on padded text, and reads nothing else


@torch.no_grad()
def name_vectors(model: str, names: Sequence[str]) -> dict[str, torch.Tensor]:
    from tokenizers import Tokenizer

    tower = pretrained("SiglipTextModel", model)
    tokenizer = Tokenizer.from_file(str(model_folder(model) / "tokenizer.json"))
    tokenizer.enable_padding(length=_TEXT_LENGTH, pad_id=tokenizer.token_to_id("</s>") or 0)
    tokenizer.enable_truncation(_TEXT_LENGTH)
    tokens = torch.tensor([text.ids for text in tokenizer.encode_batch([f"a photo of a {name}" for name in names])])
    vectors = torch.cat([tower(input_ids=batch).pooler_output for batch in tokens.split(16)])
    return dict(zip(names, normalize(vectors, dim=-1), strict=True))


def _stored_vectors(model: str, path: Path) -> dict[str, torch.Tensor]:
    with safe_open(path, "pt") as file:
        names = file.keys() if file.metadata()["model"] == model else []
        return {name: file.get_tensor(name).float() for name in names}


class Namer:
    def __init__(self, model: str, classes: Sequence[Prior], device: str = "auto") -> None:
        self._device = resolve_device(device)
        tower = pretrained("SiglipVisionModel", model).to(self._device)
        self._tower = getattr(tower, "vision_model", tower)
        if getattr(self._tower, "head", None) is None:
            raise InputError(f"{model} is no SigLIP model")
        self._side = tower.config.image_size
        self._patches = self._side // tower.config.patch_size
        names = [(index, name) for index, known in enumerate(classes) for name in (known.name, *known.also)]
        vectors = _stored_vectors(model, SHIPPED_NAMES)
        if new := [name for _, name in names if name not in vectors]:
            vectors |= name_vectors(model, new)
        self._vectors = torch.stack([vectors[name] for _, name in names]).to(self._device)
        self._firsts = np.unique([index for index, _ in names], return_index=True)[1]

    @torch.inference_mode()
    def look(self, color: np.ndarray) -> torch.Tensor:
        """The picture's (patches, D) tokens."""
        image = torch.from_numpy(cv2.resize(color, (self._side,) * 2, interpolation=cv2.INTER_AREA)).to(self._device)
        return self._tower(pixel_values=image.permute(2, 0, 1)[None] / 127.5 - 1).last_hidden_state[0]

    @torch.inference_mode()
    def name(self, tokens: torch.Tensor, masks: Sequence[np.ndarray]) -> np.ndarray:
        """(masks, classes) logits. A mask covers the picture at any resolution."""
        grid = (self._patches,) * 2
        shares = np.stack([cv2.resize(mask.astype(np.float32), grid, interpolation=cv2.INTER_AREA) for mask in masks])
        covered = torch.from_numpy(shares).flatten(1).to(self._device)
        # A patch counts by the square of how much of it the mask covers.
        bias = torch.where(covered > 0.2 * covered.amax(dim=1, keepdim=True), 2 * covered.log(), -1e4)
        head = self._tower.head
        probes = head.probe.expand(1, len(masks), -1)
        pooled = head.attention(probes, tokens[None], tokens[None], attn_mask=bias, need_weights=False)[0][0]
        regions = normalize(pooled + head.mlp(head.layernorm(pooled)), dim=-1)
        return np.maximum.reduceat((_SHARPNESS * regions @ self._vectors.T).cpu().numpy(), self._firsts, axis=1)

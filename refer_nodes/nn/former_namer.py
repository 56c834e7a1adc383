"""Older maps hold the first SigLIP's embeddings. A linear map brings them into the default namer's space."""

from functools import cache

import numpy as np

from refer_nodes.geometry.room import unit
from refer_nodes.nn.pins import NAMER
from refer_nodes.nn.weights import SHIPPED, read_tensors

SHIPPED_TRANSLATION = SHIPPED / "former-namer.safetensors"  # `python -m training former-namer` fits it


@cache
def _shipped() -> dict[str, np.ndarray]:
    return {name: one.float().numpy() for name, one in read_tensors(SHIPPED_TRANSLATION)[1].items()}


def translated(embeddings: np.ndarray, namer: str) -> np.ndarray:
    """(..., D), as `namer` would have made them, if the former one did. They keep their lengths.

    Neither a map nor a message names its namer, but all embeddings of one model lean the same way.
    """
    if namer != NAMER or embeddings.shape[-1] != len(_shipped()["mean"]):
        return embeddings
    mean, matrix, offset = (_shipped()[name] for name in ("mean", "matrix", "offset"))
    directions, new_mean = unit(embeddings), unit(offset)
    is_former = directions @ unit(mean) > directions @ new_mean
    if not is_former.any():
        return embeddings
    lengths = np.linalg.norm(embeddings, axis=-1, keepdims=True)
    return np.where(is_former[..., None], lengths * unit((directions - mean) @ matrix + offset), embeddings)

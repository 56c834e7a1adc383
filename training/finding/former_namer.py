"""Fitting `refer_nodes/weights/former-namer.safetensors`, on rendered rooms and on the names of furniture."""

import random
from collections.abc import Iterator

import cv2
import numpy as np
from tqdm import trange

from refer_nodes.classes import priors
from refer_nodes.geometry.room import unit
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.nn.pins import NAMER
from refer_nodes.perception.namer import Namer
from refer_nodes.perception.segmentation.superpixels import PATCHES
from training.rendering.furniture import catalogue
from training.rendering.library import MeshLibrary
from training.rendering.raycast import random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.crowded import crowded_room
from training.segmenter.data import VIEWS, random_camera

FORMER_NAMER = "google/siglip-base-patch16-224"
_LEAST_PIXELS = 100
_FORMER_GRID, _FORMER_CONTEXT = (14, 14), 0.5
_MOST_NAMES = 250
_PICTURE_RIDGE, _WORD_RIDGE = 1.0, 0.1


def _as_formerly(tokens: np.ndarray, masks: list[np.ndarray]) -> np.ndarray:
    """The mean of a mask's patches, less a part of the picture's."""
    shares = np.stack([cv2.resize(one.astype(np.float32), _FORMER_GRID, interpolation=cv2.INTER_AREA) for one in masks])
    return unit(unit(shares.reshape(len(masks), -1) ** 2 @ tokens) - _FORMER_CONTEXT * unit(tokens.mean(axis=0)))


def pictured(library: MeshLibrary, rooms: int, device: str) -> Iterator[np.ndarray]:
    """For each view, the (2, objects, D) embeddings by the former namer and by ours."""
    former, namer, encoder = Namer(FORMER_NAMER, device), Namer(NAMER, device), PatchEncoder(device)
    for number in trange(rooms, desc="Rooms", leave=False):
        room = crowded_room(rng := random.Random(number), library.can_draw)
        caster = VariedCaster(room, library, rng)
        for _ in range(VIEWS):
            view = caster.render(random_camera(rng), random_viewpoint(room, rng))
            items, pixels = np.unique(view.instances, return_counts=True)
            masks, color = [view.instances == item for item in items[pixels > _LEAST_PIXELS]], view.frame.color
            ours = namer.name(namer.look(color), encoder(color, PATCHES)[1], masks)[1]
            yield np.stack([_as_formerly(former.look(color).cpu().numpy(), masks), ours])


def worded(library: MeshLibrary, device: str) -> np.ndarray:
    """(2, phrases, D), likewise."""
    names = [name for known in priors.classes().values() for name in (known.name, *known.also)]
    models = sorted({name.lower() for name in catalogue(library.folder)} - set(names)) if library.folder else []
    names += random.Random(0).sample(models, min(_MOST_NAMES, len(models)))
    return np.stack([PhraseVectors(model, device)(names) for model in (FORMER_NAMER, NAMER)])


def _ridge(inputs: np.ndarray, outputs: np.ndarray, strength: float) -> np.ndarray:
    return np.linalg.solve(inputs.T @ inputs + strength * np.eye(inputs.shape[1]), inputs.T @ outputs)


def fit(pictures: np.ndarray, words: np.ndarray) -> dict[str, np.ndarray]:
    """Renders show few kinds of things. So the map is then corrected to keep each phrase's former similarities."""
    (mean, offset), (former_words, our_words) = pictures.mean(axis=1), words
    matrix = _ridge(pictures[0] - mean, pictures[1] - offset, _PICTURE_RIDGE)
    matrix += _ridge(our_words, former_words - our_words @ matrix.T, _WORD_RIDGE).T
    return {"mean": mean, "matrix": matrix, "offset": offset}

"""Choosing a mesh for each kind of object."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from training.rendering.furniture import Model, catalogue, load_model
from training.rendering.mesh import Mesh
from training.rendering.shapes import own_shape
from training.rooms.kinds import Kind, kinds

_STAND_INS = {
    "table": "table",
    "desk": "table",
    "coffee table": "table",
    "stool": "table",
    "ottoman": "slab",
    "couch": "slab",
}


@cache
def _outline_of(model: Model) -> str:
    """By which corners of its box the model reaches."""
    points = load_model(model).sample(4000, np.random.default_rng(0))[:, :2]
    reached = sum((points @ corner).max() > 0.82 for corner in ((1, 1), (1, -1), (-1, 1), (-1, -1)))
    return {0: "round", 3: "l-shaped", 4: "rectangular"}.get(int(reached), "other")


@dataclass(frozen=True)
class MeshLibrary:
    """With no `folder` of furniture, our own shapes alone."""

    folder: Path | None
    admits: Callable[[Model], bool] = lambda model: not model.held_out

    def models(self, kind: Kind) -> list[Model]:
        if self.folder is None:
            return []
        return [model for name in kind.models for model in catalogue(self.folder).get(name, []) if self.admits(model)]

    def load(self) -> None:
        """Reads every model now, and not when it is first drawn."""
        for model in {model for kind in kinds().values() for model in self.models(kind)}:
            _outline_of(model)

    def can_draw(self, kind: Kind) -> bool:
        return bool(kind.shape or kind.name in _STAND_INS or self.models(kind))

    def mesh(self, kind: Kind, outline: str | None, rng: random.Random) -> Mesh:
        """In the unit box."""
        models = [model for model in self.models(kind) if outline in (None, _outline_of(model))]
        shape = kind.shape or _STAND_INS.get(kind.name, "slab")
        if models and (not (kind.shape or shape == "table") or rng.random() < 0.6):
            return load_model(rng.choice(models))
        return own_shape(shape, outline, rng)

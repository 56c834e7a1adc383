"""The first stage of training: AP's sparse encoder learns shapes once, and its outputs are cached."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from refer_nodes.geometry.boxes import Box, fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.grounding.attributes import AttributePerception
from refer_nodes.grounding.config import ROBOT
from refer_nodes.grounding.inputs import object_voxels
from refer_nodes.nn.sparse import SparseVoxels
from refer_nodes.scene import Scene, SceneObject
from training.fit import Losses, fit
from training.rendering.library import MeshLibrary
from training.rooms.kinds import Kind, kinds
from training.rooms.observe import Observation
from training.schedule import Schedule

OUTLINES = (None, "round", "rectangular", "l-shaped")
_POINTS = 900


@dataclass(frozen=True)
class ShapeBank:
    encoder: dict[str, torch.Tensor]
    points: dict[str, list[torch.Tensor]]  # by "kind/outline": partial views in the unit box
    features: dict[str, torch.Tensor]  # the encoder's output for each

    def save(self, path: Path) -> None:
        torch.save(vars(self), path)

    @staticmethod
    def load(path: Path) -> "ShapeBank":
        return ShapeBank(**torch.load(path, weights_only=True))

    @torch.no_grad()
    def read_by(self, ap: AttributePerception) -> "ShapeBank":
        """With that encoder's features."""
        features = {key: ap.shapes(_voxels([view.numpy() for view in views])) for key, views in self.points.items()}
        return ShapeBank(ap.encoder.state_dict(), self.points, features)

    def features_of(self, observation: Observation, rng: random.Random) -> torch.Tensor:
        """(N, channels), as AP would give for the observed objects."""
        features = torch.zeros(len(observation.scene.objects), ROBOT.ap_channels[-1])
        if observation.mapped:
            items = observation.room.items
            for index, seen in enumerate(observation.scene.objects):
                if not seen.is_structure:
                    views = (
                        self.features.get(f"{items[index].kind.name}/{items[index].outline}")
                        if index < len(items)
                        else None
                    )
                    views = rng.choice(list(self.features.values())) if views is None else views
                    features[index] = views[rng.randrange(len(views))]
        return features

    def with_points(self, observation: Observation, rng: random.Random) -> Scene:
        """The observed scene with a cloud for each object, for presets that train AP on raw points."""
        objects = []
        for seen, item in zip(observation.scene.objects, observation.room.items, strict=False):
            unit = rng.choice(self.points.get(f"{item.kind.name}/{item.outline}", self.points["object/None"])).numpy()
            colors = np.tile(np.array(seen.color or (128, 128, 128), np.uint8), (len(unit), 1))
            objects.append(replace(seen, cloud=Cloud(seen.box.to_map(unit * seen.box.size), colors)))
        cloud = Cloud.joined([item.cloud for item in objects if item.cloud])
        return replace(observation.scene, objects=tuple(objects), cloud=cloud)


def _partial_view(points: np.ndarray, size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What a mapper keeps of unit-box points: the outer surface from a few sides, noisy, perhaps without the legs."""
    seen = np.zeros(len(points), bool)
    for _ in range(rng.integers(1, 5)):
        turn, tilt = rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.1)
        toward = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
        across = np.linalg.svd(toward[None])[2][1:]
        pixel = (np.floor(points @ across.T * 14).astype(int) + 16) @ [32, 1]
        nearest = np.full(1024 + 32, -np.inf)
        np.maximum.at(nearest, pixel, points @ toward)
        seen |= points @ toward > nearest[pixel] - 0.12
    kept = points[seen & (points[:, 2] > rng.choice([-0.5, -0.5, -0.4, 0.2]))]
    kept = rng.permutation(kept if len(kept) > 30 else points)[: rng.integers(250, _POINTS)] * size
    strays = rng.uniform(-0.55, 0.55, (rng.integers(0, len(kept) // 25 + 1), 3)) * size
    kept = np.vstack([kept + rng.normal(0, rng.uniform(0.002, 0.015), kept.shape), strays])
    turned = Box((0, 0, 0), (1, 1, 1), rng.uniform(0, 2 * np.pi)).to_map(kept)
    box = fit_box(turned, trim=0.01)
    return (box.to_local(turned) / box.size).astype(np.float32)


def _voxels(views: list[np.ndarray]) -> SparseVoxels:
    unit = Box((0, 0, 0), (1, 1, 1))
    return object_voxels([SceneObject(0, "", unit, cloud=Cloud(view)) for view in views], ROBOT)


@dataclass(frozen=True)
class _Batch:
    voxels: SparseVoxels
    truth: torch.Tensor  # (B, 2): kind and outline

    def to(self, device: torch.device) -> "_Batch":
        return _Batch(self.voxels.to(device), self.truth.to(device))


def train_shapes(library: MeshLibrary, schedule: Schedule, folder: Path, views_each: int = 8) -> ShapeBank:
    rng, noise = random.Random(schedule.seed), np.random.default_rng(schedule.seed)
    drawn = [kind for kind in kinds().values() if library.can_draw(kind)]
    examples: list[tuple[Kind, str | None, np.ndarray]] = []
    for kind in tqdm(drawn, "Viewing shapes"):
        for outline in sorted(set(kind.outlines)) * 10 or [None]:
            for _ in range(views_each):
                size = np.array(kind.size) * [noise.uniform(*kind.wide), 1, 1]
                size[0] = size[1] if outline == "round" else size[0]
                examples.append(
                    (kind, outline, _partial_view(library.mesh(kind, outline, rng).sample(4000, noise), size, noise))
                )

    torch.manual_seed(schedule.seed)
    ap, head = AttributePerception(ROBOT), nn.Linear(ROBOT.ap_channels[-1], len(drawn) + len(OUTLINES))

    def make_batch(step: int) -> _Batch:
        picker = random.Random(step)
        chosen = picker.sample(examples, min(schedule.batch or 24, len(examples)))
        flipped = [
            (view * [picker.choice([-1, 1]), picker.choice([-1, 1]), 1])[:, picker.choice([[0, 1, 2], [1, 0, 2]])]
            for *_, view in chosen
        ]
        return _Batch(
            _voxels(flipped),
            torch.tensor([(drawn.index(kind), OUTLINES.index(outline)) for kind, outline, _ in chosen]),
        )

    def losses(batch: _Batch) -> Losses:
        kind, outline = head(ap.shapes(batch.voxels)).split([len(drawn), len(OUTLINES)], dim=1)
        outlined = batch.truth[:, 1] > 0
        right = ((outline[:, 1:].argmax(dim=1) + 1 == batch.truth[:, 1]) & outlined).sum() / outlined.sum().clamp(min=1)
        loss = 0.2 * nn.functional.cross_entropy(kind, batch.truth[:, 0]) + nn.functional.cross_entropy(
            outline, batch.truth[:, 1]
        )
        return {"loss": loss, "outline_right": right}

    fit(nn.ModuleList([ap.encoder, head]), make_batch, losses, schedule, folder)
    views = defaultdict(list)
    for kind, outline, view in examples:
        views[f"{kind.name}/{outline}"].append(torch.from_numpy(view))
    return ShapeBank({}, dict(views), {}).read_by(ap)

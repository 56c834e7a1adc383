"""Rendered frames as superpixel graphs with their truth. The frozen encoder runs once, and its output is kept."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception.segmentation.superpixels import PATCHES, Graph, superpixel_graph
from refer_nodes.perception.surface import surface_of
from training.cache import Tensors, cached_rooms
from training.rendering.library import MeshLibrary
from training.rendering.raycast import camera_with, random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.furnish import furnished_room
from training.rooms.kinds import kinds

_VIEWS = 4


@dataclass(frozen=True)
class Example:
    graph: Graph
    classes: torch.Tensor  # (V,)
    weights: torch.Tensor  # (V,): more for a small object's superpixels, less for mixed ones
    joined: torch.Tensor  # (E,) mask

    def to(self, device: torch.device) -> "Example":
        return Example(self.graph.to(device), self.classes.to(device), self.weights.to(device), self.joined.to(device))


def _room_examples(library: MeshLibrary, encoder: PatchEncoder, rng: random.Random) -> list[Tensors]:
    room, names = furnished_room(rng, allowed=library.can_draw), list(kinds())
    caster, examples = VariedCaster(room, library, rng), []
    classes = np.array([names.index(item.kind.name) for item in room.items])
    # All walls count as one thing.
    identity = np.array([-1 if item.kind.name == "wall" else index for index, item in enumerate(room.items)])
    for _ in range(_VIEWS):
        pose = random_viewpoint(room, rng)
        rendering = caster.render(camera_with(336, 252, rng.uniform(48, 90)), pose)
        surface = surface_of(rendering.frame, pose, 6.0)
        superpixels, graph = superpixel_graph(surface, encoder(rendering.frame.color, PATCHES)[1], rng.gauss(0, 0.015))
        cells = surface.sampled(rendering.instances)
        votes = np.zeros((len(graph.nodes), len(classes)))
        np.add.at(votes, (superpixels[cells >= 0], cells[cells >= 0]), 1)
        item, purity = votes.argmax(axis=1), votes.max(axis=1) / np.bincount(superpixels.ravel())
        here, there = graph.ends.view(2, 2, -1)[:, 0].numpy()
        examples.append(
            {
                **vars(replace(graph, looks=graph.looks.half())),
                "classes": torch.from_numpy(classes[item]),
                "weights": torch.from_numpy(purity**2 / np.bincount(item)[item] ** 0.4).float(),
                "joined": torch.from_numpy(identity[item[here]] == identity[item[there]]),
            }
        )
    return examples


def rendered_examples(rooms: int, library: MeshLibrary, seed: int, device: str, folder: Path) -> list[Example]:
    examples = []
    for saved in cached_rooms(rooms, partial(_room_examples, library, PatchEncoder(device)), "segmenter", seed, folder):
        truth = [saved.pop(name) for name in ("classes", "weights", "joined")]
        examples.append(Example(Graph(**saved), *truth))
    return examples


@dataclass
class Batches:
    examples: Sequence[Example]
    seed: int = 0
    size: int = 4

    def __call__(self, step: int) -> Example:
        rng = random.Random(f"{self.seed} {step}")
        chosen = rng.choices(self.examples, k=self.size)
        noise = torch.Generator().manual_seed(rng.getrandbits(32))
        graphs = []
        for graph in (example.graph for example in chosen):
            nodes = graph.nodes.clone()
            nodes[:, :3] *= rng.random() > 0.2  # the floor has not been seen yet
            # A camera shifts all of a frame's features one way.
            shift = 0.5 * torch.randn(graph.looks.shape[1], generator=noise)
            graphs.append(replace(graph, looks=graph.looks.float() + shift, nodes=nodes))
        return Example(
            Graph.joined(graphs),
            *(torch.cat([getattr(example, name) for example in chosen]) for name in ("classes", "weights", "joined")),
        )

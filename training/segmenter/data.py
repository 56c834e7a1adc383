"""Rendered frames as superpixel graphs with their truth. The frozen encoder runs once, and its output is kept."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from refer_nodes.geometry.camera import Camera
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception.segmentation.superpixels import PATCHES, Graph, superpixel_graph
from refer_nodes.perception.surface import surface_of
from training.cache import Tensors
from training.rendering.library import MeshLibrary
from training.rendering.raycast import Rendering, camera_with, random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.furnish import furnished_room
from training.rooms.kinds import kinds

VIEWS = 4
_HEIGHTS = (0.25, 0.9), (0.9, 1.7)  # of a small robot's camera, and of a tall one's or a person's


@dataclass(frozen=True)
class Example:
    graph: Graph
    classes: torch.Tensor  # (V,)
    weights: torch.Tensor  # (V,): more for a small object's superpixels, less for mixed ones
    joined: torch.Tensor  # (E,) mask

    def to(self, device: torch.device) -> "Example":
        return Example(self.graph.to(device), self.classes.to(device), self.weights.to(device), self.joined.to(device))


def example_of(rendering: Rendering, names: Sequence[str], encoder: PatchEncoder, rng: random.Random) -> Tensors:
    """`names` holds the kind of each instance."""
    frame = rendering.frame
    assert frame.map_from_camera is not None
    classes = np.array([list(kinds()).index(name) for name in names])
    # All walls count as one thing.
    identity = np.array([-1 if name == "wall" else index for index, name in enumerate(names)])
    surface = surface_of(frame, frame.map_from_camera, 6.0)
    superpixels, graph = superpixel_graph(surface, encoder(frame.color, PATCHES)[1], rng.gauss(0, 0.015))
    cells = surface.sampled(rendering.instances)
    votes = np.zeros((len(graph.nodes), len(classes)))
    np.add.at(votes, (superpixels[cells >= 0], cells[cells >= 0]), 1)
    item, purity = votes.argmax(axis=1), votes.max(axis=1) / np.bincount(superpixels.ravel())
    here, there = graph.ends.view(2, 2, -1)[:, 0].numpy()
    return {
        **vars(replace(graph, looks=graph.looks.half())),
        "classes": torch.from_numpy(classes[item]),
        "weights": torch.from_numpy(purity**2 / np.bincount(item)[item] ** 0.4).float(),
        "joined": torch.from_numpy(identity[item[here]] == identity[item[there]]),
    }


def random_camera(rng: random.Random) -> Camera:
    return camera_with(336, 252, rng.uniform(48, 90))


def room_examples(library: MeshLibrary, encoder: PatchEncoder, rng: random.Random) -> list[Tensors]:
    room = furnished_room(rng, allowed=library.can_draw)
    caster, names, examples = VariedCaster(room, library, rng), [item.kind.name for item in room.items], []
    for _ in range(VIEWS):
        pose = random_viewpoint(room, rng, rng.choices(_HEIGHTS, (1, 4))[0])
        examples.append(example_of(caster.render(random_camera(rng), pose), names, encoder, rng))
    return examples


def restored(saved: Tensors) -> Example:
    truth = [saved.pop(name) for name in ("classes", "weights", "joined")]
    return Example(Graph(**saved), *truth)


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

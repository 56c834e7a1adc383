"""Putting a piece of furniture together from blocks, cushions and bowls."""

import itertools
import random
from collections.abc import Callable, Sequence

import numpy as np
import trimesh

from refer_nodes.geometry.boxes import Box, Vector3, yaw_rotation
from training.rendering.mesh import Mesh

Span = tuple[float, float]
_CUBE = trimesh.creation.box()
_DRUM = trimesh.creation.cylinder(radius=0.5, height=1, sections=14)
_BALL = trimesh.creation.icosphere(2, radius=1)
_SOLIDS = {
    name: (np.array(solid.vertices), np.array(solid.faces))
    for name, solid in {"cube": _CUBE, "drum": _DRUM, "ball": _BALL}.items()
}
_LOWER_HALF = _SOLIDS["ball"][1][_BALL.triangles_center[:, 2] < 0]


def about(middle: float, length: float) -> Span:
    return middle - length / 2, middle + length / 2


def inset(span: Span, margin: float) -> Span:
    return span[0] + margin, span[1] - margin


def divided(span: Span, count: int) -> list[Span]:
    return list(itertools.pairwise(np.linspace(*span, count + 1).tolist()))


def ends(span: Span, thickness: float) -> list[Span]:
    return [(span[0], span[0] + thickness), (span[1] - thickness, span[1])]


def uncovered(first: Span, second: Span, holes: Sequence[tuple[Span, Span]]) -> list[tuple[Span, Span]]:
    """Rectangles that fill a rectangle, but for the holes."""
    cuts = [
        sorted({*span, *(min(max(edge, span[0]), span[1]) for hole in holes for edge in hole[axis])})
        for axis, span in enumerate((first, second))
    ]
    return [
        (one, other)
        for one, other in itertools.product(*map(itertools.pairwise, cuts))
        if not any(a[0] < sum(one) / 2 < a[1] and b[0] < sum(other) / 2 < b[1] for a, b in holes)
    ]


class Piece:
    """In metres: x runs across, the front faces -y, and the underside is at z = 0. Parts may stick out of `size`."""

    def __init__(self, size: Vector3, paint: Sequence[float], rng: random.Random, outline: str | None = None) -> None:
        self.width, self.depth, self.height = size
        self.outline = outline
        self.x, self.y, self.z = about(0, self.width), about(0, self.depth), (0.0, self.height)
        self.front, self.back = self.y
        self.rng, self.noise = rng, np.random.default_rng(rng.getrandbits(32))
        self.paint = np.array(paint, float)
        self.parts: list[Mesh] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def any_color(self) -> np.ndarray:
        gray = self.rng.uniform(20, 235)
        return gray + self.rng.random() ** 2 * (self.noise.uniform(0, 255, 3) - gray)

    def _add(self, vertices: np.ndarray, faces: np.ndarray, spans: Sequence[Span], lean: float = 0.0) -> None:
        low, high = np.array(spans).T
        vertices = vertices * (high - low) + (low + high) / 2
        vertices[:, 1] += lean * (vertices[:, 2] - low[2])
        self.parts.append(Mesh(vertices, faces, np.broadcast_to(self.paint, (len(faces), 3))))

    def block(self, x: Span, y: Span, z: Span, lean: float = 0.0) -> None:
        """`lean` is metres backwards for each metre up."""
        self._add(*_SOLIDS["cube"], (x, y, z), lean)

    def drum(self, x: Span, y: Span, z: Span, top: float = 1.0) -> None:
        """`top` is the upper end's width, as a share of the lower's."""
        vertices, faces = _SOLIDS["drum"]
        self._add(vertices * np.where(vertices[:, 2:] > 0, [top, top, 1], 1), faces, (x, y, z))

    def cushion(self, x: Span, y: Span, z: Span, lean: float = 0.0, roundness: float = 0.3, lumps: float = 0.0) -> None:
        """`roundness` runs from 0, a block, to 1, an egg. `lumps` is a share of the size."""
        vertices, faces = _SOLIDS["ball"]
        bumps = np.sin(vertices @ self.noise.normal(0, 3, (3, 3)) + self.noise.uniform(0, 6, 3))
        self._add(np.sign(vertices) * np.abs(vertices) ** roundness / 2 + lumps * bumps, faces, (x, y, z), lean)

    def bowl(self, x: Span, y: Span, z: Span, roundness: float) -> None:
        vertices = _SOLIDS["ball"][0]
        shaped = np.sign(vertices) * np.abs(vertices) ** roundness * [0.5, 0.5, 1] + [0, 0, 0.5]
        self._add(shaped.clip(max=0.5), _LOWER_HALF, (x, y, z))

    def sheet(self, points: np.ndarray) -> None:
        """Through a (rows, columns, 3) grid."""
        index = np.arange(points.size // 3).reshape(points.shape[:2])
        corners = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
        self.parts.append(
            Mesh.plain(points.reshape(-1, 3), np.vstack([corners[:, :3], corners[:, [0, 2, 3]]]), self.paint)
        )

    def legs(self, height: float, thickness: float, margin: float = 0.0) -> None:
        for x, y in itertools.product(*(ends(inset(span, margin), thickness) for span in (self.x, self.y))):
            self.block(x, y, (0, height))

    def turn(self, first: int, angle: float, pivot: Span = (0.0, 0.0)) -> None:
        """The parts from number `first` on, about an upright axis."""
        middle, rotation = np.array([*pivot, 0.0]), yaw_rotation(angle).T
        self.parts[first:] = [
            Mesh((part.vertices - middle) @ rotation + middle, part.faces, part.colors) for part in self.parts[first:]
        ]

    def section(self, design: Callable[["Piece"], None], box: Box) -> None:
        """A whole design, as a part of this one."""
        design(part := Piece(box.size, self.paint.tolist(), self.rng))
        self.parts.append(part.placed(box))

    def placed(self, box: Box) -> Mesh:
        mesh = Mesh.joined(self.parts)
        return Mesh(box.to_map(mesh.vertices - [0, 0, box.size[2] / 2]), mesh.faces, mesh.colors)

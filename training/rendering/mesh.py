"""Triangle meshes with a colour for each face."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from refer_nodes.geometry.boxes import Box


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)
    colors: np.ndarray  # (F, 3) RGB, 0 to 255

    @staticmethod
    def plain(vertices: np.ndarray, faces: np.ndarray, color: np.ndarray) -> "Mesh":
        return Mesh(np.asarray(vertices), np.asarray(faces), np.tile(color, (len(faces), 1)))

    @staticmethod
    def joined(meshes: Sequence["Mesh"]) -> "Mesh":
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        return Mesh(
            np.concatenate([mesh.vertices for mesh in meshes]),
            np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
            np.concatenate([mesh.colors for mesh in meshes]),
        )

    def in_unit_box(self) -> "Mesh":
        low, high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        return replace(self, vertices=(self.vertices - (low + high) / 2) / (high - low).clip(min=1e-6))

    def placed(self, box: Box) -> "Mesh":
        """A unit mesh, stretched to fill the box."""
        return replace(self, vertices=box.to_map(self.vertices * box.size))

    def face_vectors(self, faces: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Normals whose length is twice the face's area."""
        first, second, third = self.vertices[self.faces[faces]].transpose(1, 0, 2)
        return np.cross(second - first, third - first)

    @cached_property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.face_vectors(), axis=1) / 2

    @cached_property
    def _main_materials(self) -> np.ndarray:
        """A face mask of the largest materials, which together cover most of the surface."""
        _, material = np.unique(self.colors @ [65536, 256, 1], return_inverse=True)
        area = np.bincount(material, self.areas)
        order = np.argsort(-area)
        return np.isin(material, order[: np.searchsorted(area[order].cumsum(), 0.75 * area.sum()) + 1])

    def repainted(self, paint: np.ndarray) -> "Mesh":
        return replace(self, colors=np.where(self._main_materials[:, None], paint, self.colors))

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, 3) points spread evenly over the surface."""
        faces = rng.choice(len(self.faces), count, p=self.areas / self.areas.sum())
        return (self.vertices[self.faces[faces]] * rng.dirichlet([1, 1, 1], count)[..., None]).sum(axis=1)

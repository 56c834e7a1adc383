"""Colour, depth and instance images of a generated room, ray-cast with Embree."""

import math
import random
from dataclasses import dataclass

import numpy as np
from embreex import mesh_construction, rtcore_scene

from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.transforms import looking
from training.rendering.library import MeshLibrary
from training.rendering.mesh import Mesh
from training.rooms.colors import draw_light
from training.rooms.room import Item, Room

_KEEPS_ITS_COLORS = ("plant",)


@dataclass(frozen=True)
class Rendering:
    frame: Frame
    instances: np.ndarray  # (H, W) index into the room's items, or -1


@dataclass(frozen=True)
class Hits:
    """What each of a picture's rays met. A ray that met nothing has a depth of 0."""

    shape: tuple[int, int]
    rays: np.ndarray
    depth: np.ndarray
    points: np.ndarray
    normals: np.ndarray  # towards the camera
    faces: np.ndarray
    items: np.ndarray


def camera_with(width: int, height: int, horizontal_degrees: float) -> Camera:
    focal = width / 2 / math.tan(math.radians(horizontal_degrees) / 2)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def random_viewpoint(room: Room, rng: random.Random, heights: tuple[float, float] = (0.9, 1.7)) -> np.ndarray:
    """`map_from_camera` from a free spot, looking near some object."""
    things = [item for item in room.items if not item.is_structure] or room.items
    for _ in range(30):
        position = np.array([*(rng.uniform(-0.45, 0.45) * side for side in room.size[:2]), rng.uniform(*heights)])
        toward = rng.choice(things).box.center - position
        if np.linalg.norm(toward[:2]) > 1.5 and not any(item.box.contains(position, 0.25) for item in things):
            break
    pitch = -math.atan2(toward[2], float(np.linalg.norm(toward[:2])))
    return looking(
        position.tolist(), math.atan2(toward[1], toward[0]) + rng.gauss(0, 0.15), 0.5 * pitch + rng.uniform(0.05, 0.25)
    )


class RayCaster:
    def __init__(self, room: Room, library: MeshLibrary, rng: random.Random, light: np.ndarray | None = None) -> None:
        meshes = [self._mesh(item, library) for item in room.items]
        self._mesh_of_all = Mesh.joined(meshes)
        self._item_of_face = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
        self._normals = unit(self._mesh_of_all.face_vectors() * 1e6)
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(
            self._scene, self._mesh_of_all.vertices.astype(np.float32), self._mesh_of_all.faces.astype(np.int32)
        )
        self._light = draw_light(rng) if light is None else light
        self._lamps = np.array(
            [[*(rng.uniform(-0.3, 0.3) * side for side in room.size[:2]), room.size[2] - 0.35] for _ in range(2)]
        )
        self._noise = np.random.default_rng(rng.getrandbits(32))
        self._grain = self._noise.normal(0, 14, (len(meshes), 3))  # each item's faint stripes, as a wave vector

    def _mesh(self, item: Item, library: MeshLibrary) -> Mesh:
        # Seeded by the paint, which the items of a matching set share.
        mesh = library.mesh(item.kind, item.outline, random.Random(str(item.paint)))
        return (mesh if item.kind.name in _KEEPS_ITS_COLORS else mesh.repainted(np.array(item.paint))).placed(item.box)

    def _cast(self, origins: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each ray's face, or -1, and its length in multiples of the direction."""
        origins = np.ascontiguousarray(np.broadcast_to(origins, directions.shape), np.float32)
        hits = self._scene.run(origins, np.ascontiguousarray(directions, np.float32), output=1)
        return hits["primID"], hits["tfar"]

    def render(self, camera: Camera, map_from_camera: np.ndarray, stamp: float = 0.0, noise: float = 1.0) -> Rendering:
        origin, rays = map_from_camera[:3, 3], camera.rays().reshape(-1, 3) @ map_from_camera[:3, :3].T
        faces, depth = self._cast(origin, rays)
        depth, normals = np.where(faces >= 0, depth, 0), self._normals[faces]
        normals *= -np.sign((normals * rays).sum(axis=1, keepdims=True))
        shape = (camera.height, camera.width)
        hits = Hits(shape, rays, depth, origin + rays * depth[:, None], normals, faces, self._item_of_face[faces])
        frame = Frame(
            self._color(hits, noise).clip(0, 255).astype(np.uint8).reshape(*shape, 3),
            self._depth(hits, noise).reshape(shape).astype(np.float32),
            camera,
            map_from_camera,
            stamp,
        )
        return Rendering(frame, np.where(faces >= 0, hits.items, -1).reshape(shape))

    def _albedo(self, hits: Hits) -> np.ndarray:
        return self._mesh_of_all.colors[hits.faces]

    def _color(self, hits: Hits, noise: float) -> np.ndarray:
        points, normals = hits.points, hits.normals
        shade = 0.42 + 0.08 * normals[:, 2] + 0.18 * np.abs((normals * unit(hits.rays)).sum(axis=1))
        for lamp in self._lamps:
            blocker, along = self._cast(points + 0.01 * normals, lamp - points)
            shade += 0.27 * ((blocker < 0) | (along > 1)) * (normals * unit(lamp - points)).sum(axis=1).clip(min=0)
        shade *= (1 + 0.025 * np.sin((points * self._grain[hits.items]).sum(axis=1))) * (hits.depth > 0)
        color = self._albedo(hits) * shade[:, None] * self._light * 1.1
        return color + self._noise.normal(0, 3 * noise, color.shape)

    def _depth(self, hits: Hits, noise: float) -> np.ndarray:
        depth = hits.depth + self._noise.normal(0, 0.001 * noise, len(hits.depth)) * hits.depth**2
        return np.where(self._noise.random(len(depth)) < 0.03 * noise, 0, depth)

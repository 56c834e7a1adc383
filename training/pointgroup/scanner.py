"""Scanning a room as a hand-held camera, a lidar or a single depth frame would, with each one's faults."""

import math
import random
from dataclasses import dataclass

import numpy as np
from embreex import mesh_construction, rtcore_scene
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.transforms import looking
from refer_nodes.geometry.voxels import voxel_keys
from training.rendering.facades import FACADES
from training.rendering.mesh import Mesh
from training.rendering.textures import SIDE, Painter
from training.rooms.colors import draw_color, draw_light, draw_paint
from training.rooms.room import Room

_SPACING, _MOST_POINTS = 0.025, 120_000  # as kept; training thins them further
_RAYS = 10_000  # of one view
_UNSEEN = {"mirror": 0.7, "tv": 0.3, "monitor": 0.25, "shower": 0.4, "window": 0.4}  # the chance that it returns little


@dataclass(frozen=True)
class _Sensor:
    origins: np.ndarray  # (views, 3)
    rays: np.ndarray  # (views, rays, 3), of unit length
    reach: float
    noise: float  # metres along a ray
    fused: bool  # into a surface, which rounds edges and loses what is thin


class Scanner:
    def __init__(self, room: Room, meshes: list[Mesh], rng: random.Random) -> None:
        self._room, self._rng, self._noise = room, rng, np.random.default_rng(rng.getrandbits(32))
        self._mesh = Mesh.joined(meshes)
        self._item_of_face = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
        self._scene = rtcore_scene.EmbreeScene()
        vertices, faces = self._mesh.vertices.astype(np.float32), self._mesh.faces.astype(np.int32)
        mesh_construction.TriangleMesh(self._scene, vertices, faces)

    def scan(self) -> tuple[Cloud, np.ndarray]:
        """The points, of which any first part is a sparser scan; and the index of each one's item."""
        rng = self._rng
        sensor = rng.choices([self._hand_held, self._lidar, self._one_frame], [0.8, 0.12, 0.08])[0]()
        points, faces = self._cast(sensor)
        order = self._noise.permutation(len(points))
        order = order[np.sort(np.unique(voxel_keys(points[order], _SPACING), return_index=True)[1])][:_MOST_POINTS]
        points, faces = points[order], faces[order]
        items = self._item_of_face[faces]
        normals = unit(self._mesh.face_vectors(faces) * 1e6)
        colors, kept = self._colors(points, faces, normals), self._returned(points, items)
        points, colors, items, normals = points[kept], colors[kept], items[kept], normals[kept]
        if sensor.fused and len(points) > 100:
            return self._fused(points, colors, items, normals)
        return Cloud(points, colors.astype(np.uint8)), items

    def _waves(self, points: np.ndarray, length: float, channels: int = 1) -> np.ndarray:
        """(N, channels) of smooth noise with unit spread, whose features are about `length` metres across."""
        waves = self._noise.normal(0, 2 / length, (3, 12)).astype(np.float32)
        phases = points.astype(np.float32) @ waves + self._noise.uniform(0, 7, 12).astype(np.float32)
        return np.sin(phases) @ self._noise.normal(0, 6**-0.5, (12, channels)).astype(np.float32)

    def _stations(self, count: int, heights: tuple[float, float]) -> np.ndarray:
        """Where one can stand: clear of the furniture, and not behind the two walls that cut off a corner."""
        width, depth, _ = self._room.size
        spots = self._noise.uniform(
            (-width / 2 + 0.3, -depth / 2 + 0.3, heights[0]),
            (width / 2 - 0.3, depth / 2 - 0.3, heights[1]),
            (8 * count, 3),
        )
        free, behind = np.ones(len(spots), bool), np.zeros(len(spots), int)
        for item in self._room.items:
            if item.kind.name == "wall":
                x, y, _ = item.box.to_local(spots).T
                behind += (np.abs(x) < item.box.size[0] / 2 + 0.1) & (y > -0.2)
                free &= ~item.box.contains(spots, 0.2) & (behind < 2)
            elif item.box.volume > 0.1:
                free &= ~item.box.contains(spots, 0.2)
        return spots[np.argsort(~free, kind="stable")][np.arange(count) % max(1, int(free.sum()))]

    def _views(self, origins: np.ndarray, rays: int, field: float) -> np.ndarray:
        """Half look at some object, and the rest anywhere; mostly downwards."""
        rng, things = self._rng, [item for item in self._room.items if not item.is_structure]
        highest, directions = rng.uniform(-0.35, 0.3), []
        for origin in origins:
            heading, pitch = rng.uniform(0, 2 * math.pi), rng.uniform(highest, 0.85)
            if things and (rng.random() < 0.5 or len(origins) == 1):
                x, y, z = rng.choices(things, [item.box.volume**0.4 for item in things])[0].box.center - origin
                heading, pitch = math.atan2(y, x), 0.8 * math.atan2(-z, math.hypot(x, y)) + rng.gauss(0.05, 0.1)
            image = self._noise.uniform(-1, 1, (rays, 3)) * [field, 0.75 * field, 0] + [0, 0, 1]
            directions.append(image @ looking(origin, heading, pitch)[:3, :3].T)
        return unit(np.array(directions))

    def _hand_held(self) -> _Sensor:
        rng, (width, depth, _) = self._rng, self._room.size
        origins = self._stations(min(80, round((20 + width * depth) * rng.uniform(0.5, 1.6))), (1.0, 1.8))
        rays, reach = self._views(origins, _RAYS, rng.uniform(0.55, 0.75)), rng.uniform(3.2, 5.5)
        return _Sensor(origins, rays, reach, rng.uniform(0, 0.008), fused=rng.random() < 0.8)

    def _one_frame(self) -> _Sensor:
        rng, origins = self._rng, self._stations(1, (0.4, 1.7))
        return _Sensor(
            origins, self._views(origins, 80_000, rng.uniform(0.55, 0.95)), 6.0, rng.uniform(0, 0.012), False
        )

    def _lidar(self) -> _Sensor:
        """From a robot's back or a tripod, in rings."""
        rng, height = self._rng, self._rng.uniform(0.3, 1.6)
        origins = self._stations(rng.randint(3, 24), (height, height + 0.01))
        shape, rings = (len(origins), 250_000 // len(origins)), rng.choice([16, 32, 64, 256])
        up = (self._noise.integers(rings, size=shape) / rings * 2 - 1) * rng.uniform(0.3, 1.0)
        around = self._noise.uniform(0, 2 * math.pi, shape)
        rays = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], axis=-1)
        return _Sensor(origins, rays, 30.0, rng.uniform(0.002, 0.02), fused=False)

    def _cast(self, sensor: _Sensor) -> tuple[np.ndarray, np.ndarray]:
        rng, each = self._rng, sensor.rays.shape[1]
        origins, rays = (
            np.repeat(sensor.origins, each, axis=0).astype(np.float32),
            sensor.rays.reshape(-1, 3).astype(np.float32),
        )
        hits = self._scene.run(origins, rays, output=1)
        slant = np.abs(np.einsum("ij,ij->i", hits["Ng"], rays)) / (np.linalg.norm(hits["Ng"], axis=1) + 1e-20)
        seen = np.flatnonzero((hits["primID"] >= 0) & (hits["tfar"] < sensor.reach) & (slant > rng.uniform(0.03, 0.25)))
        drift = self._noise.normal(0, rng.uniform(0, 0.008), sensor.origins.shape)  # of each view's pose
        ranges = hits["tfar"][seen] + self._noise.normal(0, sensor.noise, len(seen))
        ranges -= sensor.fused * rng.uniform(0, 0.015)  # fusing fattens things
        return origins[seen] + drift[seen // each] + rays[seen] * ranges[:, None], hits["primID"][seen]

    def _returned(self, points: np.ndarray, items: np.ndarray) -> np.ndarray:
        """A mask without holes: in dark and shiny things, anywhere, and beyond where the scan went."""
        rng, room = self._rng, self._room
        blind = [
            rng.random() < _UNSEEN.get(item.kind.name, 0.15 if max(item.paint) < 60 else 0.02) for item in room.items
        ]
        blind_share = np.array([rng.uniform(1.0, 3.2) * one for one in blind])
        holes = self._waves(points, rng.uniform(0.15, 0.7))[:, 0] + blind_share[items] > rng.uniform(1.7, 3.8)
        # From above, little is seen of dark legs and undersides.
        lowest = np.array([rng.uniform(0.1, 0.7) * min(item.box.top, 1) * (rng.random() < 0.25) for item in room.items])
        lowest[[item.is_structure for item in room.items]] = 0
        holes |= (lowest[items] > 0) & (points[:, 2] < lowest[items] * (1 + 0.4 * self._waves(points, 0.3)[:, 0]))
        highest = rng.choice([9.0, room.size[2] - 0.1, rng.uniform(1.7, 2.6)])
        outside = (np.abs(points[:, :2]) - np.array(room.size[:2]) / 2).max(axis=1) > rng.uniform(0.4, 1.5)
        for _ in range(rng.choice([0, 0, 0, 1, 2])):  # a side that was left out
            toward = points[:, :2] @ unit(self._noise.normal(size=2)) + 0.2 * self._waves(points, 1.0)[:, 0]
            outside |= toward > rng.uniform(0.5, 0.95) * toward.max(initial=0)
        return ~holes & ~outside & (points[:, 2] + 0.12 * self._waves(points, 0.8)[:, 0] < highest)

    def _colors(self, points: np.ndarray, faces: np.ndarray, normals: np.ndarray) -> np.ndarray:
        rng, items, colors = self._rng, self._item_of_face[faces], self._mesh.colors[faces].astype(np.float32)
        painter = Painter(None, rng)
        for index, item in enumerate(self._room.items):
            own = np.flatnonzero(items == index)
            if item.kind.name in FACADES and rng.random() < 0.8:
                shares = (item.box.to_local(points[own]) / item.box.size * [1, 1, -1] + 0.5).clip(0, 0.999)
                facade = FACADES[item.kind.name](painter, np.array(item.paint))
                colors[own] = facade[tuple((shares[:, [2, 0]] * SIDE).astype(int).T)]
            if item.kind.name not in ("floor", "door") and rng.random() < (0.12 if item.is_structure else 0.4):
                # A second material: its top, its lower part, or a pattern.
                low = points[own, 2] < item.box.bottom + rng.uniform(0.2, 0.9) * item.box.size[2]
                patches = self._waves(points[own], rng.uniform(0.05, 0.4))[:, 0] > rng.uniform(0, 1.5)
                part = rng.choice([np.abs(normals[own, 2]) > 0.7, low, low, patches & (not item.is_structure)])
                colors[own[part]] = draw_paint(draw_color(item.kind.palette, rng), rng)
        mottling = self._noise.exponential(0.07, len(self._room.items))[items, None]
        colors *= 1 + mottling * (self._waves(points, 0.12) + 0.25 * self._waves(points, 0.25, 3))
        # Views of unlike exposure leave patches.
        shade = (
            rng.uniform(0.05, 0.4) * self._waves(points, 1.5)
            + rng.uniform(0, 0.1) * self._waves(points, 0.4)
            + rng.uniform(0, 0.07) * self._waves(points, 2.0, 3)
            + 0.25 * np.abs(normals @ unit(self._noise.normal(size=3)))[:, None]
        )
        return (colors * np.exp(shade - 0.25) * draw_light(rng)).clip(0, 255)

    def _fused(
        self, points: np.ndarray, colors: np.ndarray, items: np.ndarray, normals: np.ndarray
    ) -> tuple[Cloud, np.ndarray]:
        rng, count = self._rng, self._rng.randint(4, 12)
        distances, near = KDTree(points, balanced_tree=False, compact_nodes=False).query(points, count)
        points = points + rng.uniform(0.5, 1) * (points[near].mean(axis=1) - points)
        points += rng.uniform(0, 0.008) * self._waves(points, 0.12, 3) + rng.uniform(0, 0.015) * self._waves(
            points, 0.9, 3
        )
        # A simplified mesh keeps its vertices where it bends.
        bend = 1 - np.abs(np.einsum("nkj,nj->nk", normals[near], normals)).mean(axis=1)
        order = np.argsort(self._noise.exponential(size=len(points)) / (1 + rng.uniform(0, 6) * bend))
        order = order[distances[order, -1] < rng.uniform(1.8, 3.5) * np.median(distances[:, -1])]
        return Cloud(points[order], colors[near[order, : rng.randint(2, 6)]].mean(axis=1).astype(np.uint8)), items[
            order
        ]

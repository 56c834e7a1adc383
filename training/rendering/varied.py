"""Lights and cameras as unlike each other as real ones are, so that a network learns what they share."""

import random

import cv2
import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.room import unit
from training.rendering.library import MeshLibrary
from training.rendering.raycast import Hits
from training.rendering.textured import TexturedCaster
from training.rooms.room import Room

_GLASS = ("window", "mirror")


class VariedCaster(TexturedCaster):
    own_colors = 0.3

    def __init__(self, room: Room, library: MeshLibrary, rng: random.Random) -> None:
        super().__init__(room, library, rng)
        # Depth shows a door or a window set back in its wall, so its true box must reach that far.
        for item, recess in zip(room.items, self._recess, strict=True):
            back = np.array([0, recess, 0])
            item.box = Box(vector3(item.box.to_map(back / 2)), vector3(item.box.size + back), item.box.yaw)

    def _color(self, hits: Hits, noise: float) -> np.ndarray:
        rng, normals = self._rng, hits.normals
        lamp = np.array([*(rng.uniform(-0.4, 0.4) * side for side in self._room.size[:2]), rng.uniform(1.6, 2.3)])
        toward, lifted = lamp - hits.points, hits.points + 0.01 * normals
        blocker, along = self._cast(lifted, toward)
        lit = _blurred((blocker < 0) | (along > 1), hits.shape, rng.uniform(0.5, 5))
        # One ray into the sky of each second pixel, blurred, darkens corners as bounced light does.
        around = unit(normals[::2] + unit(self._noise.normal(size=normals[::2].shape)))
        blocker, along = self._cast(lifted[::2], around)
        openness = _blurred(np.repeat(np.where(blocker < 0, 1, along.clip(0, 0.8) / 0.8), 2), hits.shape, 3.0)
        falloff = 1 / (1 + rng.uniform(0, 0.15) * (toward**2).sum(axis=1))
        direct = lit * falloff * (normals * unit(toward)).sum(axis=1).clip(min=0)
        shade = (0.5 + 0.1 * normals @ unit(self._noise.normal(size=3))) * (0.25 + 0.75 * openness)
        shade += rng.uniform(0.1, 1.0) * direct
        shine = (normals * unit(unit(toward) - unit(hits.rays))).sum(axis=1).clip(min=0) ** 40
        glowing = np.array([item.kind.name == "window" for item in self._room.items])[hits.items]
        color = self._albedo(hits) * np.where(glowing, 0.9, shade)[:, None]
        color += (rng.uniform(0, 90) * shine * lit)[:, None]
        return self._photographed((color * self._light).reshape(*hits.shape, 3).astype(np.float32)).reshape(-1, 3)

    def _photographed(self, color: np.ndarray) -> np.ndarray:
        rng = self._rng
        exposed = (color * (rng.uniform(0.38, 0.75) / (color.mean() + 25))).clip(0, 1) ** rng.uniform(0.7, 1.4) * 255
        gray = exposed.mean(axis=2, keepdims=True)
        exposed = gray + rng.uniform(0.6, 1.4) * (exposed - gray)
        smear = rng.choice([0, 0, 0, 1, 2.5]) * rng.random()
        exposed = cv2.GaussianBlur(exposed, (0, 0), rng.uniform(0.4, 0.8) + smear, sigmaY=rng.uniform(0.4, 0.8))
        exposed += self._noise.standard_normal(exposed.shape, np.float32) * rng.uniform(0, 4)
        packed = cv2.imencode(".jpg", exposed.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))

    def _depth(self, hits: Hits, noise: float) -> np.ndarray:
        rng, items = self._rng, self._room.items
        slant = np.abs((hits.normals * hits.rays).sum(axis=1))
        depth = (hits.depth + self._recess[hits.items] / slant.clip(min=0.3) * (hits.depth > 0)).reshape(hits.shape)
        roughness = rng.choice([0.0, 0.5, 1.0, 1.0, 2.5])
        if not roughness:  # as from a simulator
            return depth.ravel()
        if rng.random() < 0.5:  # fused or filtered depth is smooth, and its edges are off
            shift = [3 * _blurred(self._noise.normal(size=depth.size), hits.shape, 5) * 8 for _ in range(2)]
            rows, columns = (np.indices(hits.shape) + np.reshape(shift, (2, *hits.shape))).astype(np.float32)
            depth = cv2.remap(depth, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        ripple = _blurred(self._noise.normal(size=depth.size), hits.shape, 2.5) * 9
        depth = depth.ravel() + 0.001 * roughness * ripple * depth.ravel() ** 2
        # Black things, glass and glancing surfaces often return nothing.
        blind = [
            rng.random() < (0.6 if item.kind.name in _GLASS else 0.3 if max(item.paint) < 60 else 0.01)
            and not item.is_structure
            for item in items
        ]
        lost = 3.5 * np.array(blind)[hits.items] + 2 * (slant < 0.15) + 2.5 * (depth > rng.uniform(3.5, 9))
        lost += _blurred(self._noise.normal(size=depth.size), hits.shape, 6) * 21
        return np.where(lost > rng.uniform(1.8, 3.0), 0, depth)


def _blurred(values: np.ndarray, shape: tuple[int, int], sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values[: shape[0] * shape[1]].reshape(shape).astype(np.float32), (0, 0), sigma).ravel()

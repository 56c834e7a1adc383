"""Rooms with textures and facades."""

import random

import numpy as np

from refer_nodes.geometry.boxes import Box, vector3
from training.rendering.facades import FACADES
from training.rendering.library import MeshLibrary
from training.rendering.mesh import Mesh
from training.rendering.raycast import Hits, RayCaster
from training.rendering.shapes import own_shape
from training.rendering.textures import SIDE, Painter
from training.rooms.colors import draw_color, draw_paint
from training.rooms.room import Item, Room

_SET_IN_WALLS = ("door", "window")


class TexturedCaster(RayCaster):
    """It repaints some of the room's items, and sets doors and windows into their walls."""

    own_colors = 0.0  # the share of furniture models that keep their colours, whatever their item's paint

    def __init__(self, room: Room, library: MeshLibrary, rng: random.Random) -> None:
        self._rng, self._room, self._painter = rng, room, Painter(library.folder, rng)
        self._faced = {item for item in room.items if item.kind.name in FACADES and rng.random() < 0.6}
        self._faced |= {item for item in room.items if item.kind.name in FACADES and not library.models(item.kind)}
        wall = next(item for item in room.items if item.kind.name == "wall").paint
        for item in room.items:
            if item.kind.name == "floor" or (item.kind.name == "wall" and rng.random() < 0.15):
                item.paint = draw_paint(draw_color(rng.choice(["wood", "fabric"]), rng), rng)
            elif item.kind.name == "door" and rng.random() < 0.2:
                item.paint = wall
            if item.kind.name in _SET_IN_WALLS and item in self._faced:
                flush = item.box.to_map(np.array([0, item.box.size[1] / 2 - 0.005, 0]))
                item.box = Box(vector3(flush), (item.box.size[0], 0.02, item.box.size[2]), item.box.yaw)
        super().__init__(room, library, rng)
        self._patterns = [self._pattern(item) for item in room.items]
        self._facades = {
            index: FACADES[item.kind.name](self._painter, np.array(item.paint))
            for index, item in enumerate(room.items)
            if item in self._faced
        }
        self._recess = np.array([rng.uniform(0, 0.1) * (item.kind.name in _SET_IN_WALLS) for item in room.items])
        self._second_floor = self._painter.pattern(1.0) * self._painter.color() if rng.random() < 0.2 else None

    def _mesh(self, item: Item, library: MeshLibrary) -> Mesh:
        if item in self._faced:
            return own_shape("slab", None, self._rng).repainted(np.array(item.paint)).placed(item.box)
        if item.kind.name == "object" or (self._rng.random() < self.own_colors and library.models(item.kind)):
            return library.mesh(item.kind, item.outline, random.Random(str(item.paint))).placed(item.box)
        return super()._mesh(item, library)

    def _pattern(self, item: Item) -> tuple[np.ndarray, float]:
        """Gains, and their texels in a metre."""
        chance = {"floor": 0.95, "wall": 0.25, "ceiling": 0.3}.get(item.kind.name, 0.3 if item in self._faced else 0.55)
        # Seeded by the paint, so that a matching set stays one.
        rng = random.Random(str(item.paint))
        strength = rng.uniform(0.2, 0.6 if item.kind.name == "wall" else 1.2) * (rng.random() < chance)
        painter = self._painter if item.is_structure else Painter(self._painter.folder, rng)
        return painter.pattern(strength), SIDE / rng.uniform(0.5, 2.0)

    def _albedo(self, hits: Hits) -> np.ndarray:
        albedo = self._mesh_of_all.colors[hits.faces].astype(np.float32)
        order = np.argsort(hits.items, kind="stable")
        shown, starts = np.unique(hits.items[order], return_index=True)
        for index, pixels in zip(shown, np.split(order, starts[1:]), strict=True):
            item = self._room.items[index]
            local = item.box.to_local(hits.points[pixels])
            facing = np.abs(item.box.to_local(hits.normals[pixels] + item.box.center)).argmax(axis=1)
            if index in self._facades:
                shares = (local[facing == 1] / item.box.size * [1, 1, -1] + 0.5).clip(0, 0.999)
                albedo[pixels[facing == 1]] = self._facades[index][tuple((shares[:, [2, 0]] * SIDE).astype(int).T)]
            gains, density = self._patterns[index]
            texels = np.floor(local * density).astype(int) % SIDE
            at = np.where(facing == 2, texels[:, 1], texels[:, 2]), np.where(facing == 0, texels[:, 1], texels[:, 0])
            albedo[pixels] *= gains[at]
            if item.kind.name == "floor" and self._second_floor is not None:
                albedo[pixels] = np.where(local[:, :1] > 0.3, self._second_floor[at], albedo[pixels])
        return albedo

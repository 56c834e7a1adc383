"""From where an object is seen well: its open sides, and what stands in the way."""

import math

import numpy as np

from refer_nodes.dialogue.floor_grid import CELL, FloorGrid, has_trait, layers
from refer_nodes.geometry.boxes import Box, yaw_rotation
from refer_nodes.scene import SceneObject

_EYE = 1.1  # metres above the floor
_BLUR = 0.12  # metres round a box in which a grid's cells may be the box's own
_FLAT, _LEAST_FLAT = 0.4, 0.25  # the most thickness of a flat thing, as a share of its other sides; its least length
_HOST_VOLUME = 2.0  # times that of what lies in it
_SIDES = np.array([[1.0, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])  # the normals of a box's sides
_ALONG_SIDE, _BEHIND_SIDE = np.linspace(-0.8, 0.8, 5), np.arange(0.075, 0.4, CELL)  # where a wall is looked for
_WALL_BAND, _HIGHEST_BAND = (0.15, 0.65), 1.65  # heights above a thing's top that a wall fills; the highest top
_WALL_LAYERS = layers(0.5, 1.7)
_BACKED = 0.7  # the share of a side that has a wall behind it
_NARROW = 0.5  # a side this much shorter than another open one is an end
_WALL_ERROR, _RECESS = 0.1, 0.55  # metres by which a thing may lie behind a fitted wall, or be set into any


def _is_flat(box: Box) -> bool:
    width, length = sorted(box.size[:2])
    return length > _LEAST_FLAT and width < _FLAT * min(length, box.size[2])


class Aspect:
    def __init__(self, target: SceneObject, grid: FloorGrid, walls_are_fitted: bool) -> None:
        self._grid, box = grid, target.box
        self._center = np.array(box.center)
        things = grid.layout
        offsets = np.abs(np.einsum("nij,nj->ni", things.axes, self._center[:2] - things.center[:, :2]))
        beneath = (offsets <= things.size[:, :2] / 2).all(axis=1) & (things.bottom < box.center[2])
        # A shelf's box is solid, but it does not hide its books.
        self._carriers = [grid.things[index] for index in np.flatnonzero(beneath & (things.top > box.bottom - _BLUR))]
        hosts = [one for one in self._carriers if one.top > box.center[2] and one.volume > _HOST_VOLUME * box.volume]
        outer = max(hosts, key=lambda host: host.volume, default=box)
        self._boxes, self.is_flat = target.boxes, _is_flat(outer)
        self._fronts = (_SIDES @ yaw_rotation(outer.yaw).T)[self._open_sides(outer), :2]
        self._aim = np.array([*box.center[:2], max(box.center[2], box.bottom + _BLUR)])
        self._recess = _RECESS * has_trait(target, "recessed")
        self._slack = max(self._recess, _WALL_ERROR * walls_are_fitted)

    def _open_sides(self, box: Box) -> np.ndarray:
        """(4,) mask: both faces of a flat thing, or else the sides opposite a wall."""
        half = np.array(box.size) / 2
        depths, widths = np.abs(_SIDES) @ half, np.abs(_SIDES[:, [1, 0, 2]]) @ half
        if _is_flat(box):
            return widths > depths
        outward = _SIDES[:, None] * (depths[:, None] + _BEHIND_SIDE)[..., None]
        along = np.roll(_SIDES, 1, axis=0)[:, None] * (widths[:, None] * _ALONG_SIDE)[..., None]
        cells = self._grid.cells(box.to_map(along[:, :, None] + outward[:, None]))
        band = layers(*np.add(_WALL_BAND, min(box.top - self._grid.floor, _HIGHEST_BAND)))
        backed = ((self._grid.boxed[cells] | self._grid.sensed[cells]) & band).any(axis=2).mean(axis=1) > _BACKED
        is_open = np.roll(backed, 2) & ~backed
        return is_open & (widths > _NARROW * widths[is_open].max(initial=0))

    def off_front(self, spots: np.ndarray) -> np.ndarray:
        """Radians from the nearest open side's normal; 0 if the object has no front."""
        if not len(self._fronts):
            return np.zeros(len(spots))
        x, y = (spots[:, :2] - self._center[:2]).T
        return np.arccos(((self._fronts @ (x, y)).max(axis=0) / np.hypot(x, y).clip(CELL)).clip(-1, 1))

    def is_walled_off(self, spots: np.ndarray) -> np.ndarray:
        """By the walls' boxes, since a poster is nearer to its wall than a grid can tell."""
        walls = self._grid.walls
        own = np.einsum("nij,nj->ni", walls.axes, self._center[:2] - walls.center[:, :2])
        walled = np.zeros(len(spots), bool)
        within = np.linalg.norm(spots[:, :2] - self._center[:2], axis=1).max(initial=0)
        near = (np.abs(own) < walls.size[:, :2] / 2 + within).all(axis=1)
        for wall in np.flatnonzero(near & (walls.top > min(self._aim[2], self._grid.floor + _EYE))):
            across = int(walls.size[wall, :2].argmin())
            depth, side = own[wall, across], own[wall, 1 - across]
            if abs(depth) > self._slack:
                local = (spots[:, :2] - walls.center[wall, :2]) @ walls.axes[wall].T
                behind = local[:, across] * depth < 0
                share = depth / np.where(behind, depth - local[:, across], depth)
                walled |= behind & (np.abs(side + share * (local[:, 1 - across] - side)) < walls.length[wall] / 2)
        return walled

    def hidden_length(self, spots: np.ndarray) -> np.ndarray:
        """Metres of the line of sight from each spot that run through other things."""
        sights = self._aim - (eyes := spots + np.array([0, 0, _EYE]))
        lengths = np.linalg.norm(sights[:, :2], axis=1)
        count = math.ceil(lengths.max() / CELL) + 1
        samples = (eyes[:, None] + sights[:, None] * np.linspace(0, 1, count)[:, None]).reshape(-1, 3)
        cells, heights = self._grid.cells(samples), samples[:, 2] - self._grid.floor
        layer = layers(heights, heights)
        boxed, sensed = self._grid.boxed[cells] & layer > 0, self._grid.sensed[cells] & layer > 0
        hits = np.flatnonzero(boxed | sensed)
        for box in self._boxes:
            # The far face of a thin wall is within the blur too, but it runs from floor to ceiling.
            is_wall = self._grid.sensed[cells[0][hits], cells[1][hits]] & _WALL_LAYERS == _WALL_LAYERS
            margins = np.where(is_wall, CELL, _BLUR).clip(min=self._recess)
            hits = hits[~box.contains(samples[hits], margins[:, None])]
        for box in self._carriers:
            hits = hits[sensed[hits] | ~box.contains(samples[hits], _BLUR)]
        return np.bincount(hits // count, minlength=len(spots)) * lengths / count

"""A part of one storey on a grid: what fills it, where a robot may stand, and which spots are connected."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from refer_nodes.classes import priors
from refer_nodes.dialogue.occupancy import Occupancy
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.layout import Layout
from refer_nodes.scene import SceneObject

CELL = 0.05  # metres, as are all lengths here
_LAYER, _LAYERS = 0.1, 32  # each cell has a bit for each layer above it
_ROBOT_HEIGHT = 1.5
_ROBOT_RADIUS = 0.2  # a way is closed only if it is too narrow for a small robot
_FLOOR_NOISE, _STEP = 0.08, 0.12  # a point this near the floor is floor; one this high is an obstacle
_LEAST_POINTS = 3  # in a cell and its neighbours; fewer are sensor noise
_FLOOR_GAP = 3  # cells round a point of the floor that count as seen
_LEAST_MAT = 0.4  # what is lower than a step and wider than this is driven over
_THICKEST_RUG = 0.3  # as a scan's box has it
_DOORWAY_DEPTH = 0.25  # on each side of a door, for the wall that it is set in
_LEAST_AREA = 0.5  # square metres; less is a gap between furniture


def layers(low: Any, high: Any) -> Any:
    """The bits of the layers from one height above the floor to another."""
    first, last = (np.clip(np.divide(height, _LAYER), 0, _LAYERS - 1).astype(np.int64) for height in (low, high))
    return ((2 << last) - (1 << first)).astype(np.uint32)


_BODY = layers(0.0, _ROBOT_HEIGHT - _LAYER / 2)


def has_trait(item: SceneObject, trait: str) -> bool:
    return priors.has(priors.class_named(item.label), trait)


def is_driven_over(item: SceneObject, floor: float) -> bool:
    height = item.box.top - floor
    is_mat = height < _STEP and min(item.box.size[:2]) > _LEAST_MAT
    return is_mat or item.label.lower() == "floor" or (height < _THICKEST_RUG and has_trait(item, "floor-like"))


def _grown(mask: np.ndarray, cells: int) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1,) * 2)
    return cv2.dilate(mask.view(np.uint8), disc).view(bool)


def _distance_to(mask: np.ndarray) -> np.ndarray:
    """From each cell's centre to the nearest that is set."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * CELL


def _regions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's connected region, 0 outside the mask; and for each region, whether it has the least area."""
    _, regions, measures, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    return regions, np.append(False, measures[1:, cv2.CC_STAT_AREA] * CELL**2 >= _LEAST_AREA)


class FloorGrid:
    """Arrays are indexed [x, y]. Space that was never seen may be driven through, but not stopped in."""

    def __init__(
        self,
        bounds: np.ndarray,  # (2, 2): the lowest corner and the highest
        floor: float,
        objects: Sequence[SceneObject],
        points: np.ndarray | None,
        occupancy: Occupancy | None,
        robot: np.ndarray | None,
        clearance: float,
    ) -> None:
        self.floor, self._first = floor, bounds[0]
        self.shape = (math.ceil((bounds[1, 0] - bounds[0, 0]) / CELL), math.ceil((bounds[1, 1] - bounds[0, 1]) / CELL))
        self.walls = Layout([item.box for item in objects if item.label.lower() == "wall"])
        self.things = [box for item in objects if not item.is_structure for box in item.boxes]
        self.layout = Layout(self.things)
        # The layers that boxes fill, and those in which a sensor has met a surface.
        self.boxed, self.sensed = np.zeros(self.shape, np.uint32), np.zeros(self.shape, np.uint32)
        walls, furniture, doors, doorways = self._add_objects(objects)
        surfaces, ground = self._add_points(np.empty((0, 3)) if points is None else points)
        # A fitted wall runs on across an open doorway, where the floor is seen.
        walls &= ~ground
        blocked, forbidden = (walls | surfaces) & ~doorways | furniture, np.zeros(self.shape, bool)
        if occupancy:
            cells = occupancy.resampled(self._first, CELL, self.shape)
            # The grid has no heights, so what nothing else explains is taken for a wall.
            self.sensed[cells.occupied & ~_grown(furniture | surfaces, 1)] = layers(0.0, math.inf)
            blocked, forbidden, ground = blocked | cells.occupied, cells.forbidden, ground & cells.covered | cells.free
        # A line of sight would slip between the cells of a surface that is one cell thick.
        self.sensed[1:] |= self.sensed[:-1]
        self.sensed[:, 1:] |= self.sensed[:, :-1]
        self.is_surveyed = points is not None or occupancy is not None
        if robot is not None and self.holds(robot):
            ground[self.cells(robot)] = True
        self.ground = ground if self.is_surveyed else np.ones(self.shape, bool)
        self.indoors = self._hull(objects, robot)

        self.room = _distance_to(blocked | walls | surfaces | doors)
        # A surface may lie anywhere in its cell.
        self.is_clear = (self.room > clearance + CELL / math.sqrt(2)) & ~forbidden
        passable = (_distance_to(blocked) > min(clearance, _ROBOT_RADIUS)) & ~forbidden
        self.regions, self.is_roomy = _regions(passable)
        self.leads_out = np.zeros_like(self.is_roomy)  # whether each region touches the grid's edge
        self.leads_out[np.concatenate([self.regions[[0, -1]], self.regions[:, [0, -1]]], axis=None)] = True
        self.leads_out[0] = False

    def holds(self, places: np.ndarray) -> np.ndarray:
        steps = np.rint((places[..., :2] - self._first) / CELL)
        return ((steps >= 0) & (steps < self.shape)).all(axis=-1)

    def cells(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the cells nearest to (..., 2 or 3) places."""
        x, y = (
            np.rint((places[..., axis] - self._first[axis]) / CELL).clip(0, self.shape[axis] - 1) for axis in (0, 1)
        )
        return x.astype(np.intp), y.astype(np.intp)

    def around(self, center: Sequence[float], reach: Any) -> tuple[slice, slice]:
        """The cells within `reach` along each axis."""
        x, y = self.cells(np.array([np.subtract(center[:2], reach), np.add(center[:2], reach)]))
        return slice(x[0], x[1] + 1), slice(y[0], y[1] + 1)

    def spots(self, part: tuple[slice, slice], mask: np.ndarray) -> np.ndarray:
        """(N, 3): on the floor, the centres of the cells that `mask` picks from `part`."""
        x, y = ((steps + span.start) * CELL for steps, span in zip(mask.nonzero(), part, strict=True))
        return np.column_stack([x + self._first[0], y + self._first[1], np.full(len(x), self.floor)])

    def region_at(self, place: np.ndarray, slack: float) -> int:
        """That of the nearest open floor, since a camera may be held over a table, or noise may ring it."""
        if self.is_roomy[own := int(self.regions[self.cells(place)])]:
            return own
        part = self.around(place.tolist(), slack)
        roomy = self.is_roomy[self.regions[part]]
        distances = np.linalg.norm(self.spots(part, roomy)[:, :2] - place, axis=1)
        return int(self.regions[part][roomy][distances.argmin()]) if len(distances) else own

    def _footprint(self, box: Box, margins: Any = 0.0) -> tuple[tuple[slice, slice], np.ndarray]:
        """A part of the grid, and the cells in it that the box touches."""
        length, width = np.divide(box.size[:2], 2) + margins + CELL / 2
        cos, sin = math.cos(box.yaw), math.sin(box.yaw)
        part = self.around(box.center, (length * abs(cos) + width * abs(sin), length * abs(sin) + width * abs(cos)))
        x, y = (np.arange(part[i].start, part[i].stop) * CELL + (self._first[i] - box.center[i]) for i in (0, 1))
        return part, (np.abs(x[:, None] * cos + y * sin) <= length) & (np.abs(y * cos - x[:, None] * sin) <= width)

    def _add_objects(self, objects: Sequence[SceneObject]) -> np.ndarray:
        """Gives the masks of walls, furniture, doors and doorways."""
        walls, furniture, doors, doorways = masks = np.zeros((4, *self.shape), bool)
        for item in objects:
            if item.label.lower() == "ceiling" or is_driven_over(item, self.floor):
                continue
            is_door = has_trait(item, "passable")
            for box in item.boxes:
                part, inside = self._footprint(box)
                filled = layers(box.bottom - self.floor, box.top - self.floor)
                self.boxed[part][inside] |= filled
                if filled & _BODY:
                    (doors if is_door else walls if item.is_structure else furniture)[part] |= inside
                if is_door:
                    part, inside = self._footprint(box, np.eye(2)[np.argmin(box.size[:2])] * _DOORWAY_DEPTH)
                    doorways[part] |= inside
        return masks

    def _add_points(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives the masks of obstacles, and of the floor that was seen."""
        ground, counts = np.zeros(self.shape, bool), np.zeros(self.shape, np.float32)
        points = points[self.holds(points)]
        heights = points[:, 2] - self.floor
        ground[self.cells(points[np.abs(heights) < _FLOOR_NOISE])] = True
        raised = heights > _STEP
        np.bitwise_or.at(self.sensed, self.cells(points[raised]), layers(heights[raised], heights[raised]))
        np.add.at(counts, self.cells(points[raised & (heights < _ROBOT_HEIGHT)]), np.float32(1))
        nearby = cv2.boxFilter(counts, -1, (3, 3), normalize=False)
        # Stray points at the floor's height, as in a reflection, make patches too small to be floor.
        patches, is_large = _regions(_grown(ground, _FLOOR_GAP))
        return (counts > 0) & (nearby >= _LEAST_POINTS), is_large[patches]

    def _hull(self, objects: Sequence[SceneObject], robot: np.ndarray | None) -> np.ndarray:
        """The building is taken to lie between its objects, since a window may show the ground outside."""
        corners = [item.box.corners()[:4, :2] for item in objects] + ([] if robot is None else [robot[None]])
        hull = np.zeros(self.shape, np.uint8)
        if corners:
            outline = cv2.convexHull(np.column_stack(self.cells(np.concatenate(corners))[::-1]).astype(np.int32))
            cv2.fillConvexPoly(hull, outline, (1,))
        return hull.view(bool)

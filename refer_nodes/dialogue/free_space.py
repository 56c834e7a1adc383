"""Where in a scene the robot can get to. Grids are built when asked for, and only a few are kept."""

from functools import cached_property

import numpy as np

from refer_nodes.dialogue.floor_grid import FloorGrid
from refer_nodes.dialogue.occupancy import Occupancy
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.scene import Scene

_TILE = 16.0  # metres. A map wider than three tiles gets a grid for each tile, with the eight round it.
_KEPT_GRIDS = 4
_BORDER = 3.0  # metres of open space round all that is known, besides the clearance
_ROBOT_SLACK = 1.5  # metres from a robot that seems to be in an obstacle to the floor that it is really on
_LOWEST_POINTS = 0.02  # the quantile of a cloud's heights that is its floor


class FreeSpace:
    def __init__(self, scene: Scene, clearance: float, occupancy: Occupancy | None) -> None:
        self._objects, self._clearance, self._occupancy = scene.objects, clearance, occupancy
        self.robot = np.array([scene.robot.x, scene.robot.y]) if scene.robot else None
        self._points = scene.cloud.points[scene.cloud.measured] if scene.cloud else np.empty((0, 3))
        self.has_cloud = bool(len(self._points))
        self.storeys = Storeys.of(scene.objects)
        if self.has_cloud and not any(item.label.lower() == "floor" for item in scene.objects):
            # Another detector may list only what stands on a table.
            self.storeys = Storeys(
                (min(self.storeys.floors[0], float(np.quantile(self._points[:, 2], _LOWEST_POINTS))),)
            )

        owners = [number for number, item in enumerate(scene.objects) for _ in item.boxes]
        layout = Layout([box for item in scene.objects for box in item.boxes])
        reach = layout.reach(np.eye(2))
        self._owners, self._levels = np.array(owners, int), self.storeys.number(layout.center[:, 2])
        self._low, self._high = layout.center[:, :2] - reach, layout.center[:, :2] + reach
        known = [self._low, self._high, self._points[:, :2]]
        known += [] if self.robot is None else [self.robot[None]]
        known += [occupancy.box.corners()[:, :2]] if occupancy else []
        places, border = np.concatenate(known).T, _BORDER + clearance
        self._bounds = np.array([places.min(axis=1) - border, places.max(axis=1) + border]) if places.size else None
        self._grids: dict[tuple[float, ...], FloorGrid] = {}

    @cached_property
    def robots_storey(self) -> int | None:
        """A pose has no height, so it is that of what was seen last."""
        seen = [(item.last_seen, item.box.center[2]) for item in self._objects if item.last_seen is not None]
        if self.robot is None or not seen:
            return None
        latest = max(seen)[0]
        levels = set(self.storeys.number([height for stamp, height in seen if stamp == latest]).tolist())
        return levels.pop() if len(levels) == 1 else None

    def grid(self, storey: int, place: np.ndarray) -> FloorGrid:
        """One that holds the (2,) place, and all within a tile of it that is not open space."""
        bounds = self._bounds
        if bounds is None or np.ptp(bounds, axis=0).max() > 3 * _TILE or (place.clip(*bounds) != place).any():
            bounds = (np.floor(place / _TILE) + np.array([[-1], [2]])) * _TILE
        key = (storey, *bounds.ravel().tolist())
        grid = self._grids.pop(key, None) or self._built(storey, bounds)
        self._grids = dict([*self._grids.items(), (key, grid)][-_KEPT_GRIDS:])
        return grid

    def reachable(self, storey: int, grid: FloorGrid) -> np.ndarray:
        """For each of the grid's regions. Those that lead out of a grid are taken to meet beyond it."""
        if self.robot is None:
            return grid.is_roomy
        own = grid if grid.holds(self.robot) else self.grid(storey, self.robot)
        start = own.region_at(self.robot, _ROBOT_SLACK)
        reached = grid.leads_out & own.leads_out[start]
        if own is grid and start:
            reached[start] = True
        return reached

    def _built(self, storey: int, bounds: np.ndarray) -> FloorGrid:
        near = (self._levels == storey) & ((self._high > bounds[0]) & (self._low < bounds[1])).all(axis=1)
        objects = [self._objects[number] for number in np.unique(self._owners[near]).tolist()]
        points = self._points[self.storeys.number(self._points[:, 2]) == storey] if self.has_cloud else None
        floor = self.storeys.floors[storey]
        return FloorGrid(bounds, floor, objects, points, self._occupancy, self.robot, self._clearance)

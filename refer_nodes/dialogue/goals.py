"""Where the robot should stand to face an object, or to be in a place."""

import math
from functools import cached_property

import numpy as np

from refer_nodes.dialogue.aspect import Aspect
from refer_nodes.dialogue.floor_grid import FloorGrid, is_driven_over
from refer_nodes.dialogue.free_space import FreeSpace
from refer_nodes.dialogue.occupancy import Occupancy
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.scene import Pose2D, Scene, SceneObject

CLEARANCE = 0.35
OTHER_STOREY = "it is on another storey than the robot"
NO_FLOOR = "no free floor has been seen near it"
NO_ROOM = "there is no room for the robot near it"
NO_WAY = "there is no way to it from where the robot is"

_FARTHEST = 2.0  # metres from the object's footprint, besides the clearance
_LARGEST = 8.0  # metres from the middle of a long object, or of a place, that are searched
_EDGE_ON = math.radians(60)
_AMPLE_ROOM = 1.0  # metres round a spot in a place; more is no better
_FIRST_BATCH = 24  # spots whose lines of sight are traced at once; each further batch is four times as large

# A spot's cost is its distance from the object, and these, in metres.
_PER_RADIAN_OFF_FRONT = 0.6
_PER_METRE_OFF_CENTER = 0.2
_PER_METRE_FROM_ROBOT = 0.1
_IF_EDGE_ON = 2.0
_IF_HIDDEN, _PER_METRE_HIDDEN = 0.6, 2.0
_IF_OUTDOORS, _IF_FLAT_AND_OUTDOORS = 0.3, 2.0  # a flat thing at the edge of a room is likely to hang on its wall
_PER_METRE_OF_ROOM = -2.0  # in a place, against the distance from its middle


def _distances(spots: np.ndarray, place: tuple[float, ...] | np.ndarray) -> np.ndarray:
    return np.hypot(spots[:, 0] - place[0], spots[:, 1] - place[1])


def _facing(spot: np.ndarray, box: Box) -> Pose2D:
    x, y, _ = spot.tolist()
    return Pose2D(x, y, math.atan2(box.center[1] - y, box.center[0] - x))


def _best_view(aspect: Aspect, spots: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, bool]:
    """The cheapest spot once what hides the object is counted, and whether its view is clear."""
    order, best, least, start, size = np.argsort(costs, kind="stable"), (spots[0], False), math.inf, 0, _FIRST_BATCH
    while len(batch := order[start : start + size]) and costs[batch[0]] < least:
        batch = batch[costs[batch] < least]
        hidden = aspect.hidden_length(spots[batch])
        totals = costs[batch] + _IF_HIDDEN * (hidden > 0) + _PER_METRE_HIDDEN * hidden
        if totals[winner := totals.argmin()] < least:
            best, least = (spots[batch[winner]], not hidden[winner]), totals[winner]
        start, size = start + size, 4 * size
    return best


class Goals:
    """Goals in one scene. Each is `clearance` metres from everything, and reachable if the scene has a robot.

    Where there is none, a method gives the reason in words.
    """

    def __init__(self, scene: Scene, clearance: float = CLEARANCE, occupancy: Occupancy | None = None) -> None:
        if not 0 <= clearance < _LARGEST:
            raise InputError(f"a goal's clearance is from 0 to {_LARGEST:g} metres, not {clearance}")
        self._scene, self._clearance, self._occupancy = scene, clearance, occupancy

    @cached_property
    def _space(self) -> FreeSpace:
        return FreeSpace(self._scene, self._clearance, self._occupancy)

    def to(self, target: SceneObject) -> Pose2D | str:
        """Near the object, on its open side, and facing it. A floor or a rug is driven onto."""
        if not (located := self._located(target.box)):
            return OTHER_STOREY
        if target.label.lower() == "ceiling" or is_driven_over(target, located[0].floor):
            return self.into(target)
        return self._beside(target, *located)

    def into(self, place: SceneObject) -> Pose2D | str:
        """On open floor near the middle of the place's box, or beside it if furniture fills it."""
        if not (located := self._located(place.box)):
            return OTHER_STOREY
        grid, reachable = located
        spots = self._free_spots(grid, place.box, 0.0)
        spots = spots[place.box.footprint_distance(spots) == 0]
        spots = spots[reachable[grid.regions[grid.cells(spots)]]]
        if not len(spots):
            return self._beside(place, grid, reachable)
        room = grid.room[grid.cells(spots)].clip(max=_AMPLE_ROOM)
        return _facing(spots[(_distances(spots, place.box.center) + _PER_METRE_OF_ROOM * room).argmin()], place.box)

    def _located(self, box: Box) -> tuple[FloorGrid, np.ndarray] | None:
        """The grid round the box and which of its regions the robot can reach, unless that is on another storey."""
        storey = int(self._space.storeys.number(box.center[2]))
        if len(self._space.storeys.floors) > 1 and self._space.robots_storey not in (None, storey):
            return None
        grid = self._space.grid(storey, np.array(box.center[:2]))
        return grid, self._space.reachable(storey, grid)

    def _free_spots(self, grid: FloorGrid, box: Box, margin: float, unseen: bool = False) -> np.ndarray:
        part = grid.around(box.center, np.minimum(np.divide(box.axis_aligned().size[:2], 2), _LARGEST) + margin)
        return grid.spots(part, grid.is_clear[part] & (grid.ground[part] != unseen))

    def _spots_round(self, target: SceneObject, grid: FloorGrid, aspect: Aspect, unseen: bool = False) -> np.ndarray:
        """(N, 4): the free spots on the object's side of every wall, each with its distance from the object."""
        spots = self._free_spots(grid, target.box, self._clearance + _FARTHEST, unseen)
        # A doubtful object, or one overhead, is no obstacle in the grid.
        gaps = np.min([box.footprint_distance(spots) for box in target.boxes], axis=0)
        spots = np.column_stack([spots, gaps])[(gaps > self._clearance) & (gaps < self._clearance + _FARTHEST)]
        return spots[~aspect.is_walled_off(spots)]

    def _beside(self, target: SceneObject, grid: FloorGrid, reachable: np.ndarray) -> Pose2D | str:
        aspect = Aspect(target, grid, walls_are_fitted=self._space.has_cloud)
        found = self._spots_round(target, grid, aspect)
        if not len(found):
            return NO_FLOOR if len(self._spots_round(target, grid, aspect, unseen=True)) else NO_ROOM
        spots, cells = found[:, :3], grid.cells(found)
        costs = found[:, 3] + self._extra_costs(target.box, aspect, spots, grid.indoors[cells])
        reached = reachable[grid.regions[cells]]
        if not reached.any():
            return NO_ROOM if self._space.robot is None else NO_WAY
        spot, is_in_view = _best_view(aspect, spots[reached], costs[reached])
        # If it is in view only from a room that is shut off, what hides it is a wall that has no box.
        shut_off = ~reached & grid.is_roomy[grid.regions[cells]] & grid.is_surveyed
        if not is_in_view and shut_off.any() and _best_view(aspect, spots[shut_off], costs[shut_off])[1]:
            return NO_WAY
        return _facing(spot, target.box)

    def _extra_costs(self, box: Box, aspect: Aspect, spots: np.ndarray, indoors: np.ndarray) -> np.ndarray:
        off_front = aspect.off_front(spots)
        costs = _PER_RADIAN_OFF_FRONT * off_front + _PER_METRE_OFF_CENTER * _distances(spots, box.center)
        if self._space.robot is not None:
            costs += _PER_METRE_FROM_ROBOT * _distances(spots, self._space.robot)
        if aspect.is_flat:
            return costs + _IF_EDGE_ON * (off_front > _EDGE_ON) + _IF_FLAT_AND_OUTDOORS * ~indoors
        return costs + _IF_OUTDOORS * ~indoors

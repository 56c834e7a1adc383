"""What may stand between two objects: walls, flat things that hang on walls, and upright surfaces in the cloud."""

from dataclasses import dataclass

import numpy as np

from refer_nodes.layout.floor_plan import Footprints, PlanFrame, nearest

_PIECE = 2.0  # metres; walls are cut up, so that the nearest middles are those of the nearest walls
_MOST_PIECES = 100  # of one wall
_THICKEST_WALL = 0.6  # a wider box is the hull of a slanting wall, and does not say where that runs
_THICKEST_PANEL = 0.25
_PANEL_RATIO = 2.5  # the least of a panel's length and of its height, in thicknesses
_BAND = (1.2, 2.2)  # metres above the floor: over most furniture, under the ceiling
_CELL = 0.5  # each square of the cloud gives one piece at most
_LEAST_POINTS = 12
_LEAST_RISE = 0.08  # standard deviation of a piece's heights; a shelf has none
_LEAST_ELONGATION = 1.6
_SURFACE_NOISE = 0.04
_RECESS = 0.4  # a window may lie this far behind the wall of its own room
_CONSULTED = 10  # pieces for each line
# The ways to cut a line, from beyond doubt to barely: how far both its ends must be from a piece's plane, and how far
# past the piece's end it may pass. A wall may go on unseen, or as a doorway.
_DEPTHS = np.array([_RECESS, _SURFACE_NOISE, _SURFACE_NOISE, _SURFACE_NOISE])
_REACHES = np.array([0.1, 0.1, 1.0, 3.0])


@dataclass(frozen=True)
class Partitions:
    """Straight pieces, seen from above."""

    middle: np.ndarray  # (P, 2)
    along: np.ndarray  # (P, 2) unit directions
    length: np.ndarray  # (P,)

    def between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """(L, ways), 0 to 1: how fully each line from (L, 2) `start` to `end` is cut, in each way."""
        near = nearest(self.middle, (start + end) / 2, _CONSULTED).T  # (consulted, L)
        x, y = self.middle[:, 0][near], self.middle[:, 1][near]
        cos, sin = self.along[:, 0][near], self.along[:, 1][near]
        side, other_side = ((point[:, 1] - y) * cos - (point[:, 0] - x) * sin for point in (start, end))
        rank, line = np.nonzero(side * other_side < 0)
        piece, side, other_side = near[rank, line], np.abs(side[rank, line]), np.abs(other_side[rank, line])
        crossing = start[line] + (end - start)[line] * (side / (side + other_side))[:, None]
        past_end = np.abs(((crossing - self.middle[piece]) * self.along[piece]).sum(axis=1)) - self.length[piece] / 2
        clear = (np.minimum(side, other_side)[:, None] / _DEPTHS).clip(max=1)
        cut = np.zeros((*near.shape, len(_REACHES)))
        cut[rank, line] = clear * (1 - past_end[:, None] / _REACHES).clip(0, 1)
        return cut.max(axis=0, initial=0)

    def distance(self, points: np.ndarray) -> np.ndarray:
        """(N,) to the middle of the nearest piece; infinite if there is none."""
        offsets = self.middle[nearest(self.middle, points, 1)] - points[:, None]
        return np.linalg.norm(offsets, axis=-1).min(axis=1, initial=np.inf)


def of_walls(walls: Footprints) -> Partitions:
    counts = np.ceil(walls.length / _PIECE).clip(1, _MOST_PIECES).astype(int) * (walls.width < _THICKEST_WALL)
    wall = np.repeat(np.arange(len(walls)), counts)
    share = (np.arange(len(wall)) - (counts.cumsum() - counts)[wall] + 0.5) / counts[wall] - 0.5
    middle = walls.center[wall] + walls.along[wall] * (share * walls.length[wall])[:, None]
    return Partitions(middle, walls.along[wall], walls.length[wall] / counts[wall])


def is_panel(things: Footprints) -> np.ndarray:
    """(N,) mask of what is thin and upright, as doors, windows and pictures are."""
    return (things.width < _THICKEST_PANEL) & (np.minimum(things.length, things.height) > _PANEL_RATIO * things.width)


def of_panels(things: Footprints) -> Partitions:
    """They show where walls run when none is listed, and doors close their doorways."""
    panel = is_panel(things)
    return Partitions(things.center[panel], things.along[panel], things.length[panel])


def of_cloud(points: np.ndarray, frame: PlanFrame, things: Footprints) -> Partitions:
    """Upright surfaces among (N, 3) points in the map's frame, other than the faces of tall furniture."""
    low, high = frame.origin[2] + np.array(_BAND)
    heights = np.ascontiguousarray(points[:, 2])
    points = frame.to_plan(points.compress((heights > low) & (heights < high), axis=0))
    if not np.isfinite(points).all():
        points = points[np.isfinite(points).all(axis=1)]
    middle, along, length = _upright_pieces(points)
    bulky = np.flatnonzero((things.top > _BAND[0]) & (things.width > _THICKEST_PANEL))
    owner = bulky[nearest(things.center[bulky], middle, 2)]
    inside = np.abs(middle[:, None] - things.center[owner]) < things.reach[owner] + _SURFACE_NOISE
    free = ~inside.all(axis=-1).any(axis=1)
    return Partitions(middle[free], along[free], length[free])


def _upright_pieces(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The principal axis of each square's points, where they lie along a line and spread upwards."""
    x, y, z = points.T
    column, row = np.floor(x / _CELL), np.floor(y / _CELL)
    keys, cell, counts = np.unique(
        column.astype(np.int64) * 2**32 + row.astype(np.int64), return_inverse=True, return_counts=True
    )

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(cell, values, len(keys)) / counts

    middle = [mean(axis) for axis in (x, y, z)]
    x, y, z = (axis - center[cell] for axis, center in zip((x, y, z), middle, strict=True))
    xx, yy = mean(x * x), mean(y * y)
    skew = xx - yy + 2j * mean(x * y)
    major, minor = (xx + yy + np.abs(skew)) / 2, (xx + yy - np.abs(skew)) / 2
    kept = (counts >= _LEAST_POINTS) & (mean(z * z) > _LEAST_RISE**2) & (major > _LEAST_ELONGATION**2 * minor)
    yaw = np.angle(skew[kept]) / 2
    length = np.sqrt(12 * major[kept])  # of an even spread with this variance
    return np.column_stack(middle[:2])[kept], np.column_stack([np.cos(yaw), np.sin(yaw)]), length

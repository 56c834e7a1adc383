"""Upright 3D boxes."""

import math
from dataclasses import dataclass

import numpy as np

Vector3 = tuple[float, float, float]

MIN_SIDE = 0.02
_CORNER_SIGNS = np.array([[x, y, z] for z in (-1, 1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
_SAMPLE = 400  # points that settle a box's yaw
_YAWS = np.radians(np.arange(-45.0, 45.0))
_AXES = np.array([[np.cos(_YAWS), np.sin(_YAWS)], [-np.sin(_YAWS), np.cos(_YAWS)]], np.float32).swapaxes(1, 2)
BOX_EDGES = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7)]


def vector3(values: np.ndarray | list[float]) -> Vector3:
    """Plain floats: JSON refuses NumPy scalars, and ROS messages corrupt them."""
    return float(values[0]), float(values[1]), float(values[2])


def yaw_rotation(yaw: float) -> np.ndarray:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


@dataclass(frozen=True)
class Box:
    """`size` runs along the box's own axes, which `yaw` turns about z."""

    center: Vector3
    size: Vector3
    yaw: float = 0.0

    @property
    def bottom(self) -> float:
        return self.center[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    @property
    def volume(self) -> float:
        return math.prod(self.size)

    def corners(self) -> np.ndarray:
        """(8, 3): the bottom face counter-clockwise, then the top face."""
        return self.to_map(_CORNER_SIGNS * np.array(self.size) / 2)

    def to_map(self, points: np.ndarray) -> np.ndarray:
        return points @ yaw_rotation(self.yaw).T + self.center

    def to_local(self, points: np.ndarray) -> np.ndarray:
        return (points - self.center) @ yaw_rotation(self.yaw)

    def contains(self, points: np.ndarray, margin: float | np.ndarray = 0.0) -> np.ndarray:
        return (np.abs(self.to_local(points)) <= np.array(self.size) / 2 + margin).all(axis=-1)

    def footprint_distance(self, points: np.ndarray) -> np.ndarray:
        """From (N, 3) points, seen from above; 0 within the footprint."""
        x, y, _ = np.abs(self.to_local(points)).T
        return np.hypot((x - self.size[0] / 2).clip(min=0), (y - self.size[1] / 2).clip(min=0))

    def axis_aligned(self) -> "Box":
        return Box(self.center, vector3(np.abs(yaw_rotation(self.yaw)) @ self.size))

    def moved(self, yaw: float, shift: np.ndarray) -> "Box":
        """Turned about the map's z axis, then shifted."""
        return Box(vector3(yaw_rotation(yaw) @ self.center + shift), self.size, self.yaw + yaw)


def aligned_iou(first: Box, second: Box) -> float:
    """IoU of the axis-aligned hulls, as ScanRefer measures it."""
    centers = np.array([first.center, second.center])
    sizes = np.array([first.axis_aligned().size, second.axis_aligned().size])
    shared = ((centers + sizes / 2).min(axis=0) - (centers - sizes / 2).max(axis=0)).clip(min=0).prod()
    return float(shared / (sizes.prod(axis=1).sum() - shared)) if shared else 0.0


def grown_iou(first: Box, second: Box, margin: float) -> float:
    """With `margin` metres added on each side, so that thin things can overlap at all."""
    hulls = (box.axis_aligned() for box in (first, second))
    return aligned_iou(*(Box(hull.center, vector3(np.add(hull.size, 2 * margin))) for hull in hulls))


def fit_box(points: np.ndarray, trim: float = 0.0) -> Box:
    """The upright box that hugs (N, 3) points best, less a `trim` share of strays at each face.

    A camera often sees two sides of a thing. The smallest rectangle round such an L lies along its
    diagonal as readily as along its sides, so the distance from points to edges counts beside area.
    """
    sample = points[:: 1 + len(points) // _SAMPLE, :2]
    along = _AXES @ (sample - sample.mean(axis=0)).T.astype(np.float32)  # (axis, yaw, point)
    low, high = _trimmed(along, trim)
    to_edge = np.abs(np.abs(along - ((low + high) / 2)[..., None]) - ((high - low) / 2)[..., None])
    yaw = float(_YAWS[np.argmin(np.sqrt((high - low).prod(axis=0)) + 2 * np.minimum(*to_edge).mean(axis=1))])

    low, high = _trimmed(yaw_rotation(yaw).T @ points.T, trim)
    return Box(vector3(yaw_rotation(yaw) @ ((low + high) / 2)), vector3(np.maximum(high - low, MIN_SIDE)), yaw)


def _trimmed(values: np.ndarray, trim: float) -> tuple[np.ndarray, np.ndarray]:
    """The two quantiles along the last axis. At these sizes a sort is many times faster than `np.quantile`."""
    ordered, skipped = np.sort(values), round(trim * (values.shape[-1] - 1))
    return ordered[..., skipped], ordered[..., -1 - skipped]

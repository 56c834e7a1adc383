"""Floor, walls and table tops."""

import math

import numpy as np

from refer_nodes.frame import Frame
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.storeys import LEAST_STOREY, Storeys
from refer_nodes.perception.surface import Surface, surface_of

LEVEL = 0.9  # the least z of a level surface's normal
WALL_THICKNESS = 0.05
OVER_TABLES = 1.15  # metres; a camera is seldom higher above a table top
_MOST_WALLS = 4
_UNDER_FLOOR, _STRAYS = 0.4, 0.15  # metres; the share of a cloud that reflections may put there
_THIN_SLAB = 0.4  # metres from a ceiling to the floor above it


def lowest_level(surface: Surface, mask: np.ndarray) -> float | None:
    """The height of the lowest sizeable level surface in `mask`, if next to nothing lies beneath it."""
    heights = surface.points[mask & (surface.normals[..., 2] > LEVEL), 2]
    if len(heights) < 0.01 * mask.size:
        return None
    low = np.quantile(heights, 0.05)
    near = heights[np.abs(heights - low) < 0.12]
    height = float(np.median(near))
    beneath = (surface.points[surface.valid, 2] < height - 0.2).mean()
    return (
        height if len(near) > 0.008 * mask.size and beneath < 0.02 and height < surface.map_from_camera[2, 3] else None
    )


def sure_floor(surface: Surface) -> float | None:
    """The lowest level surface, if it is too far below the camera to be a table top."""
    floor = lowest_level(surface, surface.valid)
    return floor if floor is not None and surface.map_from_camera[2, 3] - floor > OVER_TABLES else None


def floor_of_cloud(points: np.ndarray) -> float:
    """Little lies under a floor. A lidar that looks up, or a dark carpet, leaves only the ceiling crowded."""
    points = points[:: max(1, len(points) // 100_000)]
    while (beneath := points[:, 2] < (floor := _lowest_crowded(points)) - _UNDER_FLOOR).mean() > _STRAYS:
        points = points[beneath]
    return floor


def _lowest_crowded(points: np.ndarray) -> float:
    """The lowest height at which many points lie."""
    heights = np.sort(points[:, 2])
    crowd = np.searchsorted(heights, heights + 0.06) - np.arange(len(heights))
    low = heights[np.argmax(crowd > 0.3 * crowd.max())]
    return float(np.median(heights[(heights >= low) & (heights < low + 0.12)]))


def storeys_of_cloud(points: np.ndarray) -> Storeys:
    """A crowded height is a further floor, and no ceiling, if a room's worth of points stands on it."""
    points = points[:: max(1, len(points) // 100_000)]
    floors, heights = [floor_of_cloud(points)], np.sort(points[:, 2])

    def between(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(heights, high) - np.searchsorted(heights, low)

    crowd = between(heights - 0.04, heights + 0.04)
    while True:
        last = floors[-1]
        is_floor = (crowd > 0.4 * between(last - 0.04, last + 0.04)) & (heights > last + LEAST_STOREY)
        for low, high in ((0.15, _THIN_SLAB), (_THIN_SLAB, LEAST_STOREY)):
            is_floor &= between(heights + low, heights + high) > 0.3 * between(last + low, last + high)
        is_floor &= crowd / 0.08 > 2 * between(heights + _THIN_SLAB, heights + 1.0) / (1.0 - _THIN_SLAB)
        if not is_floor.any():
            return Storeys(tuple(floors))
        # Under a thin slab the ceiling passes too, so the slab's top is taken.
        top = heights[is_floor & (heights < heights[is_floor][0] + _THIN_SLAB + 0.1)][-1]
        floors.append(float(np.median(heights[(heights > top - 0.1) & (heights <= top + 0.04)])))


def level_patches(surface: Surface) -> np.ndarray:
    """(h, w) labels of the connected level surfaces, -1 elsewhere."""
    return surface.components(surface.normals[..., 2] > LEVEL, surface.noise / 2, surface.points[..., 2])


def find_walls(surface: Surface, mask: np.ndarray) -> list[Box]:
    """Upright planes in `mask` that are too large to be a piece of furniture's side. Each box runs along its x."""
    upright = mask & (np.abs(surface.normals[..., 2]) < 0.25) & surface.normals.any(axis=-1)
    points, normals, noise = surface.points[upright], unit(surface.normals[upright][:, :2]), surface.noise[upright]
    walls = []
    for _ in range(_MOST_WALLS):
        if len(points) < 0.02 * mask.size:
            break
        seeds = slice(None, None, max(1, len(points) // 40))
        offsets = points[:, :2] @ normals[seeds].T - (points[seeds, :2] * normals[seeds]).sum(axis=1)
        support = (np.abs(offsets) < 2 * noise[:, None]) & (normals @ normals[seeds].T > 0.9)
        inliers = support[:, support.sum(axis=0).argmax()]
        if inliers.sum() < 0.02 * mask.size:
            break
        middle = points[inliers, :2].mean(axis=0)
        along, normal = np.linalg.eigh(np.cov(points[inliers, :2].T))[1].T[::-1]
        spans = np.column_stack([(points[inliers, :2] - middle) @ along, points[inliers, 2]])
        low, high = np.quantile(spans, [0.01, 0.99], axis=0)
        if high[0] - low[0] > 0.5 and high[1] - low[1] > 0.7:
            center = vector3([*(middle + along * (low[0] + high[0]) / 2), (low[1] + high[1]) / 2])
            walls.append(
                Box(
                    center,
                    vector3([high[0] - low[0], WALL_THICKNESS, high[1] - low[1]]),
                    math.atan2(along[1], along[0]),
                )
            )
        rest = ~inliers & (np.abs((points[:, :2] - middle) @ normal) > 2 * noise)
        points, normals, noise = points[rest], normals[rest], noise[rest]
    return walls


def on_walls(surface: Surface, walls: list[Box]) -> np.ndarray:
    mask = np.zeros(surface.depth.shape, bool)
    for wall in walls:
        local = wall.to_local(surface.points)
        mask |= (np.abs(local[..., 1]) < 1.5 * surface.noise) & (np.abs(local[..., 0]) < wall.size[0] / 2 + 0.4)
    return mask & surface.valid


def level_pose(frame: Frame, max_range: float) -> np.ndarray:
    """`map_from_camera` for a frame with no pose: z up by its surfaces, x ahead, the origin on the floor below it."""
    surface = surface_of(frame, np.eye(4), max_range)
    normals = surface.normals[surface.normals.any(axis=-1)]
    normals = normals[:: max(1, len(normals) // 2000)]
    # Up is along level surfaces' normals and across walls'; the camera is roughly upright, and looks ahead or down.
    pitch, roll = (
        angles.ravel()
        for angles in np.meshgrid(np.radians(np.arange(-20, 71, 2.0)), np.radians(np.arange(-20, 21, 2.0)))
    )
    ups = np.column_stack([np.sin(roll) * np.cos(pitch), -np.cos(roll) * np.cos(pitch), -np.sin(pitch)])
    agreement = normals @ ups.T
    votes = (agreement > 0.985).sum(axis=0) + 0.6 * (np.abs(agreement) < 0.08).sum(axis=0)
    up = ups[np.argmax((votes + 1) * np.cos(pitch / 1.3) * np.cos(roll))]
    if (level := normals[normals @ up > 0.98]).size > 150:
        up = unit(np.median(level, axis=0))
    ahead = unit(np.array([0.0, 0.0, 1.0]) - up[2] * up)
    pose = np.eye(4)
    pose[:3, :3] = [ahead, np.cross(up, ahead), up]
    levelled = surface_of(frame, pose, max_range)
    floor = lowest_level(levelled, levelled.valid)
    if floor is None:
        floor = float(np.quantile(levelled.points[levelled.valid, 2], 0.01)) if levelled.valid.any() else 0.0
    pose[2, 3] = -floor
    return pose

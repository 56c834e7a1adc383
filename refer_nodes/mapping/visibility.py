"""What a frame or a scan says about points that the map already holds."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from refer_nodes.frame import Scan
from refer_nodes.geometry.transforms import apply
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.mapping.config import MAP
from refer_nodes.perception.surface import Surface

_SURROUNDINGS = 31  # cells. A black chair in a lit room has bright things round it.


def _exposure(colors: np.ndarray) -> np.ndarray:
    """(h, w), from 0 to 1."""
    grey, window = cv2.blur(colors.max(axis=-1), (3, 3)), np.ones((_SURROUNDINGS,) * 2, np.uint8)
    extremes = ((cv2.dilate(grey, window), MAP.underexposed), (cv2.erode(grey, window), MAP.overexposed))
    dark, bright = (((level.astype(np.float32) - none) / (full - none)).clip(0, 1) for level, (none, full) in extremes)
    return np.minimum(dark, bright)


@dataclass(frozen=True)
class Visibility:
    """(N,) masks. A point that is in none is hidden, out of view, or in a hole of the depth image."""

    confirmed: np.ndarray  # the camera measures a surface there
    vacant: np.ndarray  # the camera sees through its place
    cells: int  # how much of the image the confirmed points span, in the surface's cells
    exposure: float = 1.0  # from 0, where the picture there is too dark or too bright to show anything


class Sight:
    def __init__(self, surface: Surface) -> None:
        self._surface, self.exposure = surface, _exposure(surface.colors)
        self.viewer = surface.map_from_camera[:3, 3]
        self._camera_from_map = np.linalg.inv(surface.map_from_camera)
        # The nearest depth round each cell: an edge or a thin leg that is a cell off must not count as gone.
        self._nearest = ndimage.minimum_filter(surface.depth, 3)

    def of(self, points: np.ndarray) -> Visibility:
        surface = self._surface
        local = apply(self._camera_from_map, points)
        inside, rows, columns = surface.camera.pixels(local)
        depth, measured = local[inside, 2], surface.depth[rows, columns]
        tolerance = MAP.depth_tolerance[0] + MAP.depth_tolerance[1] * depth
        confirmed, vacant = np.zeros((2, len(points)), bool)
        agrees = (measured > 0) & (np.abs(measured - depth) < tolerance)
        confirmed[inside], vacant[inside] = agrees, self._nearest[rows, columns] > depth + 1.5 * tolerance
        cells = int(np.ptp(rows[agrees]) * np.ptp(columns[agrees])) if agrees.any() else 0
        exposure = float(self.exposure[rows[agrees], columns[agrees]].mean()) if agrees.any() else 1.0
        return Visibility(confirmed, vacant, cells, exposure)


class ScanSight:
    """A scan has no rays. Only a whole map shows that a place is empty, and only where it has what lies beneath."""

    viewer = None

    def __init__(self, scan: Scan) -> None:
        points = scan.cloud.points
        self._tree, self._whole = KDTree(points), scan.whole
        self._columns, column = np.unique(voxel_keys(points * [1, 1, 0], MAP.scan_column[0]), return_inverse=True)
        self._lowest = np.full(len(self._columns), np.inf)
        np.minimum.at(self._lowest, column, points[:, 2])

    def of(self, points: np.ndarray) -> Visibility:
        distance = self._tree.query(points, distance_upper_bound=2 * MAP.touch)[0]
        keys = voxel_keys(points * [1, 1, 0], MAP.scan_column[0])
        column = np.searchsorted(self._columns, keys).clip(max=len(self._columns) - 1)
        rise = points[:, 2] - self._lowest[column]
        covered = self._whole & (self._columns[column] == keys) & (rise > 0) & (rise < MAP.scan_column[1])
        return Visibility(distance < MAP.touch, np.isinf(distance) & covered, int((distance < MAP.touch).sum()))

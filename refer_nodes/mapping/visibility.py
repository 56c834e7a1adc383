"""What a frame or a scan says about points that the map already holds."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from refer_nodes.frame import Scan
from refer_nodes.geometry.transforms import apply
from refer_nodes.perception.surface import Surface


@dataclass(frozen=True)
class Visibility:
    """(N,) masks. A point that is in none is hidden, out of view, or in a hole of the depth image."""

    confirmed: np.ndarray  # the camera measures a surface there
    vacant: np.ndarray  # the camera sees through its place
    cells: int  # how much of the image the confirmed points span, in the surface's cells


class Sight:
    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self.viewer = surface.map_from_camera[:3, 3]
        self._camera_from_map = np.linalg.inv(surface.map_from_camera)
        # The nearest depth round each cell: an edge or a thin leg that is a cell off must not count as gone.
        self._nearest = ndimage.minimum_filter(surface.depth, 3)

    def of(self, points: np.ndarray) -> Visibility:
        surface = self._surface
        local = apply(self._camera_from_map, points)
        inside, rows, columns = surface.camera.pixels(local)
        depth, measured = local[inside, 2], surface.depth[rows, columns]
        tolerance = 0.05 + 0.02 * depth
        confirmed, vacant = np.zeros((2, len(points)), bool)
        agrees = (measured > 0) & (np.abs(measured - depth) < tolerance)
        confirmed[inside], vacant[inside] = agrees, self._nearest[rows, columns] > depth + 1.5 * tolerance
        cells = int(np.ptp(rows[agrees]) * np.ptp(columns[agrees])) if agrees.any() else 0
        return Visibility(confirmed, vacant, cells)


class ScanSight:
    """A scan has no rays: only a whole map shows that a place is empty."""

    viewer = None

    def __init__(self, scan: Scan) -> None:
        self._tree, self._whole = KDTree(scan.cloud.points), scan.whole

    def of(self, points: np.ndarray) -> Visibility:
        distance = self._tree.query(points, distance_upper_bound=0.15)[0]
        return Visibility(distance < 0.07, np.isinf(distance) & self._whole, int((distance < 0.07).sum()))

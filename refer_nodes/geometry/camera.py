"""The pinhole camera. Its frame is optical: x right, y down, z forward."""

from dataclasses import dataclass

import numpy as np

from refer_nodes.errors import InputError

BODY_FROM_OPTICAL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # x forward, z up


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if not (
            np.isfinite([self.fx, self.fy, self.cx, self.cy]).all()
            and min(self.width, self.height, self.fx, self.fy) > 0
        ):
            raise InputError(
                f"the camera is not calibrated: {self.width}×{self.height} with fx {self.fx:g}, fy {self.fy:g}"
            )

    @staticmethod
    def from_matrix(width: int, height: int, matrix: np.ndarray) -> "Camera":
        return Camera(width, height, float(matrix[0, 0]), float(matrix[1, 1]), float(matrix[0, 2]), float(matrix[1, 2]))

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Camera":
        x, y = width / self.width, height / self.height
        return Camera(width, height, self.fx * x, self.fy * y, (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5)

    def cropped(self, left: int, top: int, width: int, height: int) -> "Camera":
        return Camera(width, height, self.fx, self.fy, self.cx - left, self.cy - top)

    def rays(self) -> np.ndarray:
        """(H, W, 3): each pixel's point at a depth of 1."""
        x, y = np.meshgrid((np.arange(self.width) - self.cx) / self.fx, (np.arange(self.height) - self.cy) / self.fy)
        return np.stack([x, y, np.ones_like(x)], axis=-1)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) pixel positions of (N, 3) points; meaningless for points behind the camera."""
        return points[:, :2] / points[:, 2:].clip(min=1e-6) * (self.fx, self.fy) + (self.cx, self.cy)

    def pixels(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The indexes of the points that fall in the image, with their rows and columns."""
        column, row = np.rint(self.project(points)).T
        inside = np.flatnonzero(
            (points[:, 2] > 0.05) & (column >= 0) & (column < self.width) & (row >= 0) & (row < self.height)
        )
        return inside, row[inside].astype(int), column[inside].astype(int)

    def nearest_points(self, points: np.ndarray) -> np.ndarray:
        """(H, W): the index of the nearest point at each pixel, or -1."""
        inside, rows, columns = self.pixels(points)
        pixel = rows * self.width + columns
        depth = np.full(self.height * self.width, np.inf)
        np.minimum.at(depth, pixel, points[inside, 2])
        nearest = points[inside, 2] == depth[pixel]
        image = np.full(len(depth), -1)
        image[pixel[nearest]] = inside[nearest]
        return image.reshape(self.height, self.width)

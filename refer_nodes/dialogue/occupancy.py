"""A navigator's occupancy grid, with the values of nav_msgs/OccupancyGrid."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box, yaw_rotation
from refer_nodes.scene import Pose2D

_OCCUPIED = 65  # percent, in a map
_INSCRIBED, _LETHAL = 99, 100  # in a costmap; lower costs only discourage


class Cells(NamedTuple):
    """Masks of one shape."""

    covered: np.ndarray  # by the grid
    free: np.ndarray
    occupied: np.ndarray
    forbidden: np.ndarray  # to the robot's centre


@dataclass(frozen=True, eq=False)
class Occupancy:
    values: np.ndarray  # (rows along y, columns along x), 0 to 100, or -1 for unknown
    resolution: float  # metres a cell
    origin: Pose2D  # the outer corner of cell (0, 0), in the scene's frame
    is_costmap: bool = False  # whether the values are Nav2's costs, and not probabilities

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or not self.values.size:
            raise InputError(f"an occupancy grid has rows and columns, not the shape {self.values.shape}")
        if not (
            self.resolution > 0 and math.isfinite(self.resolution + self.origin.x + self.origin.y + self.origin.yaw)
        ):
            raise InputError("an occupancy grid needs a positive resolution and a finite origin")

    @property
    def box(self) -> Box:
        depth, length = (count * self.resolution for count in self.values.shape)
        unmoved = Box((length / 2, depth / 2, 0.0), (length, depth, 0.0))
        return unmoved.moved(self.origin.yaw, np.array([self.origin.x, self.origin.y, 0.0]))

    def resampled(self, first: np.ndarray, cell: float, shape: tuple[int, int]) -> Cells:
        """On cells along the scene's axes, indexed [x, y], of which [0, 0] has its centre at `first`."""
        turn = yaw_rotation(self.origin.yaw)[:2, :2].T / self.resolution
        shift = turn @ (first - (self.origin.x, self.origin.y)) - 0.5
        ours_from_theirs = np.column_stack([turn[:, ::-1] * cell, shift])
        # A thin wall of a finer grid must not fall between the samples.
        widening = np.ones(
            (math.ceil(min(round(cell / self.resolution, 3), max(self.values.shape))) or 1,) * 2, np.uint8
        )

        def sampled(mask: np.ndarray) -> np.ndarray:
            flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
            widened = cv2.dilate(mask.view(np.uint8), widening)
            return cv2.warpAffine(widened, ours_from_theirs, shape[::-1], flags=flags).view(bool)

        occupied, forbidden = (_LETHAL, _INSCRIBED) if self.is_costmap else (_OCCUPIED, _OCCUPIED)
        values = self.values
        free = (values >= 0) & (values < forbidden)
        return Cells(*map(sampled, (np.ones(values.shape, bool), free, values >= occupied, values >= forbidden)))

"""Shortest ways over the positions that the agent can reach."""

import math
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from refer_nodes.geometry.transforms import heading_of
from refer_nodes.scene import Pose2D
from refer_nodes.thor.conventions import GRID


class Routes:
    def __init__(self, positions: np.ndarray, start: Pose2D) -> None:
        """From the nearest of the (N, 2) positions to `start`, by straight and diagonal steps."""
        self.positions, tree = positions, KDTree(positions)
        steps = tree.sparse_distance_matrix(tree, 1.5 * GRID)
        origin = tree.query((start.x, start.y))[1]
        self.lengths, self._before = dijkstra(steps.tocsr(), indices=origin, return_predecessors=True)

    def to(self, goal: Pose2D) -> list[Pose2D]:
        """It ends on the position nearest to the goal that there is a way to, turned as the goal is."""
        misses = np.linalg.norm(self.positions - (goal.x, goal.y), axis=1)
        places = [int(np.where(np.isfinite(self.lengths), misses, math.inf).argmin())]
        while self._before[places[-1]] >= 0:
            places.append(self._before[places[-1]])
        points = self.positions[places[::-1]]
        headings = [heading_of(there - here) for here, there in pairwise(points)][:-1]
        return [
            Pose2D(x, y, yaw)
            for (x, y), yaw in zip(points[-len(headings) - 1 :].tolist(), [*headings, goal.yaw], strict=True)
        ]

"""From the points that were seen of an object to the box that it fills."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from refer_nodes.classes.priors import prior
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.quantiles import quantiles
from refer_nodes.mapping.config import MAP


def deepened(label: str, box: Box, toward_viewer: np.ndarray) -> Box:
    """Of a cupboard or an oven only the front is seen. The rest lies behind it."""
    thin = int(box.size[1] < box.size[0])
    lacking = prior(label).least_depth - box.size[thin]
    front = box.to_local(box.center + toward_viewer)[thin]
    if lacking <= 0 or not front:
        return box
    growth = np.eye(3)[thin] * lacking
    return Box(vector3(box.to_map(-np.sign(front) * growth / 2)), vector3(box.size + growth), box.yaw)


class Walls:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self._boxes, layout = boxes, Layout(boxes)
        self._axes, self._middles = layout.axes, (layout.axes @ layout.center[:, :2, None])[..., 0]
        self._reach = layout.size[:, :2] * [0.5, 0] + [MAP.same_wall[0], MAP.off_wall]

    def near(self, cloud: Cloud) -> list[Box]:
        """Those that it could hang on."""
        low, high = np.array(cloud.bounds)[:, :2]
        gaps = np.abs(self._axes @ (low + high) / 2 - self._middles) - np.abs(self._axes) @ (high - low) / 2
        return list(compress(self._boxes, (gaps < self._reach).all(axis=1)))


def hung(box: Box, points: np.ndarray, walls: Iterable[Box]) -> Box:
    """A flat thing on a wall runs along it, and is thin, however far noise has scattered its points."""
    for wall in sorted(walls, key=lambda wall: abs(wall.to_local(np.array(box.center))[1])):
        low, middle, high = quantiles(wall.to_local(points), [0.15, 0.5, 0.85])
        along, across, _ = high - low
        # An open door stands at a wall too, but sticks out of it.
        at_wall = abs(middle[1]) < MAP.off_wall and abs(middle[0]) < wall.size[0] / 2 + MAP.same_wall[0]
        if at_wall and across < min(along, MAP.off_wall):
            # A long thing shows its own direction better than a wall's first glimpse did.
            turn = (box.yaw - wall.yaw + math.pi / 4) % (math.pi / 2) - math.pi / 4
            frame = replace(box, yaw=wall.yaw + turn * (along > 0.6 and abs(turn) < 0.2))
            start, middle, end = quantiles(frame.to_local(points), [0.01, 0.5, 0.99])
            center = frame.to_map(np.array([(start[0] + end[0]) / 2, middle[1], 0.0]))
            return Box(vector3(center), vector3([end[0] - start[0], MAP.flat_thickness, box.size[2]]), frame.yaw)
    return box

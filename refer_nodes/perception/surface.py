"""A frame as a coarse grid of points and normals in the map frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage, sparse

from refer_nodes.frame import Box2D, Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.transforms import apply

_GRID_SIDE = 180  # cells along the image's longer side
_MIN_RANGE = 0.15
_NORMAL_REACH = 3  # cells
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Surface:
    """Arrays are (h, w, ...), one entry for each cell of `stride` × `stride` pixels."""

    depth: np.ndarray  # 0 is a hole
    points: np.ndarray
    normals: np.ndarray  # towards the camera; zero where unknown
    colors: np.ndarray
    camera: Camera  # of the grid
    map_from_camera: np.ndarray
    stride: int

    @cached_property
    def valid(self) -> np.ndarray:
        return self.depth > 0

    @cached_property
    def rays(self) -> np.ndarray:
        """From the camera through each cell, in the map frame, to a depth of 1."""
        return self.camera.rays() @ self.map_from_camera[:3, :3].T

    @cached_property
    def noise(self) -> np.ndarray:
        """How far a point may lie off its true surface, in metres."""
        return 0.018 + 0.004 * self.depth**2

    def cloud(self, mask: np.ndarray) -> Cloud:
        return Cloud(self.points[mask], self.colors[mask])

    def cells(self, box: Box2D, grow: float = 0.0) -> np.ndarray:
        """A mask of the cells in a pixel box, grown on each side by a share of its size."""
        left, top, right, bottom = np.array(box) / self.stride
        rows, columns = (np.arange(side) + 0.5 for side in self.depth.shape)
        in_rows = np.abs(rows - (top + bottom) / 2) <= (bottom - top) * (0.5 + grow)
        return np.outer(in_rows, np.abs(columns - (left + right) / 2) <= (right - left) * (0.5 + grow))

    def cells_at(self, points: np.ndarray) -> np.ndarray:
        """A mask of the cells that points of the map fall in."""
        return self.camera.nearest_points(apply(np.linalg.inv(self.map_from_camera), points)) >= 0

    def box_of(self, mask: np.ndarray) -> Box2D:
        rows, columns = np.nonzero(mask)
        left, top, right, bottom = self.stride * np.array(
            [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        )
        return float(left), float(top), float(right), float(bottom)

    def sampled(self, image: np.ndarray) -> np.ndarray:
        """The pixel in the middle of each cell."""
        return _middles(image, self.stride)

    def components(self, mask: np.ndarray, step: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(h, w) labels of the pieces of `mask`, -1 outside. Near cells join if their values are within `step`."""
        labels = np.full(mask.shape, -1)
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        if not width:
            return labels
        window = np.s_[top : top + height, left : left + width]
        index, mask, step, values = labels[window], mask[window], step[window], values[window]
        index[mask] = np.arange(mask.sum())
        firsts, seconds = [], []
        # Two cells' reach steps over thin holes in the depth.
        for down, across in ((0, 1), (1, 0), (0, 2), (2, 0)):
            here, there = np.s_[: -down or None, : -across or None], np.s_[down:, across:]
            joined = mask[here] & mask[there] & (np.abs(values[here] - values[there]) < step[here])
            firsts.append(index[here][joined])
            seconds.append(index[there][joined])
        edges = np.concatenate(firsts), np.concatenate(seconds)
        graph = sparse.coo_array((np.ones(len(edges[0]), bool), edges), shape=(mask.sum(),) * 2)
        index[mask] = sparse.csgraph.connected_components(graph, directed=False)[1]
        return labels


def grown(mask: np.ndarray) -> np.ndarray:
    """By one cell. OpenCV's morphology is ten times as fast as SciPy's."""
    return cv2.dilate(mask.astype(np.uint8), _CROSS).view(bool)


def shrunk(mask: np.ndarray) -> np.ndarray:
    return cv2.erode(mask.astype(np.uint8), _CROSS, borderValue=0).view(bool)


def _middles(image: np.ndarray, stride: int) -> np.ndarray:
    height, width = (side // stride for side in image.shape[:2])
    return image[stride // 2 :: stride, stride // 2 :: stride][:height, :width]


def _tangent(points: np.ndarray, depth: np.ndarray, axis: int) -> np.ndarray:
    """The mean step between neighbours along an image axis, leaving out steps across holes and edges."""
    steps = np.diff(points, axis=axis, append=0)
    jump = np.abs(np.diff(depth, axis=axis, append=0))
    usable = (depth > 0) & (jump < 0.04 * depth + 0.01)
    return ndimage.uniform_filter(steps * usable[..., None], (2 * _NORMAL_REACH - 1,) * 2 + (1,))


def surface_of(frame: Frame, map_from_camera: np.ndarray, max_range: float) -> Surface:
    stride = max(1, round(max(frame.depth.shape) / _GRID_SIDE))
    height, width = (side // stride for side in frame.depth.shape)
    blocks = frame.depth[: height * stride, : width * stride].reshape(height, stride, width, stride).swapaxes(1, 2)
    blocks = np.sort(np.where((blocks > _MIN_RANGE) & (blocks < max_range), blocks, np.inf).reshape(height, width, -1))
    # The median of the pixels that have depth: it fills small holes, and never averages across an edge.
    middle = (np.isfinite(blocks).sum(axis=-1, keepdims=True) - 1).clip(min=0) // 2
    depth = np.nan_to_num(np.take_along_axis(blocks, middle, axis=-1)[..., 0], posinf=0)

    whole = frame.camera
    camera = Camera(
        width,
        height,
        whole.fx / stride,
        whole.fy / stride,
        (whole.cx + 0.5) / stride - 0.5,
        (whole.cy + 0.5) / stride - 0.5,
    )
    points = apply(map_from_camera, camera.rays() * depth[..., None])
    across = np.cross(_tangent(points, depth, 0), _tangent(points, depth, 1))
    normals = unit(across * 1e6) * (depth > 0)[..., None]
    return Surface(depth, points, normals, _middles(frame.color, stride), camera, map_from_camera, stride)

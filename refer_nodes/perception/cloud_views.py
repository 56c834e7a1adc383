"""Frames rendered from a coloured cloud, as RGBD2Cap renders ScanNet (section 3.1), for the detector to look at."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from scipy.spatial import KDTree

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking
from refer_nodes.geometry.voxels import voxel_keys

MAX_STANDS = 400
_CAMERA = Camera(400, 300, 300.0, 300.0, 199.5, 149.5)
_EYE_HEIGHT = 1.5
_PITCH = math.radians(22)
_HEADINGS = 8
_STAND_SPACING = 1.7
_RANGE = 7.0
_TOO_CLOSE = 1.2  # metres; nearer, the points are too coarse to recognise anything by
_LEAST_COVER = 0.45  # of a view
_BACKGROUND = 170


def _without_strays(cloud: Cloud) -> Cloud:
    """A fused cloud has points in mid-air, from depth edges. Each would hide what is behind it."""
    _, voxel, counts = np.unique(voxel_keys(cloud.points, 0.08), return_inverse=True, return_counts=True)
    return cloud[counts[voxel] >= 0.25 * np.median(counts[voxel])]


def _nearest_depths(points: np.ndarray, spacing: float) -> np.ndarray:
    """(H, W). Nearer points are drawn larger, on a coarser grid, so that what is behind does not show between them."""
    depth = np.full((_CAMERA.height, _CAMERA.width), np.inf, np.float32)
    level = np.ceil(np.log2((spacing * _CAMERA.fx / points[:, 2]).clip(min=1)) * 2)
    for step in np.unique(level):
        part, shrink = points[level == step], 2 ** (step / 2)
        coarse = _CAMERA.resized(math.ceil(_CAMERA.width / shrink), math.ceil(_CAMERA.height / shrink))
        drawn = np.append(part[:, 2], np.inf)[coarse.nearest_points(part)].astype(np.float32)
        depth = np.minimum(depth, cv2.resize(drawn, depth.shape[::-1], interpolation=cv2.INTER_NEAREST))
    return depth


def _render(cloud: Cloud, spacing: float, map_from_camera: np.ndarray) -> Frame:
    """Colours are means over the front surface's points: any one of them is noisy."""
    points = apply(np.linalg.inv(map_from_camera), cloud.points)
    inside, rows, columns = _CAMERA.pixels(points)
    points, colors = points[inside], cloud.colors_or_gray[inside]
    nearest = _nearest_depths(points[points[:, 2] > 0.3], spacing)
    front = np.abs(points[:, 2] - nearest[rows, columns]) < 0.1 + 0.02 * points[:, 2]
    pixel = (rows * _CAMERA.width + columns)[front]
    values = np.column_stack([np.ones(len(points)), colors])[front]
    sums = np.dstack([np.bincount(pixel, each, nearest.size).reshape(nearest.shape) for each in values.T])
    # A pixel takes the finest blur that gathers a few points.
    gathered = np.full(sums.shape, [1, *[_BACKGROUND] * 3], np.float32)
    for sigma in (8.0, 4.0, 2.0, 1.0):
        blurred = cv2.GaussianBlur(sums.astype(np.float32), (0, 0), sigma) * 2 * math.pi * sigma**2
        trust = (blurred[..., :1] / 2.5).clip(max=1) ** 2
        gathered = (1 - trust) * gathered + trust * blurred / blurred[..., :1].clip(min=1e-6)
    depth = cv2.medianBlur(np.where(np.isinf(nearest), 0, nearest).astype(np.float32), 5)
    return Frame(gathered[..., 1:].clip(0, 255).astype(np.uint8), depth, _CAMERA, map_from_camera)


class CloudViews:
    """Looks all round from spots over the floor. The cloud's z must be up."""

    def __init__(self, cloud: Cloud, floor: float) -> None:
        self._cloud = _without_strays(cloud.downsampled(0.01) if len(cloud) > 2_000_000 else cloud)
        points = self._cloud.points
        self._spacing = max(
            0.005, float(np.median(KDTree(points).query(points[:: len(points) // 1000 + 1], 5)[0][:, -1]))
        )
        coarse = self._cloud.downsampled(0.25).points
        spots = coarse[coarse[:, 2] < floor + 0.2] * [1, 1, 0] + [0, 0, floor + _EYE_HEIGHT]
        # Not by a wall, nor on a scrap of floor seen through a door.
        headroom = KDTree(coarse).query(spots)[0]
        merit = KDTree(spots).query_ball_point(spots, 1.5, return_length=True) * headroom.clip(max=1.0)
        self._stands: list[np.ndarray] = []
        for spot in spots[np.argsort(-merit)[: int((merit >= 0.4 * merit.max(initial=0)).sum())]]:
            if not self._stands or np.linalg.norm(self._stands - spot, axis=1).min() > _STAND_SPACING:
                self._stands.append(spot)
            if len(self._stands) > MAX_STANDS:
                raise InputError(
                    f"the cloud's floor is larger than {MAX_STANDS * _STAND_SPACING**2:.0f} m²: is it in metres?"
                )

    def __iter__(self) -> Iterator[Frame]:
        for number, stand in enumerate(self._stands):
            yield from self.from_stand(
                stand, [2 * math.pi * (turn + number / 2) / _HEADINGS for turn in range(_HEADINGS)]
            )

    def from_stand(self, stand: np.ndarray, headings: Iterable[float]) -> Iterator[Frame]:
        """Without the views that are mostly empty."""
        near = self._cloud[np.linalg.norm(self._cloud.points - stand, axis=1) < _RANGE]
        for heading in headings:
            frame = _render(near, self._spacing, looking(stand.tolist(), heading, _PITCH))
            if (frame.depth > _TOO_CLOSE).mean() > _LEAST_COVER:
                yield frame

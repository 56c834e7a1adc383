"""Frames rendered from a coloured cloud, as RGBD2Cap renders ScanNet (section 3.1), for the detector to look at."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking

MAX_STANDS = 400
_CAMERA = Camera(400, 300, 300.0, 300.0, 199.5, 149.5)
_EYE_HEIGHT = 1.5
_PITCH = math.radians(22)
_HEADINGS = 8
_STAND_SPACING = 2.0
_RANGE = 7.0
_LEAST_COVER = 0.2  # of a view


def _render(cloud: Cloud, spacing: float, map_from_camera: np.ndarray) -> Frame:
    points = apply(np.linalg.inv(map_from_camera), cloud.points)
    depth = np.full((_CAMERA.height, _CAMERA.width), np.inf, np.float32)
    color = np.zeros((*depth.shape, 3), np.uint8)
    # Nearer points are drawn larger, on a coarser grid, so that what is behind does not show between them.
    level = np.ceil(np.log2((1.3 * spacing * _CAMERA.fx / points[:, 2].clip(min=0.3)).clip(min=1)) * 2)
    for step in np.unique(level):
        part = np.flatnonzero((level == step) & (points[:, 2] > 0.3) & (points[:, 2] < _RANGE))
        shrink = 2 ** (step / 2)
        nearest = _CAMERA.resized(math.ceil(_CAMERA.width / shrink), math.ceil(_CAMERA.height / shrink)).nearest_points(
            points[part]
        )
        nearest = cv2.resize(nearest.astype(np.int32), (_CAMERA.width, _CAMERA.height), interpolation=cv2.INTER_NEAREST)
        nearest = nearest.astype(int)
        drawn = np.append(points[part, 2], np.inf)[nearest]
        nearer = drawn < depth
        depth[nearer], color[nearer] = drawn[nearer], cloud.colors_or_gray[part[nearest[nearer]]]
    holes = np.isinf(depth)
    distance, (rows, columns) = ndimage.distance_transform_edt(holes, return_indices=True)
    color = np.where((distance < 6)[..., None], color[rows, columns], np.uint8(200))
    return Frame(cv2.GaussianBlur(color, (0, 0), 1.0), np.where(holes, 0, depth), _CAMERA, map_from_camera)


class CloudViews:
    """Looks all round from spots over the floor. The cloud's z must be up."""

    def __init__(self, cloud: Cloud, floor: float) -> None:
        self._cloud = cloud.downsampled(0.01) if len(cloud) > 2_000_000 else cloud
        points = self._cloud.points
        self._spacing = max(
            0.005, float(np.median(KDTree(points).query(points[:: len(points) // 1000 + 1], 5)[0][:, -1]))
        )
        coarse = self._cloud.downsampled(0.25).points
        spots = coarse[coarse[:, 2] < floor + 0.2] * [1, 1, 0] + [0, 0, floor + _EYE_HEIGHT]
        headroom = KDTree(coarse).query(spots)[0]
        self._stands: list[np.ndarray] = []
        for spot in spots[np.argsort(-headroom)[: max(1, int((headroom > 0.7).sum()))]]:
            if not self._stands or np.linalg.norm(self._stands - spot, axis=1).min() > _STAND_SPACING:
                self._stands.append(spot)
            if len(self._stands) > MAX_STANDS:
                raise InputError(
                    f"the cloud's floor is larger than {MAX_STANDS * _STAND_SPACING**2:.0f} m²: is it in metres?"
                )

    def __iter__(self) -> Iterator[Frame]:
        for number, stand in enumerate(self._stands):
            near = self._cloud[np.linalg.norm(self._cloud.points - stand, axis=1) < _RANGE]
            for turn in range(_HEADINGS):
                pose = looking(stand.tolist(), 2 * math.pi * (turn + number / 2) / _HEADINGS, _PITCH)
                frame = _render(near, self._spacing, pose)
                if (frame.depth > 0).mean() > _LEAST_COVER:
                    yield frame

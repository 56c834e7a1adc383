"""How much of a frame shows what no keyframe has shown yet."""

import math
from collections import Counter

import numpy as np

from refer_nodes.frame import Frame
from refer_nodes.geometry.transforms import apply
from refer_nodes.geometry.voxels import voxel_keys
from refer_nodes.mapping.config import MAP

_SAMPLES = 24  # along each side of the image


class Novelty:
    """A patch of surface is new again from another side, or from half the distance."""

    def __init__(self) -> None:
        self._visits: Counter[tuple[int, int, int]] = Counter()
        self._last: dict[str, float] = {}

    def admits(self, frame: Frame, camera: str) -> bool:
        """Frames with no pose or no stamps cannot be judged, and pass."""
        if frame.map_from_camera is None or not frame.stamp:
            return True
        patches = _patches(frame, frame.map_from_camera)
        waited = frame.stamp - self._last.get(camera, -math.inf)
        new = sum(MAP.novelty_decay ** self._visits[one] for one in patches)
        if 0 <= waited < MAP.idle_interval and new <= MAP.new_share * len(patches):
            return False
        self._visits.update(set(patches))
        self._last[camera] = frame.stamp
        return True


def _patches(frame: Frame, map_from_camera: np.ndarray) -> list[tuple[int, int, int]]:
    rows, columns = (((np.arange(_SAMPLES) + 0.5) * side / _SAMPLES).astype(int) for side in frame.depth.shape)
    depth = frame.depth[np.ix_(rows, columns)].ravel()
    if not (depth > 0).any():
        return []
    depth = np.where(depth > 0, depth, np.median(depth[depth > 0]))  # what is black is worth a look too
    points = apply(map_from_camera, frame.camera.resized(_SAMPLES, _SAMPLES).rays().reshape(-1, 3) * depth[:, None])
    x, y, _ = (points - map_from_camera[:3, 3]).T
    sectors, ranges = (
        np.floor([np.arctan2(y, x) * MAP.novelty_sectors / (2 * math.pi), np.log2(depth)]).astype(int).tolist()
    )
    return list(zip(voxel_keys(points, MAP.novelty_voxel).tolist(), sectors, ranges, strict=True))

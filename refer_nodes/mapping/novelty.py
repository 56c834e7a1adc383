"""How much of a frame shows what no keyframe has shown yet."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refer_nodes.frame import Frame
from refer_nodes.geometry.transforms import apply
from refer_nodes.mapping.config import MAP

_SIDE = 24  # samples along each side of the image


class _Sketch(NamedTuple):
    eye: np.ndarray  # (3,)
    projection: np.ndarray  # (3, 4), from the map to the grid of samples
    depth: np.ndarray  # (side, side)


class Novelty:
    """A surface is new again from another side, or from nearer.

    Keyframes follow the clock unless a view is very new, and the measure is smooth in the pose. So a later start or a
    localiser's noise seldom changes which frames they are.
    """

    def __init__(self) -> None:
        self._keyframes: deque[_Sketch] = deque(maxlen=MAP.novelty_keyframes)
        self._last: dict[str, float] = {}  # by camera, the stamp of its last keyframe
        self._slots: dict[str, float] = {}

    def admits(self, frame: Frame, camera: str) -> bool:
        """Frames with no pose or no stamps cannot be judged, and pass."""
        if frame.map_from_camera is None or not frame.stamp:
            return True
        sketch, points = _sketched(frame, frame.map_from_camera)
        waited = frame.stamp - self._last.get(camera, -math.inf)
        slot, before = frame.stamp // MAP.keyframe_slot, self._slots.get(camera)
        self._slots[camera] = slot
        if 0 <= waited < MAP.idle_interval and self._new_share(sketch.eye, points) <= MAP.new_shares[slot == before]:
            return False
        self._keyframes.append(sketch)
        self._last[camera] = frame.stamp
        return True

    def _new_share(self, eye: np.ndarray, points: np.ndarray) -> float:
        if not len(points):
            return 0.0
        eyes, projections, depths = map(np.array, zip(*self._keyframes, strict=True))
        column, row, depth = np.moveaxis(projections[:, :, :3] @ points.T + projections[:, :, 3:], 1, 0)
        column, row = (along / depth.clip(min=1e-3) for along in (column, row))
        earlier, point = np.nonzero((depth > 0) & (np.minimum(column, row) > 0) & (np.maximum(column, row) < _SIDE))
        measured = depths[earlier, row[earlier, point].astype(int), column[earlier, point].astype(int)]
        then, now = points[point] - eyes[earlier], points[point] - eye
        far, near = (np.linalg.norm(ray, axis=1) for ray in (then, now))
        unhidden = np.exp(-(((depth[earlier, point] - measured).clip(min=0) / MAP.novelty_depth) ** 2))
        turn = np.arccos(((then * now).sum(axis=1) / (far * near)).clip(-1, 1))
        alike = unhidden * np.exp(-((turn / MAP.novelty_turn) ** 2)) * np.minimum(1, near / far)
        return float((MAP.novelty_decay ** np.bincount(point, alike, len(points))).mean())


def _sketched(frame: Frame, map_from_camera: np.ndarray) -> tuple[_Sketch, np.ndarray]:
    """With the samples' (N, 3) points, which are none if the frame has no depth."""
    rows, columns = (((np.arange(_SIDE) + 0.5) * side / _SIDE).astype(int) for side in frame.depth.shape)
    depth, camera = frame.depth[np.ix_(rows, columns)], frame.camera.resized(_SIDE, _SIDE)
    if (depth > 0).any():
        depth = np.where(depth > 0, depth, np.median(depth[depth > 0]))  # what is black is worth a look too
    points = apply(map_from_camera, (camera.rays() * depth[..., None])[depth > 0])
    from_corner = replace(camera, cx=camera.cx + 0.5, cy=camera.cy + 0.5).matrix
    return _Sketch(map_from_camera[:3, 3], from_corner @ np.linalg.inv(map_from_camera)[:3], depth), points

"""Taking the localiser's noise out of a keyframe's pose, by laying its surfaces on those of earlier keyframes."""

from collections import deque
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from refer_nodes.frame import Frame
from refer_nodes.geometry.transforms import apply, separation
from refer_nodes.mapping.config import MAP
from refer_nodes.perception.surface import Surface, surface_of

_POINTS, _COMPARED = 500, 4000  # kept of each keyframe; and of them all, for one frame
_NARROWING = (1.0, 0.6, 0.35, 0.25, 0.25)  # of `MAP.registration_reach`, round by round
_RECENT = 5  # keyframes
_SAME_SIDE = 0.8  # the cosine between two normals. The far side of a wall must not draw its near side.
_INDEPENDENT = 150  # measurements that a view is worth at most, as the errors of its points go together


class Registration:
    """Point-to-plane ICP with the reported pose as its prior, so that what no surface fixes stays as reported."""

    def __init__(self) -> None:
        self._earlier: deque[np.ndarray] = deque(maxlen=MAP.registration_keyframes)  # each (N, 6): points, normals
        self._shifts: deque[float] = deque(maxlen=_RECENT)

    def __call__(self, frame: Frame, max_range: float) -> Frame:
        assert frame.map_from_camera is not None
        surface = surface_of(frame, frame.map_from_camera, max_range)
        correction = _correction(surface, np.vstack(self._earlier)) if self._earlier else np.eye(4)
        self._shifts.append(separation(correction @ frame.map_from_camera, frame.map_from_camera)[0])
        if max(self._shifts) < MAP.good_pose:  # such poses are as good as the depth is
            correction = np.eye(4)
        known = np.flatnonzero(surface.normals.any(axis=-1))
        chosen = np.random.default_rng(0).permutation(known)[:_POINTS]
        points, normals = (array.reshape(-1, 3)[chosen] for array in (surface.points, surface.normals))
        self._earlier.append(np.hstack([apply(correction, points), normals @ correction[:3, :3].T]))
        return replace(frame, map_from_camera=correction @ frame.map_from_camera)


def _correction(surface: Surface, earlier: np.ndarray) -> np.ndarray:
    """(4, 4), in the map frame."""
    camera_from_map, eye = np.linalg.inv(surface.map_from_camera), surface.map_from_camera[:3, 3]
    earlier = earlier[surface.camera.pixels(apply(camera_from_map, earlier[:, :3]))[0]]
    earlier = earlier[:: 1 + len(earlier) // _COMPARED]
    prior = np.diag(np.repeat([MAP.pose_noise[1], MAP.pose_noise[0]], 3) ** -2.0)
    motion, correction = np.zeros(6), np.eye(4)  # a turn about the camera, and a shift
    for narrowing in _NARROWING:
        targets = apply(np.linalg.inv(correction), earlier[:, :3])
        inside, *cells = surface.camera.pixels(apply(camera_from_map, targets))
        points, normals, noise = (array[tuple(cells)] for array in (surface.points, surface.normals, surface.noise))
        offsets = targets[inside] - points
        residuals = (offsets * normals).sum(axis=1)
        alike = (normals * earlier[inside, 3:]).sum(axis=1) > _SAME_SIDE
        alike &= np.linalg.norm(offsets, axis=1) < 2 * MAP.registration_reach
        weights = alike * (1 - (residuals / (narrowing * MAP.registration_reach + noise)) ** 2).clip(min=0) ** 2
        weights *= _INDEPENDENT / (weights.sum() + _POINTS) / noise**2
        slopes = np.hstack([np.cross(points - eye, normals), normals])
        motion += np.linalg.solve(
            slopes.T * weights @ slopes + prior, slopes.T @ (weights * residuals) - prior @ motion
        )
        correction[:3, :3] = Rotation.from_rotvec(motion[:3]).as_matrix()
        correction[:3, 3] = eye + motion[3:] - correction[:3, :3] @ eye
    return correction

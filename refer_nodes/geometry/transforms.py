"""Rigid transforms as 4×4 matrices, named `target_from_source`."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from refer_nodes.errors import InputError


def rigid(translation: Sequence[float], quaternion: Sequence[float]) -> np.ndarray:
    """The quaternion is x, y, z, w."""
    if not (np.abs([*translation, *quaternion]) < 1e8).all() or np.linalg.norm(quaternion) < 1e-6:
        raise InputError(f"the pose {list(translation)}, {list(quaternion)} is no rigid transform")
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), translation
    return transform


def rigid_from_matrix(values: np.ndarray, source: str) -> np.ndarray:
    """From the 12 or 16 numbers of a matrix, row by row."""
    if len(values) in (12, 16) and (np.abs(values) < 1e8).all():
        rows = values[:12].reshape(3, 4)
        if np.allclose(rows[:, :3] @ rows[:, :3].T, np.eye(3), atol=0.02) and np.linalg.det(rows[:, :3]) > 0:
            return np.vstack([rows, [0, 0, 0, 1]])
    raise InputError(f"the pose in {source} is no rigid transform")


def quaternion_of(transform: np.ndarray) -> np.ndarray:
    return Rotation.from_matrix(transform[:3, :3]).as_quat()


def apply(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ transform[:3, :3].T + transform[:3, 3]


def interpolate(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    turn = Rotation.from_matrix(first[:3, :3].T @ second[:3, :3]).as_rotvec()
    between = first + share * (second - first)
    between[:3, :3] = first[:3, :3] @ Rotation.from_rotvec(share * turn).as_matrix()
    return between


def separation(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The distance and the angle between two poses."""
    cosine = (np.trace(first[:3, :3].T @ second[:3, :3]) - 1) / 2
    return float(np.linalg.norm(first[:3, 3] - second[:3, 3])), math.acos(min(1.0, max(-1.0, cosine)))


def heading_of(direction: np.ndarray) -> float:
    return math.atan2(direction[1], direction[0])


def looking(position: Sequence[float], heading: float, pitch_down: float) -> np.ndarray:
    """`map_from_camera` of an optical frame with no roll."""
    forward = np.array(
        [math.cos(heading) * math.cos(pitch_down), math.sin(heading) * math.cos(pitch_down), -math.sin(pitch_down)]
    )
    right = np.array([math.sin(heading), -math.cos(heading), 0.0])
    transform = np.eye(4)
    transform[:3] = np.column_stack([right, np.cross(forward, right), forward, position])
    return transform

"""Directions that may be up. Indoors, most surfaces are either level or upright."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from refer_nodes.geometry.room import unit

UP = np.array([0.0, 0, 1])
SIGNED_AXES = np.array([UP, -UP, [0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0]])
PARALLEL, SQUARE = math.cos(math.radians(12)), math.sin(math.radians(12))  # limits on the product of unit vectors
_NOISE = math.radians(6)  # of a normal
_SEEDS = 64


def squareness(normals: np.ndarray, ups: np.ndarray) -> np.ndarray:
    """(U,): the share of (N, 3) normals that are level or upright, for each of (U, 3) ups."""
    tilt = np.arccos(np.abs(normals @ ups.T).clip(max=1))
    return np.exp(-((np.minimum(tilt, math.pi / 2 - tilt) / _NOISE) ** 2) / 2).mean(axis=0)


def refined(normals: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """The direction near `axis` that lies best along the normals that are nearly parallel, and across the square."""
    for _ in range(8):
        cosines = np.abs(normals @ axis)
        along, across = normals[cosines > PARALLEL], normals[cosines < SQUARE]
        # The last term holds it in place where a single wall would leave it free to turn.
        best = np.linalg.eigh(along.T @ along - across.T @ across + 0.02 * len(normals) * np.outer(axis, axis))[1][
            :, -1
        ]
        axis = best * np.sign(best @ axis)
    return axis


def main_axes(normals: np.ndarray) -> np.ndarray:
    """(6, 3): both ways along the three directions that most of (N, 3) normals take. Or (2, 3), of a single plane."""
    seeds = normals[:: 1 + len(normals) // _SEEDS]
    support = (np.abs(normals @ seeds.T) > PARALLEL).sum(axis=0)
    axes = [seeds[support.argmax()]]
    if (across := support * (np.abs(seeds @ axes[0]) < SQUARE)).any():
        axes += [seeds[across.argmax()], unit(np.cross(axes[0], seeds[across.argmax()]))]
    found = np.array([refined(normals, axis) for axis in axes])
    return np.vstack([found, -found])


def turn_onto(direction: np.ndarray, target: np.ndarray = UP) -> np.ndarray:
    """The (4, 4) shortest turn that takes one unit vector to another. Upside down, it is about x."""
    axis = np.cross(direction, target)
    angle = math.atan2(float(np.linalg.norm(axis)), float(direction @ target))
    transform = np.eye(4)
    transform[:3, :3] = Rotation.from_rotvec(
        angle * (unit(axis) if np.linalg.norm(axis) > 1e-6 else np.eye(3)[0])
    ).as_matrix()
    return transform


def direction_name(direction: np.ndarray) -> str:
    if np.abs(direction).max() < 0.9999:
        return "({:.2f}, {:.2f}, {:.2f})".format(*direction)
    axis = int(np.abs(direction).argmax())
    return "-" * bool(direction[axis] < 0) + "xyz"[axis]

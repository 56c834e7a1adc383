"""Meshes of our own, for kinds and outlines that the furniture library lacks. Fronts face -y."""

import random

import numpy as np
import trimesh

from training.rendering.mesh import Mesh

_MAIN = np.array([200.0, 200.0, 200.0])
_TRIM = np.array([70.0, 68.0, 66.0])
_CUBE = trimesh.creation.box()
_DRUM = trimesh.creation.cylinder(radius=0.5, height=1, sections=20)
_BALL = trimesh.creation.icosphere(2, radius=0.5)


def _part(
    solid: trimesh.Trimesh, center: tuple[float, ...], size: tuple[float, ...], color: np.ndarray = _MAIN
) -> Mesh:
    return Mesh.plain(solid.vertices * size + center, solid.faces, color)


def _table(outline: str | None, rng: random.Random) -> list[Mesh]:
    thick, leg = rng.uniform(0.04, 0.1), rng.uniform(0.03, 0.08)
    top = _part(_DRUM if outline == "round" else _CUBE, (0, 0, 0.5 - thick / 2), (1, 1, thick))
    if rng.random() < (0.6 if outline == "round" else 0.15):
        return [
            top,
            _part(_DRUM, (0, 0, -thick / 2), (0.1, 0.1, 1 - thick), _TRIM),
            _part(_DRUM, (0, 0, -0.49), (0.45, 0.45, 0.02), _TRIM),
        ]
    reach = 0.28 if outline == "round" else rng.uniform(0.36, 0.45)
    return [
        top,
        *(_part(_CUBE, (x, y, -thick / 2), (leg, leg, 1 - thick)) for x in (-reach, reach) for y in (-reach, reach)),
    ]


def _corner_unit(seat: bool, rng: random.Random) -> list[Mesh]:
    side, wing, arm = rng.choice([-1, 1]), rng.uniform(0.3, 0.45), rng.uniform(0.45, 0.6)
    middle, height = (-0.25, 0.5) if seat else (0.46, 0.08)
    parts = [
        _part(_CUBE, (0, 0.5 - arm / 2, middle), (1, arm, height)),
        _part(_CUBE, (side * (0.5 - wing / 2), 0, middle), (wing, 1, height)),
    ]
    if seat:
        return [*parts, _part(_CUBE, (0, 0.44, 0), (1, 0.12, 1)), _part(_CUBE, (side * 0.46, 0, 0), (0.08, 1, 1))]
    return [
        *parts,
        *(_part(_CUBE, (x, y, 0), (0.04, 0.06, 1)) for x, y in ((-0.48, 0.47), (0.48, 0.47), (side * 0.48, -0.47))),
    ]


def _bin(outline: str | None, rng: random.Random) -> list[Mesh]:
    solid, foot = (_DRUM if outline == "round" else _CUBE), rng.uniform(0.7, 1.0)
    tapered = solid.vertices * np.where(solid.vertices[:, 2:] < 0, [foot, foot, 1], 1)
    return [Mesh.plain(tapered, solid.faces[solid.face_normals[:, 2] < 0.5], _MAIN)]


def _cabinet(rng: random.Random) -> list[Mesh]:
    doors = rng.randint(2, 4)
    handles = [
        _part(_CUBE, ((door + 0.5) / doors - 0.5, -0.49, 0.25), (0.3 / doors, 0.02, 0.02), _TRIM)
        for door in range(doors)
    ]
    return [
        _part(_CUBE, (0, 0.02, -0.02), (0.98, 0.96, 0.96)),
        _part(_CUBE, (0, 0, 0.48), (1, 1, 0.04), _MAIN * 0.7),
        *handles,
    ]


def own_shape(shape: str, outline: str | None, rng: random.Random) -> Mesh:
    """A mesh in the unit box."""
    if outline == "l-shaped":
        parts = _corner_unit(shape != "table", rng)
    elif shape == "table":
        parts = _table(outline, rng)
    elif shape == "bin":
        parts = _bin(outline, rng)
    elif shape == "cabinet":
        parts = _cabinet(rng)
    elif shape == "cushion":
        parts = [Mesh.plain(np.sign(_BALL.vertices) * np.abs(_BALL.vertices) ** 0.55, _BALL.faces, _MAIN)]
    else:
        parts = [
            _part(
                _BALL if shape == "ball" else _DRUM if shape == "cylinder" or outline == "round" else _CUBE,
                (0, 0, 0),
                (1, 1, 1),
            )
        ]
    return Mesh.joined(parts).in_unit_box()

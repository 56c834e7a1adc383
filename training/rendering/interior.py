"""A room as one mesh for each item, with real openings: doors and windows in the walls, sinks in their counters."""

import random
from dataclasses import replace

import numpy as np

from refer_nodes.geometry.boxes import Box
from training.rendering.designs import DESIGNS, cabinet
from training.rendering.joinery import Piece, Span, about, divided, ends, inset, uncovered
from training.rendering.library import MeshLibrary
from training.rendering.mesh import Mesh
from training.rooms.furnish import WALL_THICKNESS
from training.rooms.room import Item, Room

_DESIGNED = 0.65  # the share that is not from the library, of a kind that can be either
_SET_IN_WALLS = ("door", "window")
_WIDEST_LEAF = 1.25
_BEYOND = 2.0  # metres of floor outside the walls, which an open door shows


def _spans(box: Box, within: Box) -> list[Span]:
    """Along each axis of the `Piece` that fills `within`."""
    corners = within.to_local(box.corners()) + np.array([0, 0, within.size[2] / 2])
    return list(zip(corners.min(axis=0).tolist(), corners.max(axis=0).tolist(), strict=True))


def _wall(piece: Piece, item: Item, room: Room, thickness: float, skirting: float) -> None:
    near = [one for one in room.items if one.kind.name in _SET_IN_WALLS]
    spans = [_spans(one.box, item.box) for one in near]
    holes = [(x, z) for x, y, z in spans if abs(y[1] - piece.front) < 0.03 and y[1] - y[0] < 0.3]
    inner = item.box.size[0] not in room.size[:2]  # its thickness would show round the corner
    for x, z in uncovered(piece.x, piece.z, holes):
        piece.block(x, (piece.front, piece.front + (WALL_THICKNESS if inner else thickness)), z)
        if z[0] == 0 and skirting:
            piece.block(x, (piece.front - 0.015, piece.front), (0, min(skirting, z[1])))


def _casing(piece: Piece, width: float) -> None:
    y = (piece.back - piece.rng.uniform(0.01, 0.035), piece.back + 0.08)
    for side in ends(inset(piece.x, -0.8 * width), width):
        piece.block(side, y, piece.z)
    piece.block(inset(piece.x, -0.8 * width), y, about(piece.height + 0.3 * width, width))


def _door(piece: Piece, thickness: float, free: bool) -> None:
    """The wall's face is at the piece's back. `free` is whether the leaf has room to swing inwards."""
    rng, hinge = piece.rng, piece.rng.choice([-1, 1])
    if piece.chance(0.85):
        _casing(piece, rng.uniform(0.04, 0.11))
        if piece.chance(0.1):  # an open doorway
            return
    if piece.width > _WIDEST_LEAF:  # a pair, which may slide past each other
        for x in divided(piece.x, 2):
            piece.block(inset(x, 0.005), about(piece.back + rng.uniform(0.02, 0.1), 0.04), piece.z)
        return
    swing = rng.choice([0, 0, 0, 0, rng.uniform(0.2, 1.7) if free else 0, rng.uniform(1.2, 1.7) * (1 if free else -1)])
    face, first = piece.back + (0 if swing else rng.choice([0.005, rng.uniform(0.02, thickness)])), len(piece.parts)
    piece.block(piece.x, (face, face + 0.04), piece.z)
    piece.block(about(-hinge * (piece.width / 2 - 0.1), 0.12), (face - 0.06, face + 0.1), about(1.0, 0.04))
    piece.turn(first, hinge * swing, (hinge * piece.width / 2, face))


def _window(piece: Piece, thickness: float) -> None:
    rng, pane = piece.rng, piece.back + piece.rng.uniform(0.03, thickness)
    bar, y = rng.uniform(0.03, 0.08), (pane - 0.03, pane + 0.03)
    if piece.chance(0.5):
        _casing(piece, rng.uniform(0.04, 0.1))
    piece.block(piece.x, (piece.back - rng.choice([0, rng.uniform(0.02, 0.1)]), pane), (-0.03, 0.01))
    for x in divided(piece.x, max(1, round(piece.width / rng.uniform(0.5, 1.3)))):
        for side in ends(x, bar):
            piece.block(side, y, piece.z)
    for z in divided(piece.z, rng.choice([1, 1, 2])):
        for side in ends(z, bar):
            piece.block(piece.x, y, side)
    # Glass returns nothing. A blind does, as far down as it is drawn.
    if drawn := rng.choice([0, 0, 1, 1, rng.random()]):
        rows = np.linspace(piece.height * (1 - drawn), piece.height, 2 + int(30 * drawn * piece.height))
        x, z = np.meshgrid(piece.x, rows)  # type: ignore[assignment]
        slats = rng.uniform(0, 0.02) * (np.arange(len(rows)) % 2)[:, None] * np.ones(2)
        piece.sheet(np.dstack([x, rng.uniform(piece.back - 0.03, pane - 0.02) + slats, z]))
    elif piece.chance(0.6):  # or a depth camera makes a lumpy sheet of it
        x, z = np.meshgrid(np.linspace(*piece.x, 9), np.linspace(*piece.z, 7))  # type: ignore[assignment]
        piece.sheet(np.dstack([x, pane + rng.uniform(0, 0.12) * piece.noise.exponential(size=(7, 9)), z]))


def _swings_freely(door: Item, room: Room) -> bool:
    swept = door.box.to_map(np.array([[x, y, -0.6] for x in (-0.4, 0, 0.4) for y in (-0.4, -0.8)]))
    return not any(one.box.contains(swept, 0.1).any() for one in room.items if one is not door and one.box.volume > 0.1)


def _mesh(item: Item, room: Room, library: MeshLibrary, thickness: float, skirting: float) -> Mesh:
    # Seeded by the paint, which the items of a matching set share.
    name, rng = item.kind.name, random.Random(str(item.paint))
    piece = Piece(item.box.size, item.paint, rng, item.outline)
    sinks = [_spans(one.box, item.box) for one in room.items if one.support is item and one.kind.name == "sink"]
    if name == "wall":
        _wall(piece, item, room, thickness, skirting)
    elif name == "floor":
        piece.block(inset(piece.x, -_BEYOND), inset(piece.y, -_BEYOND), piece.z)
    elif name in _SET_IN_WALLS:
        piece.rng = random.Random(str(item.box))  # of a set, one may be open and one shut
        _door(piece, thickness, _swings_freely(item, room)) if name == "door" else _window(piece, thickness)
    elif sinks:
        cabinet(piece, worktop=True, sinks=[(inset(x, 0.02), inset(y, 0.02)) for x, y, _ in sinks])
    elif name in DESIGNS and (item.inside or piece.chance(_DESIGNED)):
        DESIGNS[name](piece)
    else:
        mesh = library.mesh(item.kind, item.outline, rng).placed(item.box)
        return replace(mesh, colors=np.broadcast_to(piece.paint, mesh.colors.shape))
    return piece.placed(item.box)


def interior(room: Room, library: MeshLibrary, rng: random.Random) -> list[Mesh]:
    thickness, skirting = rng.uniform(0.1, 0.35), rng.choice([0, rng.uniform(0.06, 0.15)])
    return [_mesh(item, room, library, thickness, skirting) for item in room.items]

"""Furniture of random design. The library has a few models of each kind, and a network would learn those by heart.

Seats and mattresses are at the heights at which `rooms/furnish.py` lays things on them.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from refer_nodes.geometry.boxes import Box
from training.rendering.joinery import Piece, Span, about, divided, ends, inset, uncovered


def _backrest(piece: Piece, seat: float, x: Span) -> None:
    rng, thick = piece.rng, piece.rng.uniform(0.025, 0.09)
    lean, low = rng.uniform(0, 0.25), seat + rng.choice([0, rng.uniform(0.05, 0.2)])
    y = about(piece.back - 0.08, thick)
    for post in ends(x, 0.035) if piece.chance(0.7) else [about(0, 0.08)]:
        piece.block(post, about(piece.back - 0.08, 0.03), (seat, low + 0.1))
    if piece.chance(0.2):
        for slat in divided(x, rng.randint(3, 5)):
            piece.block(about(sum(slat) / 2, 0.035), y, (low, piece.height), lean)
        piece.block(x, about(sum(y) / 2 + lean * (piece.height - low), thick), (piece.height - 0.08, piece.height))
    else:
        piece.cushion(x, y, (low, piece.height), lean, rng.uniform(0.15, 0.7))
        piece.parts[-1].vertices[:, 1] -= rng.uniform(0, 1.2) * piece.parts[-1].vertices[:, 0] ** 2


def _chair(piece: Piece, swivels: bool = False) -> None:
    rng, seat = piece.rng, 0.52 * piece.height
    x = about(0, min(piece.width, rng.uniform(0.42, 0.56)))
    y = (max(piece.front, piece.back - rng.uniform(0.5, 0.6)), piece.back - 0.06)
    piece.cushion(x, y, (seat - rng.uniform(0.03, 0.11), seat), roundness=rng.uniform(0.15, 0.6))
    _backrest(piece, seat, inset(x, rng.uniform(0, 0.04)))
    if piece.chance(0.7 if swivels else 0.3):
        rest, start = seat + rng.uniform(0.16, 0.24), y[0] + rng.uniform(0.03, 0.18)
        for side in ends(inset(x, -0.05), rng.uniform(0.035, 0.08)):
            piece.block(side, (start, y[1] - rng.choice([0, 0.08])), (rest - 0.035, rest))
            piece.block(side, about(start + 0.06, 0.04), (seat - 0.05, rest))
    if not swivels:
        piece.x, piece.y = x, y
        piece.legs(seat - 0.02, rng.uniform(0.015, 0.05))
        return
    piece.drum(about(0, 0.06), about(0, 0.06), (0.08, seat - 0.02))
    for spoke in range(5):
        piece.block((0, 0.31), about(0, 0.045), (0.04, 0.11))
        piece.turn(len(piece.parts) - 1, spoke * 2 * math.pi / 5)


def _angled(piece: Piece, design: Callable[[Piece], None]) -> None:
    """An L: one run along the back, and one along a side."""
    depth, side, height = 0.55 * piece.depth, piece.rng.choice([-1, 1]), piece.height
    piece.section(design, Box((0, piece.back - depth / 2, height / 2), (piece.width, depth, height)))
    middle, length = (side * (piece.width - depth) / 2, -depth / 2, height / 2), piece.depth - depth
    piece.section(design, Box(middle, (length, depth, height), -side * math.pi / 2))


def _tub_chair(piece: Piece) -> None:
    """Its back curves round into its arms."""
    rng, seat, foot = piece.rng, 0.52 * piece.height, piece.rng.uniform(0.02, 0.3)
    thick, sweep, fall = rng.uniform(0.04, 0.16), rng.uniform(1.3, 2.2), rng.uniform(0, 0.25)
    piece.legs(foot + 0.04, 0.04, 0.14 * piece.width)
    piece.cushion(inset(piece.x, 0.05), inset(piece.y, 0.03), (foot, seat), roundness=rng.uniform(0.3, 0.7))
    for angle in np.linspace(-sweep, sweep, 11):
        reach = min(piece.width, piece.depth) / 2
        piece.block(about(0, 0.5 * reach), (reach - thick, reach), (foot, piece.height - fall * (angle / sweep) ** 2))
        piece.turn(len(piece.parts) - 1, angle)


def _couch(piece: Piece) -> None:
    if piece.outline == "l-shaped":
        return _angled(piece, _couch)
    rng, seat, foot = piece.rng, 0.52 * piece.height, piece.rng.choice([0.02, piece.rng.uniform(0.04, 0.2)])
    arm, thick = rng.uniform(0.07, 0.26) * piece.chance(0.85), rng.uniform(0.12, 0.3)
    soft, lumps, rest = rng.uniform(0.12, 0.5), rng.uniform(0, 0.04), rng.uniform(seat + 0.1, 0.95 * piece.height)
    piece.legs(foot + 0.02, 0.05, 0.03)
    piece.block(inset(piece.x, 0.02), inset(piece.y, 0.03), (foot, seat - 0.1))
    piece.cushion(piece.x, (piece.back - 0.6 * thick, piece.back), (foot, piece.height * rng.uniform(0.8, 1)), 0, 0.15)
    for side in ends(piece.x, arm) if arm else ():
        piece.cushion(side, piece.y, (foot, rest), roundness=soft)
    for place in divided(inset(piece.x, 0.9 * arm), rng.choice([1, *[max(1, round(piece.width / 0.75))] * 3])):
        piece.cushion(place, (piece.front, piece.back - thick / 2), (seat - 0.18, seat), 0, soft, lumps)
        y = about(piece.back - 0.8 * thick - 0.04, thick)
        piece.cushion(place, y, (seat - 0.05, piece.height), rng.uniform(0.1, 0.25), soft, lumps)


def _table(piece: Piece, desk: bool = False) -> None:
    if piece.outline == "l-shaped":
        return _angled(piece, lambda part: _table(part, desk))
    rng, under = piece.rng, piece.height - piece.rng.uniform(0.02, 0.06)
    oval = piece.outline == "round" or (not desk and piece.chance(0.15))
    (piece.drum if oval else piece.block)(piece.x, piece.y, (under, piece.height))
    style = rng.choice(["legs", "legs", "panels", "trestles", "panels" if desk else "pillars"])
    if style == "legs":
        margin = 0.17 * piece.width if oval else rng.uniform(0, 0.1)
        piece.legs(under, rng.uniform(0.025, 0.08), min(margin, 0.35 * piece.depth))
        if piece.chance(0.5) and not oval:
            piece.block(inset(piece.x, margin), inset(piece.y, margin), (under - rng.uniform(0.04, 0.12), under))
    elif style == "panels" and not oval:
        for side in ends(inset(piece.x, rng.uniform(0, 0.05)), 0.03):
            piece.block(side, inset(piece.y, 0.02), (0, under))
    else:
        for part in divided(piece.x, 1 + (piece.width > 1.3 or style == "trestles")):
            piece.drum(about(sum(part) / 2, 0.09), about(0, rng.choice([0.09, 0.3])), (0, under))
            piece.block(about(sum(part) / 2, 0.08), inset(piece.y, 0.08), (0, 0.04))
    if desk and piece.chance(0.5):
        piece.block(piece.x, about(piece.back - 0.05, 0.02), (rng.uniform(0, 0.45), under))
    for side in ends(piece.x, 0.4) if desk else ():
        if piece.chance(0.35):
            piece.block(side, inset(piece.y, 0.02), (rng.choice([0.02, 0.02, 0.35]), under))
    if piece.height < 0.62 and piece.chance(0.45):  # a shelf, or a solid base
        z = rng.choice([about(0.15, 0.025), (0, under)])
        (piece.drum if oval else piece.block)(inset(piece.x, 0.04), inset(piece.y, 0.04), z)


def cabinet(piece: Piece, drawers: float = 0.3, worktop: bool = False, sinks: Sequence[tuple[Span, Span]] = ()) -> None:
    rng, plinth = piece.rng, piece.rng.choice([0, piece.rng.uniform(0.05, 0.12)])
    lip, top = rng.uniform(0.01, 0.05) * (worktop or piece.chance(0.4)), piece.height - 0.035
    face = piece.front + lip + 0.02
    for x, y in uncovered(piece.x, piece.y, sinks):
        piece.block(x, y, (top, piece.height))
    for x, y in uncovered(inset(piece.x, lip / 2), (face, piece.back), sinks):
        piece.block(x, y, (plinth, top))
    piece.block(inset(piece.x, 0.02), (face + 0.05, piece.back), (0, plinth + 0.01))
    if worktop and piece.chance(0.4):
        piece.block(piece.x, (piece.back - 0.02, piece.back), (top, piece.height + 0.1))
    for x in divided(inset(piece.x, lip / 2), max(1, round(piece.width / rng.uniform(0.35, 0.7)))):
        rows = max(1, round(top / rng.uniform(0.17, 0.33))) if piece.chance(drawers) else 1
        for z in divided((plinth, top), rows):
            piece.block(inset(x, 0.008), (face - rng.uniform(0.015, 0.025), face), inset(z, 0.008))
            piece.block(about(sum(x) / 2, 0.1), (face - 0.045, face), about(0.3 * z[0] + 0.7 * z[1], 0.02))


def _shelves(piece: Piece) -> None:
    """What stands in them counts as part of them: a scan cannot tell one book from the next."""
    rng, full, own = piece.rng, piece.rng.uniform(0.2, 1.1), piece.paint
    bays = divided(piece.x, max(1, round(piece.width / rng.uniform(0.4, 1.0))))
    levels = divided(piece.z, max(1, round(piece.height / rng.uniform(0.28, 0.45))))
    if piece.chance(0.75):
        piece.block(piece.x, (piece.back - 0.015, piece.back), piece.z)
        for side in (side for bay in bays for side in ends(bay, 0.015)):
            piece.block(side, piece.y, piece.z)
    else:
        piece.legs(piece.height, 0.035)
    for height in [low for low, _ in levels] + [piece.height - 0.025]:
        piece.block(piece.x, piece.y, (height, height + 0.025))
    for low, high in levels:
        for x in divided(inset(piece.x, 0.02), max(1, round(piece.width / rng.uniform(0.12, 0.35)))):
            if piece.chance(full):
                piece.paint, top = piece.any_color(), low + rng.uniform(0.4, 0.92) * (high - low)
                piece.block(x, (piece.front + rng.uniform(0, 0.4) * piece.depth, piece.back - 0.02), (low, top))
    piece.paint = own


def _bed(piece: Piece) -> None:
    rng, top = piece.rng, 0.68 * piece.height
    clear = rng.choice([0, rng.uniform(0.1, 0.3)])
    piece.legs(top - 0.1, 0.06)
    piece.block(inset(piece.x, 0.02), inset(piece.y, 0.02), (min(clear, top - 0.25), top - 0.15))
    piece.cushion(piece.x, piece.y, (top - 0.28, top - 0.02), roundness=rng.uniform(0.1, 0.25))
    if piece.chance(0.8):  # bedclothes, rumpled, and hanging over the edges
        spans = (inset(piece.x, -0.03), (piece.front - 0.03, piece.back - rng.uniform(0, 0.6)))
        grid = np.stack(np.meshgrid(*(np.linspace(*span, 28) for span in spans)), axis=-1)
        folds = np.sin(grid @ piece.noise.normal(0, 7, (2, 8)) + piece.noise.uniform(0, 6, 8)).sum(axis=-1)
        height = top + rng.uniform(0.002, 0.03) * np.abs(folds)
        height[0] = height[:, 0] = height[:, -1] = rng.uniform(0.03, top - 0.15)
        piece.sheet(np.dstack([grid, height]))
    piece.paint = piece.any_color()
    if piece.chance(0.65):
        piece.block(piece.x, (piece.back - 0.06, piece.back), (clear, top + rng.uniform(0.15, 0.7)))
    if piece.chance(0.25):
        piece.block(piece.x, (piece.front - 0.04, piece.front), (clear, top + rng.uniform(0, 0.25)))


def _drape(piece: Piece) -> None:
    rng = piece.rng
    x, z = np.meshgrid(np.linspace(*piece.x, 8 + int(50 * piece.width)), np.linspace(*piece.z, 6))
    phase = np.cumsum(piece.noise.uniform(0.3, 1.7, x.shape[1])) * rng.uniform(0.35, 1.0)
    swing = min(rng.uniform(0.015, 0.07), piece.depth / 2) * (1 - rng.uniform(0, 0.6) * z / piece.height)
    y = swing * np.sin(phase + rng.gauss(0, 0.5) * z) + 0.02 * np.sin(rng.uniform(1, 5) * x + rng.uniform(0, 6))
    piece.sheet(np.dstack([x, y, z]))


def _screen(piece: Piece) -> None:
    rng, low = piece.rng, piece.height * piece.rng.uniform(0.08, 0.3)
    piece.block(piece.x, about(-0.02, rng.uniform(0.02, 0.07)), (low, piece.height), rng.uniform(0, 0.12))
    piece.block(about(0, 0.07), (0, 0.04), (0, piece.height / 2))
    piece.drum(about(0, 0.4 * piece.width), piece.y, (0, 0.02))


def _toilet(piece: Piece) -> None:
    rng, seat, tank = piece.rng, piece.rng.uniform(0.38, 0.45), piece.rng.uniform(0.16, 0.24)
    x, y = about(0, rng.uniform(0.35, 0.41)), (piece.front, piece.back - tank)
    piece.cushion(
        about(0, 0.24), (piece.front + 0.12, piece.back - 0.05), (rng.choice([-0.1, -0.1, 0.12]), seat - 0.15)
    )
    piece.bowl(x, y, (0.14, seat), rng.uniform(0.7, 0.95))
    piece.block(about(0, 0.3), (y[1] - 0.04, piece.back), (seat - 0.15, seat))
    if piece.chance(0.5):
        piece.cushion(x, y, about(seat, 0.06), roundness=0.7)
    else:
        piece.bowl(inset(x, 0.06), inset(y, 0.06), (0.24, seat), 0.9)
        if piece.chance(0.5):
            piece.cushion(x, about(y[1] - 0.02, 0.04), (seat, seat + 0.42), 0.1, 0.7)
    if piece.chance(0.7):
        piece.cushion(piece.x, (y[1], piece.back), (seat - 0.03, piece.height), roundness=0.2)
    else:
        piece.drum(about(0, 0.05), about(piece.back - 0.1, 0.05), (seat, piece.height))


def _basin(piece: Piece, tub: bool = False) -> None:
    rng = piece.rng
    rim = rng.uniform(0.05, 0.1) if tub else rng.uniform(0.02, 0.06)
    x, y, top = inset(piece.x, rim), inset(piece.y, rim), piece.height - 0.02 * (not tub)
    for one, other in uncovered(piece.x, piece.y, [(x, y)]):
        piece.block(one, other, (0 if tub else top - rng.choice([0.02, 0.12]), top))
    for half in divided(x, 2 if not tub and piece.chance(0.2) else 1):
        piece.bowl(inset(half, -0.01), inset(y, -0.01), (0.05, top), rng.uniform(0.2, 0.4 if tub else 0.7))
    piece.block(x, y, (0.02, 0.04))
    if not tub:
        piece.block(about(0, 0.04), (piece.back - 0.06, piece.back - 0.02), (top, top + rng.uniform(0.08, 0.28)))


def _appliance(piece: Piece) -> None:
    rng, split = piece.rng, piece.height * piece.rng.uniform(0.3, 0.75)
    piece.block(piece.x, (piece.front + 0.06, piece.back), piece.z)
    for z in ((0.04, split - 0.005), (split + 0.005, piece.height)):
        piece.cushion(piece.x, (piece.front, piece.front + 0.1), z, roundness=rng.uniform(0.05, 0.2))
    piece.block(about(0.38 * piece.width, 0.03), (piece.front - 0.04, piece.front), about(split, piece.height / 3))


def _lamp(piece: Piece) -> None:
    rng, shade = piece.rng, min(piece.height * piece.rng.uniform(0.35, 0.55), 0.35)
    stem = rng.uniform(0.025, 0.14 if piece.height < 1 else 0.04)
    piece.drum(piece.x, piece.y, (piece.height - shade, piece.height), rng.uniform(0.5, 1))
    piece.drum(about(0, stem), about(0, stem), piece.z)
    piece.drum(inset(piece.x, 0.06), inset(piece.y, 0.06), (0, 0.03))


def _bin(piece: Piece) -> None:
    """Open and part full, or with a lid."""
    rng, taper = piece.rng, piece.rng.uniform(0, 0.25)
    roundness = 1.0 if piece.outline == "round" else rng.uniform(0.15, 0.5)
    angles = np.linspace(0, 2 * math.pi, 25)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    ring = np.sign(ring) * np.abs(ring) ** roundness * [piece.width / 2, piece.depth / 2]
    filled = piece.height * rng.choice([1.03, rng.uniform(0.1, 1), rng.uniform(0.1, 1)])
    rings = ((1 - taper, 0), (1, piece.height), (0.9, piece.height), (0.9 - taper, filled), (0, filled))
    piece.sheet(np.stack([np.column_stack([ring * scale, np.full(len(ring), z)]) for scale, z in rings]))


def _heap(piece: Piece) -> None:
    rng = piece.rng
    piece.cushion(piece.x, piece.y, piece.z, rng.uniform(0, 0.2), rng.uniform(0.4, 0.9), rng.uniform(0.03, 0.1))


def _clutter(piece: Piece) -> None:
    for _ in range(piece.rng.randint(1, 5)):
        x, y = (
            about(piece.rng.uniform(*span) / 2, piece.rng.uniform(0.5, 1.6) * span[1]) for span in (piece.x, piece.y)
        )
        piece.paint = piece.any_color()
        piece.rng.choice([piece.block, piece.drum, piece.cushion])(x, y, (0, piece.rng.uniform(0.2, 1) * piece.height))
        piece.turn(len(piece.parts) - 1, piece.rng.uniform(0, 3))


DESIGNS: dict[str, Callable[[Piece], None]] = {
    "chair": lambda piece: piece.rng.choice([*[_chair] * 7, _tub_chair])(piece),
    "office chair": lambda piece: _chair(piece, swivels=True),
    "desk": lambda piece: _table(piece, desk=True),
    "bookshelf": _shelves,
    "shelf": _shelves,
    "bed": _bed,
    "toilet": _toilet,
    "sink": _basin,
    "bathtub": lambda piece: _basin(piece, tub=True),
    "object": _clutter,
    "couch": _couch,
    "armchair": lambda piece: piece.rng.choice([_couch, _couch, _tub_chair])(piece),
    **dict.fromkeys(("trash can", "recycling bin", "laundry hamper"), _bin),
    **dict.fromkeys(("table", "coffee table", "end table"), _table),
    **dict.fromkeys(("cabinet", "wall cabinet", "wardrobe", "tv stand"), cabinet),
    **dict.fromkeys(("dresser", "file cabinet", "nightstand"), lambda piece: cabinet(piece, drawers=1)),
    **dict.fromkeys(("counter", "vanity"), lambda piece: cabinet(piece, worktop=True)),
    **dict.fromkeys(("curtain", "shower curtain", "towel"), _drape),
    **dict.fromkeys(("monitor", "tv"), _screen),
    **dict.fromkeys(("refrigerator", "mini fridge"), _appliance),
    **dict.fromkeys(("lamp", "floor lamp"), _lamp),
    **dict.fromkeys(("backpack", "bag", "clothes", "jacket", "pillow", "blanket"), _heap),
}

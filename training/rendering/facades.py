"""What is drawn on the front of flat things: doors, windows, pictures, screens, cupboards and walls."""

from collections.abc import Callable

import numpy as np

from training.rendering.textures import WHITE, Painter

Facade = Callable[[Painter, np.ndarray], np.ndarray]  # given the item's paint


def _metal(painter: Painter) -> float:
    return painter.rng.choice([25.0, 150.0, 200.0, 235.0])


def _door(painter: Painter, paint: np.ndarray) -> np.ndarray:
    rng = painter.rng
    image = painter.filled(paint) * painter.pattern(rng.choice([0, 0, 0.4])).swapaxes(0, 1)
    for top, bottom in rng.choice([[], [], [], [(0.1, 0.5), (0.58, 0.9)], [(0.1, 0.3), (0.36, 0.6), (0.66, 0.9)]]):
        painter.block(image, (0.2, top), (0.8, bottom), paint * 0.7)
        painter.block(image, (0.22, top + 0.012), (0.78, bottom - 0.012), paint * 0.96)
    if rng.random() < 0.15:
        painter.block(image, (0.25, 0.12), (rng.uniform(0.45, 0.75), rng.uniform(0.4, 0.9)), painter.color())
    trim, handle = rng.uniform(0.0, 0.08), _metal(painter)
    painter.frame(image, trim + 0.012, trim / 2 + 0.008, paint * 0.35)
    if trim > 0.02:
        painter.frame(image, trim, trim / 2, paint if rng.random() < 0.5 else _metal(painter))
    painter.block(image, (0.13, 0.5), (rng.uniform(0.18, 0.28), 0.515), handle)
    painter.block(image, (0.12, 0.49), (0.16, rng.uniform(0.52, 0.58)), handle)
    return image[:, :: rng.choice([-1, 1])]


def _window(painter: Painter, paint: np.ndarray) -> np.ndarray:
    rng = painter.rng
    outside = painter.picture() * 0.5 + 45 * painter.clouds(20, 20) + [50, 70, 50]
    sky = np.linspace(1.3, rng.uniform(-0.6, 0.8), len(outside)).clip(0, 1)[:, None, None]
    image = (outside + sky * ([225, 240, 270] - outside)) * rng.choice([0.2, 1.0, 1.2, 1.6, 1.6])
    panes, bar = rng.randint(1, 4), rng.uniform(0.008, 0.03)
    for pane in range(1, panes):
        painter.block(image, (pane / panes - bar, 0), (pane / panes + bar, 1), paint * 0.7)
    for height in rng.choice([[], [0.3], [0.5], [0.33, 0.66]]):
        painter.block(image, (0, height - bar), (1, height + bar), paint * 0.7)
    painter.frame(image, 0.03 + bar, 0.03 + bar, paint * 0.75)
    return image


def _framed(content: Facade, chance: float, widest: float) -> Facade:
    def facade(painter: Painter, paint: np.ndarray) -> np.ndarray:
        image = content(painter, paint)
        if painter.rng.random() < chance:
            width = painter.rng.uniform(0.01, widest)
            painter.frame(image, width, width, painter.rng.choice([paint * 0.8, 20.0, 170.0]))
        return image

    return facade


def _picture(painter: Painter, paint: np.ndarray) -> np.ndarray:
    return painter.picture()


def _screen(painter: Painter, paint: np.ndarray) -> np.ndarray:
    return painter.picture() if painter.rng.random() < 0.3 else painter.filled((22, 22, 26)) + 6 * painter.clouds(3, 3)


def _reflection(painter: Painter, paint: np.ndarray) -> np.ndarray:
    return painter.filled((150, 155, 155)) + 30 * painter.clouds(7, 3) + 0.15 * (painter.picture() - 128)


def _written(painter: Painter, paint: np.ndarray) -> np.ndarray:
    image = painter.filled(paint)
    painter.writing(image, painter.rng.choice([0, 3, 10]), WHITE if paint.mean() < 100 else (40, 40, 90))
    return image


def _noticed(painter: Painter, paint: np.ndarray) -> np.ndarray:
    image = painter.filled(paint)
    for _ in range(painter.rng.randint(1, 9)):
        left, top = painter.rng.uniform(0, 0.8), painter.rng.uniform(0, 0.7)
        painter.block(image, (left, top), (left + 0.18, top + 0.28), 0.3 * np.array(painter.color()) + 178)
    painter.writing(image, 4)
    return image


def _cupboard(painter: Painter, paint: np.ndarray) -> np.ndarray:
    rng = painter.rng
    image = painter.filled(paint) * painter.pattern(rng.choice([0, 0, 0.6])).swapaxes(0, 1)
    columns, handle = rng.randint(1, 4), _metal(painter)
    for column in range(columns):
        left, width, rows = column / columns, 1 / columns, rng.choice([1, 1, 1, 2, 3, 4])
        painter.line(image, (left, 0), (left, 1), paint * 0.4)
        for row in range(rows):
            painter.line(image, (left, row / rows), (left + width, row / rows), paint * 0.4)
            top = (row + 0.3) / rows
            across, down = (0.4 * width, 0.02) if rows > 1 or rng.random() < 0.4 else (0.015, 0.15)
            painter.block(image, (left + 0.3 * width, top), (left + 0.3 * width + across, top + down), handle)
    return image


def _slats(upright: bool) -> Facade:
    def facade(painter: Painter, paint: np.ndarray) -> np.ndarray:
        image = painter.filled(paint)
        image[:: painter.rng.randint(3, 8)] *= painter.rng.uniform(0.3, 0.7)
        return image.swapaxes(0, 1) if upright else image

    return facade


def _wall(painter: Painter, paint: np.ndarray) -> np.ndarray:
    rng = painter.rng
    image = painter.filled(paint) * (1 + 0.03 * painter.clouds(4, 3))
    if rng.random() < 0.15:
        painter.block(image, (0, rng.uniform(0.4, 0.7)), (1, 1), painter.color())
    if rng.random() < 0.6:
        painter.block(image, (0, rng.uniform(0.955, 0.98)), (1, 1), _metal(painter))
    return image


FACADES: dict[str, Facade] = {
    "door": _door,
    "window": _window,
    "picture": _framed(_picture, 0.5, 0.1),
    "sign": _written,
    "mirror": _framed(_reflection, 0.7, 0.07),
    "whiteboard": _framed(_written, 0.9, 0.025),
    "blackboard": _framed(_written, 0.9, 0.03),
    "bulletin board": _framed(_noticed, 0.9, 0.04),
    "projector screen": _framed(_written, 0.7, 0.03),
    "tv": _framed(_screen, 1.0, 0.03),
    "monitor": _framed(_screen, 1.0, 0.04),
    "vending machine": _framed(_picture, 1.0, 0.15),
    "box": _written,
    "tissue box": _picture,
    "book": _slats(upright=True),
    "radiator": _slats(upright=True),
    "blinds": _slats(upright=False),
    "wall": _wall,
    **dict.fromkeys(
        ("cabinet", "wall cabinet", "file cabinet", "dresser", "wardrobe", "counter", "nightstand", "dishwasher",
         "vanity", "tv stand"),
        _cupboard,
    ),
}  # fmt: skip

"""Textures drawn at random, or taken from the furniture libraries. Each is (SIDE, SIDE, 3) float RGB."""

import io
import random
import string
import zipfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

SIDE = 128
WHITE = (255.0, 255.0, 255.0)


@cache
def library_images(folder: Path | None) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The libraries' material photographs, and their RGBA catalogue thumbnails."""
    materials: list[np.ndarray] = []
    thumbnails: list[np.ndarray] = []
    for library in sorted(folder.glob("*.sh3f")) if folder else []:
        with zipfile.ZipFile(library) as archive:
            names = sorted(archive.namelist())
            for suffix, mode, images in ((".jpg", "RGB", materials), (".png", "RGBA", thumbnails)):
                for name in [name for name in names if name.lower().endswith(suffix)][:120]:
                    image = Image.open(io.BytesIO(archive.read(name)))
                    image.draft(mode, (SIDE, SIDE))
                    images.append(np.asarray(image.convert(mode).resize((SIDE, SIDE)), np.float32))
    return materials, thumbnails


class Painter:
    def __init__(self, folder: Path | None, rng: random.Random) -> None:
        self.folder, self.rng, self._noise = folder, rng, np.random.default_rng(rng.getrandbits(32))
        self._materials, self._thumbnails = library_images(folder)

    def color(self) -> tuple[float, ...]:
        gray, vivid = self.rng.uniform(0, 255), self.rng.random()
        return tuple(gray + vivid * (self.rng.uniform(0, 255) - gray) for _ in range(3))

    def filled(self, color: tuple[float, ...] | np.ndarray) -> np.ndarray:
        return np.full((SIDE, SIDE, 3), color, np.float32)

    def clouds(self, across: int, down: int, channels: int = 1) -> np.ndarray:
        """Smooth noise of about unit spread."""
        coarse = self._noise.normal(size=(down, across, channels)).astype(np.float32)
        return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC).reshape(SIDE, SIDE, channels)

    def line(self, image: np.ndarray, start: tuple[float, float], end: tuple[float, float], color: object) -> None:
        """Positions are shares of the image, from its top left."""
        self.block(image, start, (end[0] + 0.008, end[1] + 0.008), color)

    def block(self, image: np.ndarray, start: tuple[float, float], end: tuple[float, float], color: object) -> None:
        left, top, right, bottom = (max(0, round(share * SIDE)) for share in (*start, *end))
        image[top : max(bottom, top + 1), left : max(right, left + 1)] = color

    def frame(self, image: np.ndarray, across: float, down: float, color: object) -> None:
        for start, end in (
            ((0, 0), (across, 1)),
            ((1 - across, 0), (1, 1)),
            ((0, 0), (1, down)),
            ((0, 1 - down), (1, 1)),
        ):
            self.block(image, start, end, color)

    def pattern(self, strength: float) -> np.ndarray:
        """Gains about 1, to multiply a paint by: wood, boards, tiles, weave, stripes or a photographed material."""
        rng = self.rng
        style = rng.choice(["wood", "boards", "boards", "tiles", "weave", "stripes", "photo", "photo"])
        if style == "photo" and self._materials:
            photo = rng.choice(self._materials) + 20
            return (photo / photo.mean(axis=(0, 1))) ** (strength * rng.uniform(0.4, 1.0))
        if style in ("boards", "tiles"):
            rows = rng.choice([4, 8, 8, 16])
            shades = self._noise.normal(size=(rows, rows if style == "tiles" else 2)).astype(np.float32)
            relief = cv2.resize(shades, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)[..., None] * rng.random()
            relief += 0.5 * self.clouds(6, 64)
            relief[:: SIDE // rows] = seam = rng.choice([-3, -2, 2])
            relief[:, :: SIDE // shades.shape[1]] = seam
        else:
            relief = self.clouds(*{"wood": (4, 48), "stripes": (rng.randint(6, 40), 1)}.get(style, (90, 90)))
            relief += 0.5 * self.clouds(5, 5)
        return np.broadcast_to((1 + 0.15 * strength * relief).clip(0.2), (SIDE, SIDE, 3))

    def writing(self, image: np.ndarray, lines: int, color: tuple[float, ...] | None = None) -> None:
        rng, ink = self.rng, np.zeros((SIDE, SIDE), np.uint8)
        for _ in range(lines):
            text = "".join(rng.choices(string.ascii_letters + "    ", k=rng.randint(3, 20)))
            place = (rng.randrange(SIDE // 2), rng.randrange(10, SIDE))
            cv2.putText(ink, text, place, cv2.FONT_HERSHEY_SIMPLEX, rng.choice([0.2, 0.25, 0.35, 0.6]), (255,))
        image += ink[..., None] / 255 * (np.array(color or self.color(), np.float32) - image)

    def picture(self) -> np.ndarray:
        """A collage, as on a poster or a screen."""
        rng = self.rng
        image = self.filled(WHITE if rng.random() < 0.25 else self.color())
        image += rng.uniform(0, 60) * self.clouds(rng.randint(2, 9), rng.randint(2, 9), rng.choice([1, 3]))
        for _ in range(rng.randint(1, 7)):
            side = rng.randint(SIDE // 5, SIDE)
            top, left = rng.randint(0, SIDE - side), rng.randint(0, SIDE - side)
            patch = image[top : top + side, left : left + side]
            if self._thumbnails and rng.random() < 0.6:
                thumbnail = cv2.resize(rng.choice(self._thumbnails), (side, side), interpolation=cv2.INTER_AREA)
                patch += thumbnail[..., 3:] / 255 * (thumbnail[..., :3] - patch)
            else:
                patch[:] = (self.pattern(2.5) * self.color())[:side, :side]
        self.writing(image, rng.choice([0, 0, 2, 8]))
        return image.clip(0, 255)

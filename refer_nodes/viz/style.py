"""Colours that RViz and the pictures share."""

import colorsys
import zlib

from refer_nodes.scene import SceneObject

Rgb = tuple[int, int, int]

FOUND: Rgb = (255, 40, 120)
RIVAL: Rgb = (255, 160, 0)
SIGN: Rgb = (255, 235, 60)  # the words that go with an answer
WHITE: Rgb = (255, 255, 255)


def label_color(item: SceneObject) -> Rgb:
    """Steady for a label, and clear of the reds and oranges that mark answers."""
    red, green, blue = colorsys.hsv_to_rgb(0.22 + zlib.crc32(item.label.encode()) % 1000 / 1000 * 0.55, 0.85, 0.75)
    return round(255 * red), round(255 * green), round(255 * blue)


def lightened(color: Rgb, share: float) -> Rgb:
    red, green, blue = (round(channel + share * (255 - channel)) for channel in color)
    return red, green, blue

"""Text on pictures, placed so that labels do not cover each other."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from refer_nodes.viz.style import INK, WHITE, Rgb

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom
_PAD, _COLUMNS = 3, 30
# Of a label's corner from its anchor, in the label's own width and height
_OFFSETS = [(across, down) for across in (-0.5, -1.1, 0.1) for down in (-1.2, 0.2, -2.4, 1.4)]


class Label(NamedTuple):
    texts: Sequence[str]  # the first that has room is written
    anchor: tuple[float, float]
    color: Rgb


def is_free(place: Rectangle, taken: Iterable[Rectangle]) -> bool:
    left, top, right, bottom = place
    return not any(left < other[2] and other[0] < right and top < other[3] and other[1] < bottom for other in taken)


def _places(anchor: tuple[float, float], width: float, height: float, image: Image.Image) -> Iterable[Rectangle]:
    for across, down in sorted(_OFFSETS, key=lambda one: abs(one[0] + 0.5) * width + abs(one[1] + 0.7) * height):
        left = min(max(anchor[0] + across * width, 0), image.width - width)
        top = min(max(anchor[1] + down * height, 0), image.height - height)
        yield left, top, left + width, top + height


def draw_labels(
    image: Image.Image, labels: Iterable[Label], size: int, clear: Sequence[Rectangle] = ()
) -> dict[Rectangle, str]:
    """Those that come first get the best places. One with no room near its anchor is left out. Returns the rest.

    Only the first label may cover what is to stay `clear`, and only if it has no other place.
    """
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    placed: dict[Rectangle, tuple[str, Label]] = {}
    for label in labels:
        options = []
        for text in (textwrap.fill(one, _COLUMNS) for one in label.texts):
            _, _, width, height = draw.multiline_textbbox((0, 0), text, font, spacing=1)
            options += [(place, text) for place in _places(label.anchor, width + 2 * _PAD, height + 2 * _PAD, image)]
        free = (option for option in options if is_free(option[0], [*clear, *placed]))
        if chosen := next(free, None if placed else options[0]):
            placed[chosen[0]] = chosen[1], label
    for (left, top, right, bottom), (_, (_, (x, y), color)) in placed.items():  # first, so that none crosses a text
        draw.line([(x, y), (min(max(x, left), right), min(max(y, top), bottom))], color, 2)
    for place, (text, label) in placed.items():
        draw.rounded_rectangle(place, 3, WHITE, label.color, 2)
        draw.multiline_text((place[0] + _PAD, place[1] + _PAD - 1), text, INK, font, spacing=1)
    return {place: text for place, (text, _) in placed.items()}

"""Text on pictures, placed so that labels do not cover each other."""

import textwrap

from PIL import Image, ImageDraw, ImageFont

from refer_nodes.viz.style import Rgb

_Rectangle = tuple[float, float, float, float]
_PAD = 3


class Labeller:
    def __init__(self, image: Image.Image, size: int) -> None:
        self._image, self._draw, self._font = image, ImageDraw.Draw(image), ImageFont.load_default(size)
        self._taken: list[_Rectangle] = []

    def add(self, text: str, anchor: tuple[float, float], color: Rgb, columns: int = 30) -> None:
        """Labels that come first get the best places. One with no free place near its anchor is left out."""
        text = textwrap.fill(text, columns)
        _, _, width, height = self._draw.multiline_textbbox((0, 0), text, self._font, spacing=1)
        width, height = width + 2 * _PAD, height + 2 * _PAD
        offsets = [
            (across, down)
            for across in (-0.5, -1.05, 0.05, -1.6, 0.6)
            for down in (-1.1, 0.1, -2.2, 1.2, -3.3, 2.3, -4.4, 3.4)
        ]
        for across, down in sorted(
            offsets, key=lambda offset: abs(offset[0] + 0.5) * width + abs(offset[1] + 0.7) * height
        ):
            left = min(max(anchor[0] + across * width, 0), self._image.width - width)
            top = min(max(anchor[1] + down * height, 0), self._image.height - height)
            place = (left, top, left + width, top + height)
            if not any(
                place[0] < other[2] and other[0] < place[2] and place[1] < other[3] and other[1] < place[3]
                for other in self._taken
            ):
                self._taken.append(place)
                self._draw.line(
                    [anchor, (min(max(anchor[0], left), place[2]), min(max(anchor[1], top), place[3]))], color, 2
                )
                self._draw.rounded_rectangle(place, 3, (255, 255, 255), color, 2)
                self._draw.multiline_text((left + _PAD, top + _PAD - 1), text, (20, 20, 20), self._font, spacing=1)
                return

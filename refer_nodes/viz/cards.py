"""Objects in rows, each with its thumbnail, its id and its caption."""

import io
import math
import textwrap
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont, ImageOps

from refer_nodes.scene import ObjectId, SceneObject
from refer_nodes.viz.style import INK, PAPER, Rgb, tag

_FEW, _MOST = 4, 96  # cards
_SIDES, _LETTERS = (240, 96), (20, 13)  # pixels of a thumbnail and of a letter's height, for a few and for more
_MARGIN, _TEXT_WIDTH = 8, 11  # pixels; letter heights


def _thumbnail(item: SceneObject, side: int) -> Image.Image | None:
    try:
        picture = Image.open(io.BytesIO(item.thumbnail), formats=["JPEG"]).convert("RGB")
    except (OSError, Image.DecompressionBombError):  # it has none, or a damaged one
        return None
    return ImageOps.contain(picture, (side, side), Image.Resampling.BICUBIC)


def draw_cards(colors: Mapping[SceneObject, Rgb], captions: Mapping[ObjectId, str], width: int) -> Image.Image:
    """Of those that have a thumbnail or a caption. With none, the picture has no height."""
    items = [item for item in colors if item.thumbnail or item.id in captions]
    side, letter = _SIDES[len(items) > _FEW], _LETTERS[len(items) > _FEW]
    side *= any(item.thumbnail for item in items)
    columns = max(1, min(len(items), width // (side + _TEXT_WIDTH * letter + 3 * _MARGIN)))
    height = max(side, _SIDES[1]) + 2 * _MARGIN
    sheet = Image.new("RGB", (width, height * math.ceil(min(len(items), _MOST) / columns)), PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(letter)
    letters = 2 * (width // columns - side - 3 * _MARGIN) // letter  # in a line
    for number, item in enumerate(items[:_MOST]):
        left, top = number % columns * (width // columns) + _MARGIN, number // columns * height + _MARGIN
        if picture := _thumbnail(item, side):
            sheet.paste(picture, (left + side - picture.width, top))
        lines = textwrap.wrap(captions.get(item.id, ""), letters, max_lines=height // (letter + 4) - 1)
        name = tag(item) if len(tag(item)) <= letters else f"...{tag(item)[3 - letters :]}"
        draw.text((left + side + _MARGIN, top), name, colors[item], font)
        draw.multiline_text((left + side + _MARGIN, top + letter + 4), "\n".join(lines), INK, font, spacing=2)
    return sheet

"""What `--png` writes: a camera's view and the map, under the question and above the objects' cards."""

import io
import textwrap
from collections.abc import Mapping
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from refer_nodes.files import write_atomically
from refer_nodes.frame import Keyframe
from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.viz.cards import draw_cards
from refer_nodes.viz.frame_picture import draw_frame
from refer_nodes.viz.map_picture import draw_map
from refer_nodes.viz.style import INK, WHITE, label_color, marks, outcome

_BAR, _LETTER = 56, 28  # pixels, of the title


class BestViews:
    """Keeps the keyframe in which each object was largest, and the one that shows most."""

    def __init__(self) -> None:
        self._of: dict[ObjectId | None, tuple[float, Keyframe]] = {}

    def see(self, keyframe: Keyframe) -> None:
        areas = keyframe.areas
        for identity, area in [*areas.items(), (None, sum(area**0.5 for area in areas.values()))]:
            if area >= self._of.get(identity, (0.0,))[0]:
                self._of[identity] = area, keyframe

    def showing(self, answer: Answer | None) -> Keyframe | None:
        """None, rather than a view that the answer is not in."""
        best = self._of.get(answer.best.id if answer and answer.best else None)
        return best[1] if best else None


def draw_result(
    path: Path, scene: Scene, captions: Mapping[ObjectId, str], answer: Answer | None, views: BestViews
) -> None:
    """With an answer, only its objects have cards."""
    lit, panels = marks(answer), [Image.fromarray(draw_map(scene, {}, answer))]
    height, bar = panels[0].height, _BAR if answer else 0
    if keyframe := views.showing(answer):
        frame = Image.fromarray(draw_frame(keyframe, scene, {}, {item.id: color for item, color in lit.items()}))
        panels.insert(0, frame.resize((round(frame.width * height / frame.height), height), Image.Resampling.LANCZOS))
    width = sum(panel.width for panel in panels)
    by_label = sorted(scene.things, key=lambda item: item.label)
    own = {item.id: item for item in scene.things}  # a match that came by message has no thumbnail
    lit = {own.get(item.id, item): color for item, color in lit.items()}
    cards = draw_cards(lit if answer else {item: label_color(item) for item in by_label}, captions, width)
    picture = Image.new("RGB", (width, bar + height + cards.height), INK)
    for index, panel in enumerate(panels):
        picture.paste(panel, (index * panels[0].width, bar))
    picture.paste(cards, (0, bar + height))
    if answer:
        title = textwrap.shorten(f'"{answer.text}" - {outcome(answer)}', 2 * width // _LETTER, placeholder=" ...")
        ImageDraw.Draw(picture).text((18, 12), title, WHITE, ImageFont.load_default(_LETTER))
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_atomically(path, encoded.getvalue())

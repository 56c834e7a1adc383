"""Colours and names that RViz, the browser and the pictures share."""

import colorsys
import zlib

from refer_nodes.grounding.answer import Answer
from refer_nodes.lines import REASONS
from refer_nodes.scene import SceneObject

Rgb = tuple[int, int, int]

FOUND: Rgb = (255, 40, 120)
RIVAL: Rgb = (255, 160, 0)
DESTINATION: Rgb = (0, 200, 255)
SIGN: Rgb = (255, 235, 60)  # the words that go with an answer
WHITE: Rgb = (255, 255, 255)
INK: Rgb = (20, 20, 20)
PAPER: Rgb = (246, 246, 244)


def label_color(item: SceneObject) -> Rgb:
    """Steady for a label, and clear of the reds and oranges that mark answers."""
    red, green, blue = colorsys.hsv_to_rgb(0.22 + zlib.crc32(item.label.encode()) % 1000 / 1000 * 0.55, 0.85, 0.75)
    return round(255 * red), round(255 * green), round(255 * blue)


def tag(item: SceneObject) -> str:
    """Its label, with the id by which it is edited."""
    return item.label if str(item.id) == item.label else f"{item.label} {item.id}"


def marks(answer: Answer | None) -> dict[SceneObject, Rgb]:
    """The objects that an answer lights up, best first."""
    if answer is None:
        return {}
    meant = {match: FOUND if answer.plural or not rank else RIVAL for rank, match in enumerate(answer.matches)}
    return meant | dict.fromkeys(answer.destination.matches if answer.destination else (), DESTINATION)


def outcome(answer: Answer) -> str:
    reason = f" ({REASONS[answer.reason]})" if answer.reason else ""
    own = f"{answer.status}: {', '.join(map(tag, answer.matches))}" if answer.matches else f"not found{reason}"
    return f"{own}; destination {outcome(answer.destination)}" if answer.destination else own


def lightened(color: Rgb, share: float) -> Rgb:
    red, green, blue = (round(channel + share * (255 - channel)) for channel in color)
    return red, green, blue

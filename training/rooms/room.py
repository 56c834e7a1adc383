"""A generated room, with everything that is true of it."""

import math
from dataclasses import dataclass, field

import numpy as np

from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.scene import STRUCTURE_LABELS
from training.rooms.kinds import Kind

_MANY_COLORED = (
    "picture",
    "window",
    "mirror",
    "tv",
    "monitor",
    "vending machine",
    "tissue box",
    "bulletin board",
    "object",
)


@dataclass(eq=False)
class Item:
    kind: Kind
    box: Box  # its front faces the box's -y
    color: str
    paint: Vector3
    outline: str | None = None  # round, rectangular or l-shaped, where people would say so
    support: "Item | None" = None
    inside: bool = False  # within its support, as a book in a bookcase

    @property
    def front(self) -> np.ndarray:
        return np.array([math.sin(self.box.yaw), -math.cos(self.box.yaw)])

    @property
    def said_color(self) -> str | None:
        """None for what shows a picture or a view, and so has no one colour."""
        return None if self.kind.name in _MANY_COLORED else self.color

    @property
    def is_structure(self) -> bool:
        return self.kind.name in STRUCTURE_LABELS


@dataclass
class Room:
    """Centred on the origin, with its walls along the axes and its floor at z = 0."""

    size: Vector3
    items: list[Item] = field(default_factory=list)

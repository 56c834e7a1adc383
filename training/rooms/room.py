"""A generated room, with everything that is true of it."""

import math
from dataclasses import dataclass, field

import numpy as np

from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.scene import STRUCTURE_LABELS
from training.rooms.kinds import Kind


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
    def is_structure(self) -> bool:
        return self.kind.name in STRUCTURE_LABELS


@dataclass
class Room:
    """Centred on the origin, with its walls along the axes and its floor at z = 0."""

    size: Vector3
    items: list[Item] = field(default_factory=list)

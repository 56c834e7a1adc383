"""What an object looks like, gathered over views."""

from collections import deque
from functools import cached_property

import cv2
import numpy as np

from refer_nodes.frame import BETTER_VIEW, Box2D
from refer_nodes.geometry.boxes import Vector3, vector3
from refer_nodes.perception.instances import Instance

_COLORS = 24  # views
_THUMBNAIL_SIDE, _MARGIN = 128, 0.1  # pixels; of the box, round it


class Appearance:
    def __init__(self) -> None:
        self.colors: deque[tuple[Vector3, int]] = deque(maxlen=_COLORS)  # each with its view's weight
        self.embedding_sum: np.ndarray | None = None
        self.thumbnail = b""  # JPEG
        self.thumbnail_area = 0.0  # the share of its picture that the object filled
        self.in_color = False  # whether a colour picture has shown it

    @cached_property
    def color(self) -> Vector3 | None:
        """The median over views, of which the closer count for more."""
        if not self.colors:
            return None
        seen, weights = zip(*self.colors, strict=True)
        return vector3(np.median(np.repeat(seen, weights, axis=0), axis=0))

    @property
    def embedding(self) -> np.ndarray | None:
        return None if self.embedding_sum is None else self.embedding_sum / np.linalg.norm(self.embedding_sum)

    def see(self, instance: Instance) -> None:
        weight = 1 + round(instance.cells.sum() ** 0.5 / 8)
        self._add([(instance.color, weight)] if instance.color else [])
        self._add_embedding(
            None if instance.embedding is None else weight * instance.detection.score * instance.embedding
        )

    def offer_picture(self, color: np.ndarray, box: Box2D) -> None:
        """The largest view is kept."""
        corners, size = np.reshape(box, (2, 2)), np.subtract(box[2:], box[:2])
        area = float(size.prod() / (color.shape[0] * color.shape[1]))
        (left, top), (right, bottom) = (corners + np.outer([-_MARGIN, _MARGIN], size)).clip(min=0).round().astype(int)
        if area > BETTER_VIEW * self.thumbnail_area and (crop := color[top:bottom, left:right]).size:
            sides = np.ceil(np.multiply(crop.shape[1::-1], min(1.0, _THUMBNAIL_SIDE / max(crop.shape[:2])))).astype(int)
            small = cv2.cvtColor(cv2.resize(crop, sides.tolist(), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
            self.thumbnail, self.thumbnail_area = cv2.imencode(".jpg", small)[1].tobytes(), area

    def absorb(self, other: "Appearance") -> None:
        self._add(list(other.colors))
        self._add_embedding(other.embedding_sum)
        self.in_color |= other.in_color
        if other.thumbnail_area > self.thumbnail_area:
            self.thumbnail, self.thumbnail_area = other.thumbnail, other.thumbnail_area

    def _add(self, colors: list[tuple[Vector3, int]]) -> None:
        self.colors += colors
        self.__dict__.pop("color", None)

    def _add_embedding(self, embedding: np.ndarray | None) -> None:
        if embedding is not None:
            # A map may be resumed with another namer, whose embeddings cannot be added to the old ones.
            fits = self.embedding_sum is not None and self.embedding_sum.shape == embedding.shape
            self.embedding_sum = embedding + (self.embedding_sum if fits else 0)

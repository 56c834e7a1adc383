"""What perception hands to the map."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from refer_nodes.frame import Box2D, Frame
from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.perception.surface import Surface


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: Box2D = (0, 0, 0, 0)  # empty for what was found in a cloud
    mask: np.ndarray | None = field(default=None, compare=False)  # of the whole image, from a segmenter

    @property
    def area(self) -> float:
        left, top, right, bottom = self.box
        return max(0.0, right - left) * max(0.0, bottom - top)

    def shared_area(self, other: "Detection") -> float:
        (left, top), (right, bottom) = map(max, self.box[:2], other.box[:2]), map(min, self.box[2:], other.box[2:])
        return max(0.0, right - left) * max(0.0, bottom - top)


Detect = Callable[[Frame], list[Detection]]


@dataclass(frozen=True, eq=False)
class Instance:
    detection: Detection
    cloud: Cloud  # in the map frame
    cells: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), bool))  # (h, w) mask on the frame's Surface
    shares: Mapping[str, float] = field(default_factory=dict)  # of each likely label; empty if there is only the one
    color: Vector3 | None = None  # as the picture shows it; without one, the cloud's colours count
    embedding: np.ndarray | None = None  # the namer's, of unit length
    picture: Frame | None = None  # of a scan's instance: the rendered view that `detection.box` is in

    @property
    def evidence(self) -> dict[str, float]:
        shares = self.shares or {self.detection.label: 1.0}
        return {label: share * self.detection.score for label, share in shares.items()}


@dataclass(frozen=True, eq=False)
class View:
    """All that one frame tells the map."""

    surface: Surface
    instances: list[Instance]
    passing: np.ndarray  # (h, w) mask of people and other things that are not mapped
    floor: float | None
    walls: list[Box]

"""One view of the room."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from refer_nodes.geometry.camera import Camera
from refer_nodes.scene import ObjectId

Box2D = tuple[float, float, float, float]  # left, top, right, bottom, in pixels


@dataclass(frozen=True, eq=False)
class Frame:
    color: np.ndarray  # (H, W, 3) uint8 RGB
    depth: np.ndarray  # (H, W) float32 metres along the optical axis, aligned to the colour; 0 is a hole
    camera: Camera
    map_from_camera: np.ndarray | None = None
    stamp: float = 0.0
    sensor_from_camera: np.ndarray = field(
        default_factory=lambda: np.eye(4)
    )  # where its messages' frame is not the optical one


@dataclass(frozen=True, eq=False)
class Capture:
    """A frame before its images are decoded: most frames are passed over on their pose alone."""

    stamp: float
    map_from_sensor: np.ndarray | None
    decode: Callable[[], Frame]
    frame_id: str = "camera"

    @staticmethod
    def of(frame: Frame) -> "Capture":
        return Capture(frame.stamp, frame.map_from_camera, lambda: frame)


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A frame that the mapper took in, and where the map's objects are in it."""

    frame: Frame
    regions: dict[ObjectId, Box2D]

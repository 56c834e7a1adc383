"""One view of the room."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.scene import ObjectId

Box2D = tuple[float, float, float, float]  # left, top, right, bottom, in pixels
OPTICAL_FRAME = "camera_optical_frame"  # of frames that come with no name for it
BETTER_VIEW = 1.3  # times larger in the image, for a keyframe to replace an object's best
_QUARTER_TURN = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])  # old camera from new


@dataclass(frozen=True, eq=False)
class Frame:
    color: np.ndarray  # (H, W, 3) uint8 RGB
    depth: np.ndarray  # (H, W) float32 metres along the optical axis, aligned to the colour; 0 is a hole
    camera: Camera
    map_from_camera: np.ndarray | None = None
    stamp: float = 0.0
    # Where its messages' frame is not the optical one.
    sensor_from_camera: np.ndarray = field(default_factory=lambda: np.eye(4))
    has_color: bool = True  # if not, `color` only shows the depth

    def upright(self) -> "Frame":
        """Turned by quarters so that up in the map is up in the image, as detectors expect."""
        if self.map_from_camera is None or abs(self.map_from_camera[2, 2]) > 0.9:  # looking straight down has no up
            return self
        frame, (right, down) = self, self.map_from_camera[2, :2]
        for _ in range(round(math.atan2(right, -down) / (math.pi / 2)) % 4):
            old = frame.camera
            assert frame.map_from_camera is not None
            frame = replace(
                frame,
                color=np.ascontiguousarray(np.rot90(frame.color)),
                depth=np.ascontiguousarray(np.rot90(frame.depth)),
                camera=Camera(old.height, old.width, old.fy, old.fx, old.cy, old.width - 1 - old.cx),
                map_from_camera=frame.map_from_camera @ _QUARTER_TURN,
                sensor_from_camera=frame.sensor_from_camera @ _QUARTER_TURN,
            )
        return frame


@dataclass(frozen=True, eq=False)
class Scan:
    """A cloud that is no single camera's view. It is in the map frame."""

    cloud: Cloud
    whole: bool  # a whole map, so that what it lacks is not there


@dataclass(frozen=True, eq=False)
class Capture:
    """A frame before its images are decoded: most frames are passed over on their pose alone."""

    stamp: float
    map_from_sensor: np.ndarray | None
    decode: Callable[[], Frame | Scan]
    frame_id: str = OPTICAL_FRAME
    map_from_odom: np.ndarray | None = None  # the localiser's correction, if TF has one

    @staticmethod
    def of(seen: Frame | Scan) -> "Capture":
        if isinstance(seen, Scan):
            return Capture(0.0, np.eye(4), lambda: seen)
        return Capture(seen.stamp, seen.map_from_camera, lambda: seen)


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A frame that the mapper took in, and where the map's objects are in it."""

    frame: Frame
    regions: dict[ObjectId, Box2D]

    @property
    def areas(self) -> dict[ObjectId, float]:
        return {key: (right - left) * (bottom - top) for key, (left, top, right, bottom) in self.regions.items()}

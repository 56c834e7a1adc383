"""Pairing camera messages and TF into Captures, the same way for a bag and for live topics."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Scan
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.notices import Skipped
from refer_nodes.sources.alignment import Aligner
from refer_nodes.sources.calibration import lens_of
from refer_nodes.sources.cloud_units import CloudUnits
from refer_nodes.sources.clouds import frame_or_scan
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.topic_names import is_rectified
from refer_nodes.sources.topics import CameraTopics

MAX_SKEW = 0.05  # seconds between a colour image and its depth image
TF_PATIENCE = 2.0  # seconds of camera time that a frame waits for its transform
_QUEUE = 15
_STRAYS = 2
_UNPAIRED = f"no depth image came within {MAX_SKEW} s of the colour image's stamp"
_WAITING_INTERVAL = 0.1  # no finer than this is ever a keyframe


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


@dataclass(frozen=True)
class _Waiting:
    stamp: float
    frame_id: str
    decode: Callable[[np.ndarray | None], Frame | Scan]  # given `map_from_frame`


class FrameAssembler:
    def __init__(
        self, map_frame: str, decoder: Decoder, transforms: TransformTree, skipped: Skipped | None = None
    ) -> None:
        self.map_frame, self.transforms = map_frame, transforms
        self._skipped = Skipped("frame") if skipped is None else skipped
        self._units = CloudUnits(decoder.depth_scale)
        self._decoder, self._topics, self._aligner = decoder, CameraTopics(), Aligner(decoder.notices)
        self._colors: deque[Any] = deque(maxlen=_QUEUE)
        self._depths: deque[Any] = deque(maxlen=_QUEUE)
        self._info = self._depth_info = None
        self._waiting: deque[_Waiting] = deque()
        self._strays = 0
        self.stalled: str | None = None  # why the last message led to no capture

    def handlers(self, topics: CameraTopics) -> dict[str, Callable[[Any], None]]:
        """What takes each topic's messages."""
        self._topics = topics
        if topics.points_topic:
            return {topics.points_topic: self.add_cloud}
        return {
            topics.depth_info_topic: self.add_depth_info,
            topics.camera_info_topic: self.add_info,
            topics.color_topic: self.add_color,
            topics.depth_topic: self.add_depth,
        }

    @property
    def waiting(self) -> bool:
        return bool(self._waiting)

    def finish(self) -> None:
        """No more messages will come."""
        if len(self._colors) > 1:  # a recording may well end between an image and its partner
            self._skipped.add(_UNPAIRED, len(self._colors))

    def add_info(self, message: Any) -> None:
        self._info = message
        self._pair()

    def add_depth_info(self, message: Any) -> None:
        self._depth_info = message

    def add_color(self, message: Any) -> None:
        if len(self._colors) == _QUEUE:
            self._skipped.add(_UNPAIRED if self._info else "no camera info has come")
        self._colors.append(message)
        self._pair()

    def add_depth(self, message: Any) -> None:
        self._depths.append(message)
        self._pair()

    def add_cloud(self, message: Any) -> None:
        if not len(message.data):
            raise InputError("the cloud is empty")
        self._wait(
            _Waiting(seconds(message.header.stamp), message.header.frame_id, partial(self._cloud_frame, message))
        )

    def ready(self, flush: bool = False) -> Iterator[Capture]:
        """Captures in order. One has no pose if no transform joins its camera to the map at all."""
        while self._waiting:
            first = self._waiting[0]
            pose = self.transforms.lookup(self.map_frame, first.frame_id, first.stamp)
            if pose is None and not flush and self._waiting[-1].stamp - first.stamp < TF_PATIENCE:
                return
            self._waiting.popleft()
            if pose is None and self.transforms.connected(self.map_frame, first.frame_id):
                self.stalled = self._why_unplaced(first)
                self._skipped.add(self.stalled)
            else:
                self.stalled = None
                correction = self.transforms.correction(self.map_frame, first.frame_id, first.stamp)
                yield Capture(first.stamp, pose, partial(first.decode, pose), first.frame_id, correction)

    def _why_unplaced(self, frame: _Waiting) -> str:
        late = frame.stamp - self.transforms.newest(frame.frame_id)
        cause = "it has stopped" if late > 0 else "it began later or has a gap"
        return (
            f"the images' stamps are {late:+.1f} s from the latest TF from {frame.frame_id!r} to {self.map_frame!r}:"
            f" {cause}, or they are not on one clock"
        )

    def _wait(self, waiting: _Waiting) -> None:
        # The clock went back, as when a bag loops. One stray stamp must not cost the frames that wait.
        if self._waiting and waiting.stamp < self._waiting[-1].stamp:
            self._strays += 1
            if self._strays < _STRAYS:
                return
            self._waiting.clear()
        self._strays = 0
        if not self._waiting or waiting.stamp - self._waiting[-1].stamp >= _WAITING_INTERVAL:
            self._waiting.append(waiting)

    def _pair(self) -> None:
        if not self._colors or not self._depths:
            return
        if self._info is None:
            self.stalled = "images arrive, but no camera info"
            return
        color_stamps, depth_stamps = (
            [seconds(image.header.stamp) for image in images] for images in (self._colors, self._depths)
        )
        skews = np.abs(np.subtract.outer(color_stamps, depth_stamps))
        row, column = np.unravel_index(skews.argmin(), skews.shape)
        if skews[row, column] > MAX_SKEW:
            self.stalled = f"colour and depth stamps are {skews.min():.2f} s apart; the most is {MAX_SKEW} s"
            return
        # At 30 Hz the neighbouring image is within the skew too: wait until the true partner has had its turn.
        earlier_has_successor = (
            column < len(depth_stamps) - 1 if depth_stamps[column] < color_stamps[row] else row < len(color_stamps) - 1
        )
        if skews[row, column] > 0.01 and not earlier_has_successor:
            return
        color, depth = self._colors[row], self._depths[column]
        # Of two streams at different rates, the faster one's spare images are no loss.
        if unpaired := min(int(row), int(column)):
            self._skipped.add(_UNPAIRED, unpaired)
        for images, used in ((self._colors, row), (self._depths, column)):
            for _ in range(used + 1):
                images.popleft()
        frame_id = color.header.frame_id or self._info.header.frame_id
        decode = partial(self._image_frame, color, depth, self._info, self._between(frame_id, depth, color_stamps[row]))
        self._wait(_Waiting(color_stamps[row], frame_id, decode))

    def _between(self, frame_id: str, depth: Any, stamp: float) -> np.ndarray | None:
        """`color_from_depth`, if TF has it."""
        return self.transforms.lookup(frame_id, depth.header.frame_id or frame_id, stamp)

    def _image_frame(
        self,
        color_message: Any,
        depth_message: Any,
        info: Any,
        color_from_depth: np.ndarray | None,
        pose: np.ndarray | None,
    ) -> Frame:
        color, depth = self._decoder.color(color_message), self._decoder.depth(depth_message)
        if min(color.shape[:2]) < 2:
            raise InputError(f"the colour image is only {color.shape[1]}×{color.shape[0]}")
        notices, topics, depth_info = self._decoder.notices, self._topics, self._depth_info
        lens, depth_lens = lens_of(info, color, is_rectified(topics.color_topic), notices), None
        if depth_info is not None and (depth_info.k[0] or depth_info.p[0]):
            depth_lens = lens_of(depth_info, depth, is_rectified(topics.depth_topic), notices)
        color = lens.undistorted(color, smooth=True)
        depth = self._aligner(color, lens, depth, depth_lens, color_from_depth)
        return Frame(color, depth, lens.camera, pose, seconds(color_message.header.stamp))

    def _cloud_frame(self, message: Any, pose: np.ndarray | None) -> Frame | Scan:
        in_map_frame = message.header.frame_id.lstrip("/") == self.map_frame
        seen = frame_or_scan(self._units.in_metres(self._decoder.cloud(message)), message.height, pose, in_map_frame)
        return replace(seen, stamp=seconds(message.header.stamp)) if isinstance(seen, Frame) else seen

"""ScanNet's `.sens` files: a header, then each frame's pose, colour and depth. All is little-endian.

One is some gigabytes, so a frame's pictures are read only when it is decoded.
"""

import logging
import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame
from refer_nodes.geometry.transforms import rigid_from_matrix
from refer_nodes.notices import Skipped
from refer_nodes.sources.image_files import FileCamera, intrinsics_of
from refer_nodes.sources.numbered import time_between
from refer_nodes.sources.pictures import MAX_PIXELS, decompress

_log = logging.getLogger(__name__)
_VERSION = 4
_OPENING = struct.Struct("<IQ")  # the version, and the length of the sensor's name
_MATRICES = struct.Struct("<64f")  # colour's intrinsics and extrinsics, then depth's
_STREAMS = struct.Struct("<2i4IfQ")  # each one's coding; each one's width and height; depth units in a metre; frames
_FRAME = struct.Struct("<16f16x2Q")  # the depth camera's pose, two stamps, and each picture's bytes
_RAW, _PNG, _JPEG = 0, 1, 2  # colour codings
_ZLIB = 1  # a depth coding, as _RAW is too


@dataclass(frozen=True)
class _Entry:
    pose: np.ndarray  # 16 numbers, which are -inf where tracking was lost
    start: int
    color_bytes: int
    depth_bytes: int


def _entries(file: BinaryIO, count: int, size: int) -> Iterator[_Entry]:
    """Up to the first frame that is not whole."""
    for _ in range(count):
        if len(head := file.read(_FRAME.size)) < _FRAME.size:
            return
        *pose, color_bytes, depth_bytes = _FRAME.unpack(head)
        if (end := file.tell() + color_bytes + depth_bytes) > size:
            return
        yield _Entry(np.array(pose), file.tell(), color_bytes, depth_bytes)
        file.seek(end)


class SensRecording:
    def __init__(self, path: Path, units_per_metre: float | None = None) -> None:
        self._path, size = path, path.stat().st_size
        with path.open("rb") as file:
            try:
                count = self._read_header(file, size, units_per_metre)
            except struct.error as error:
                raise InputError(f"{path} is damaged: it ends within its header") from error
            self._entries = list(_entries(file, count, size))
        if not self._entries:
            raise InputError(f"{path} holds no whole frame")
        if len(self) < count:
            _log.warning("%s is cut short or damaged: only %d of its %d frames can be read", path, len(self), count)

    def _read_header(self, file: BinaryIO, size: int, units_per_metre: float | None) -> int:
        """Gives the number of frames."""
        path = self._path
        version, name_bytes = _OPENING.unpack(file.read(_OPENING.size))
        if version != _VERSION:
            raise InputError(f"{path} is no .sens file of version {_VERSION}")
        file.seek(min(file.tell() + name_bytes, size))
        color, _, depth, extrinsics = np.reshape(_MATRICES.unpack(file.read(_MATRICES.size)), (4, 16))
        self._color_coding, self._depth_coding, *sides, units, count = _STREAMS.unpack(file.read(_STREAMS.size))
        if self._color_coding not in (_RAW, _PNG, _JPEG) or self._depth_coding not in (_RAW, _ZLIB):
            raise InputError(f"{path} cannot be read: its colour must be raw, PNG or JPEG, and its depth raw or zlib")
        self._color_shape, self._depth_shape = (sides[1], sides[0]), (sides[3], sides[2])
        if not all(0 < math.prod(shape) <= MAX_PIXELS for shape in (self._color_shape, self._depth_shape)):
            raise InputError("{} is damaged: it gives its images as {}×{} and {}×{}".format(path, *sides))
        if not 0 < (units := units_per_metre or units) < math.inf:
            raise InputError(f"{path} is damaged: it gives {units:g} depth units in a metre")
        color_from_depth = rigid_from_matrix(extrinsics, f"the header of {path}")
        self._depth_from_color = np.linalg.inv(color_from_depth)
        self._camera = FileCamera(
            intrinsics_of(color, path), units, intrinsics_of(depth, path), color_from_depth=color_from_depth
        )
        return count

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Capture]:
        # The file's own stamps may be all zero, so frames are timed as those of its exported folder are.
        skipped, stamp, last = Skipped("frame"), 1.0, None
        for number, entry in enumerate(self._entries):
            name = f"frame {number} of {self._path}"
            try:
                pose = rigid_from_matrix(entry.pose, name) @ self._depth_from_color
            except InputError as error:
                skipped.add(error)
                continue
            stamp, last = stamp + time_between(last, pose), pose
            yield Capture(stamp, pose, partial(self._frame, entry, name, pose, stamp))
        if len(skipped) == len(self):
            raise InputError(f"the file gave no frame: {skipped.commonest}")
        skipped.report()

    def _frame(self, entry: _Entry, name: str, pose: np.ndarray, stamp: float) -> Frame:
        try:
            with self._path.open("rb") as file:
                file.seek(entry.start)
                color, depth = file.read(entry.color_bytes), file.read(entry.depth_bytes)
        except OSError as error:
            raise InputError(f"cannot read {self._path}: {error.strerror}") from error
        return self._camera.frame_of(self._color(color, name), self._depth(depth, name), pose, stamp)

    def _color(self, data: bytes, name: str) -> np.ndarray:
        what = f"the colour image in {name}"
        if self._color_coding != _RAW:
            return cv2.cvtColor(decompress(data, cv2.IMREAD_COLOR, what), cv2.COLOR_BGR2RGB)
        if len(data) != 3 * math.prod(self._color_shape):
            raise InputError(f"{what} is damaged")
        return np.frombuffer(data, np.uint8).reshape(*self._color_shape, 3).copy()

    def _depth(self, data: bytes, name: str) -> np.ndarray:
        try:
            if self._depth_coding == _ZLIB:
                # One byte more than is due, so that the checksum is reached and an excess is noticed.
                data = zlib.decompressobj().decompress(data, 2 * math.prod(self._depth_shape) + 1)
            return np.frombuffer(data, "<u2").reshape(self._depth_shape)
        except (zlib.error, ValueError) as error:
            raise InputError(f"the depth image in {name} is damaged") from error

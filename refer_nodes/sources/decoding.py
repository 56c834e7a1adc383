"""Image and point cloud messages as arrays. Messages may be rclpy's or rosbags'.

The nodes use `cv_bridge` and `sensor_msgs_py`. Offline, and where ROS lacks a working copy of them,
`rosbags-image` and `pypcd4` do the same.
"""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from PIL import Image
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import convert_color, to_cvtype

from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud

MAX_PIXELS = 50_000_000
_PLAUSIBLE = (0.04, 40.0)  # metres, for the median depth
_LARGEST_POINT = 4096  # bytes
_PNG_SIGNATURE = b"\x89PNG"
_COMPRESSED_DEPTH_HEADER = 12  # a format number, then two floats that scale inverse depth


def _rows(message: Any, stride: int, used: int) -> np.ndarray:
    """The message's bytes without the padding at each row's end, which neither PyPI library skips."""
    data = np.frombuffer(message.data, np.uint8)
    if not 0 < message.height * message.width <= MAX_PIXELS or stride < used or len(data) < message.height * stride:
        raise InputError(f"a {message.width}×{message.height} message holds {len(data)} bytes in rows of {stride}")
    return np.ascontiguousarray(data[: message.height * stride].reshape(message.height, stride)[:, :used]).ravel()


def _portable_image(message: Any) -> np.ndarray:
    bits, _, _, channels = to_cvtype(message.encoding)
    data = _rows(message, message.step, message.width * channels * bits // 8)
    packed: Any = SimpleNamespace(
        height=message.height,
        width=message.width,
        encoding=message.encoding,
        is_bigendian=bool(message.is_bigendian),
        data=data,
    )
    return image_to_cvimage(packed)


def _portable_points(message: Any) -> np.ndarray:
    from pypcd4.pointcloud2 import build_dtype_from_msg

    layout: Any = SimpleNamespace(
        fields=sorted(message.fields, key=lambda field: field.offset), point_step=message.point_step
    )
    dtype = np.dtype(build_dtype_from_msg(layout)).newbyteorder(">" if message.is_bigendian else "<")
    return _rows(message, message.row_step, message.width * message.point_step).view(dtype)


def metres(raw: np.ndarray, units_per_metre: float = 1000.0) -> np.ndarray:
    """A depth image by REP 118: 16-bit millimetres or float metres, with every kind of hole as 0."""
    if raw.ndim != 2 or raw.dtype.itemsize == 1:
        raise InputError("the depth image is 8-bit or in colour, so it holds no distances: use the 16UC1 or 32FC1 one")
    if raw.dtype.kind == "f":
        depth = np.where((raw > 0) & (raw < 1e30), raw, 0).astype(np.float32)
    else:
        depth = np.where((raw > 0) & (raw != 65535), raw / np.float32(units_per_metre), 0).astype(np.float32)
    sample = depth[::4, ::4]
    typical = float(np.median(sample[sample > 0])) if sample.any() else 1.0
    if not _PLAUSIBLE[0] < typical < _PLAUSIBLE[1]:
        raise InputError(
            f"the depth image puts things {typical:.3g} m away, so its scale must be wrong:"
            " 16-bit depth should be in millimetres, and float depth in metres"
        )
    return depth


def decompress(data: Any, flags: int, what: str) -> np.ndarray:
    try:
        # Only the header is read: a small file can hold a picture too large for memory.
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as header:
            pixels = header.width * header.height
    except Image.DecompressionBombError:
        pixels = MAX_PIXELS + 1
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{what} is damaged, or is neither JPEG nor PNG") from error
    if pixels > MAX_PIXELS:
        raise InputError(f"{what} is larger than the limit of {MAX_PIXELS // 10**6} megapixels")
    if (image := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        raise InputError(f"{what} is damaged")
    return image


def cloud_of(fields: np.ndarray) -> Cloud:
    """From a structured array with x, y, z and perhaps a packed `rgb` or `rgba`. NaN points are kept."""
    names = fields.dtype.names or ()
    if not {"x", "y", "z"} <= set(names):
        raise InputError(f"the cloud has no x, y and z among its fields {', '.join(names)}")
    fields = fields.ravel()
    packed = next((fields[name] for name in ("rgb", "rgba") if name in names and fields[name].itemsize == 4), None)
    colors = (
        None
        if packed is None
        else packed.astype(packed.dtype.newbyteorder("<")).view(np.uint8).reshape(-1, 4)[:, 2::-1]
    )
    return Cloud(np.column_stack([fields[axis] for axis in "xyz"]).astype(np.float32), colors)


@dataclass(frozen=True)
class Decoder:
    image: Callable[[Any], np.ndarray] = _portable_image
    points: Callable[[Any], np.ndarray] = _portable_points

    def color(self, message: Any) -> np.ndarray:
        """(H, W, 3) uint8 RGB, from an Image or a CompressedImage."""
        if hasattr(message, "format"):
            return cv2.cvtColor(decompress(message.data, cv2.IMREAD_COLOR, "the colour image"), cv2.COLOR_BGR2RGB)
        encoding = {"8UC3": "bgr8", "8UC1": "mono8"}.get(message.encoding, message.encoding)
        try:
            color = convert_color(self._array(message), encoding, "rgb8")
            if color.ndim != 3 or color.shape[2] != 3:
                raise ImageError
        except (ImageError, cv2.error) as error:
            raise InputError(f"an image in {message.encoding!r} cannot be read as colour") from error
        return color

    def depth(self, message: Any) -> np.ndarray:
        """(H, W) float32 metres, from an Image or a CompressedImage, `compressedDepth` included."""
        if not hasattr(message, "format"):
            return metres(self._array(message))
        data = bytes(message.data)
        headed = "compressedDepth" in message.format and not data.startswith(_PNG_SIGNATURE)
        raw = decompress(data[_COMPRESSED_DEPTH_HEADER * headed :], cv2.IMREAD_UNCHANGED, "the depth image")
        if headed and message.format.startswith("32FC1") and raw.dtype == np.uint16:
            scale, offset = np.frombuffer(data[4:_COMPRESSED_DEPTH_HEADER], "<f4")
            raw = np.divide(scale, raw - offset, out=np.zeros(raw.shape, np.float32), where=raw > 0)
        return metres(raw)

    def cloud(self, message: Any) -> Cloud:
        # The libraries build a description of every byte of a point before they look at the data.
        if not 0 < message.point_step <= _LARGEST_POINT or any(
            field.offset + field.count > message.point_step for field in message.fields
        ):
            raise InputError(f"the point cloud's fields do not fit its points of {message.point_step} bytes")
        try:
            return cloud_of(self.points(message))
        except (AssertionError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"the point cloud cannot be read: {error}") from error

    def _array(self, message: Any) -> np.ndarray:
        try:
            return self.image(message)
        except (ImageError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"the image cannot be read: {error}") from error


def _working_cv_bridge() -> Callable[[Any], np.ndarray] | None:
    """A distribution's cv_bridge may import and still fail or misread, as it does under NumPy 2."""
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # where NumPy prints a page about the mismatch
            from cv_bridge import CvBridge

            bridge, sample = CvBridge(), np.array([[1, 300], [40000, 7]], np.uint16)
            works = np.array_equal(bridge.imgmsg_to_cv2(bridge.cv2_to_imgmsg(sample, "16UC1")), sample)
    except Exception:
        return None
    return bridge.imgmsg_to_cv2 if works else None


def ros_decoder() -> Decoder:
    """Padded rows and big-endian data stay with the PyPI libraries: ROS's own misread or fail on them."""
    decoder = Decoder()
    if bridge := _working_cv_bridge():

        def image(message: Any) -> np.ndarray:
            bits, _, _, channels = to_cvtype(message.encoding)
            plain = message.step == message.width * channels * bits // 8 and not message.is_bigendian
            return bridge(message) if plain else _portable_image(message)

        decoder = replace(decoder, image=image)
    with contextlib.suppress(ImportError):
        from sensor_msgs_py.point_cloud2 import read_points

        def points(message: Any) -> np.ndarray:
            plain = message.row_step == message.width * message.point_step and not message.is_bigendian
            return read_points(message) if plain else _portable_points(message)

        decoder = replace(decoder, points=points)
    return decoder

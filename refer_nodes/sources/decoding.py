"""Image and point cloud messages as arrays. Messages may be rclpy's or rosbags'.

The nodes use `cv_bridge` and `sensor_msgs_py`. Offline, and where ROS lacks a working copy of them,
`rosbags-image` and `pypcd4` do the same.
"""

import contextlib
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import convert_color, to_cvtype

from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.notices import Notices
from refer_nodes.sources.pictures import MAX_PIXELS, decompress, depth_picture, unpacked_zstd

_PLAUSIBLE = (0.04, 40.0)  # metres, for the median depth
_NEAREST = 0.02  # a share of the pixels
_LARGEST_POINT = 4096  # bytes
_CHANNELS = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))
# What OpenCV's bare types are taken to hold.
_UNTYPED = {"8UC1": "mono8", "16UC1": "mono16", "8UC3": "bgr8", "8UC4": "bgra8", "16UC3": "bgr16", "16UC4": "bgra16"}


def _encoding(message: Any) -> str:
    """In the standard letter case: `rgb8`, but `16UC1`."""
    name = message.encoding.strip()
    return name.upper() if name[:1].isdigit() else name.lower()


def _rows(message: Any, stride: int, used: int) -> np.ndarray:
    """The message's bytes without the padding at each row's end, which neither PyPI library skips."""
    data = np.frombuffer(message.data, np.uint8)
    if not 0 < message.height * message.width <= MAX_PIXELS or stride < used or len(data) < message.height * stride:
        raise InputError(f"a {message.width}×{message.height} message holds {len(data)} bytes in rows of {stride}")
    return np.ascontiguousarray(data[: message.height * stride].reshape(message.height, stride)[:, :used]).ravel()


def _portable_image(message: Any) -> np.ndarray:
    bits, _, _, channels = to_cvtype(_encoding(message))
    data = _rows(message, message.step, message.width * channels * bits // 8)
    packed: Any = SimpleNamespace(
        height=message.height,
        width=message.width,
        encoding=_encoding(message),
        is_bigendian=bool(message.is_bigendian),
        data=data,
    )
    return image_to_cvimage(packed)


def _portable_points(message: Any) -> np.ndarray:
    from pypcd4.pointcloud2 import build_dtype_from_msg

    layout: Any = SimpleNamespace(
        fields=sorted(message.fields, key=lambda one: one.offset), point_step=message.point_step
    )
    dtype = np.dtype(build_dtype_from_msg(layout)).newbyteorder(">" if message.is_bigendian else "<")
    return _rows(message, message.row_step, message.width * message.point_step).view(dtype)


def metres(raw: np.ndarray, units_per_metre: float | None, notices: Notices) -> np.ndarray:
    """A depth image, with every kind of hole as 0. By REP 118, integers are millimetres and floats are metres."""
    if raw.ndim != 2 or raw.dtype.itemsize == 1:
        raise InputError("the depth image is 8-bit or in colour, so it holds no distances: use the 16UC1 or 32FC1 one")
    is_float = raw.dtype.kind == "f"
    units = units_per_metre or (1.0 if is_float else 1000.0)
    depth = np.where((raw > 0) & (raw < 1e30 if is_float else raw != 65535), raw, 0).astype(np.float32) / units
    sample = depth[::4, ::4]
    nearest, typical = np.quantile(sample[sample > 0], [_NEAREST, 0.5]) if sample.any() else (1.0, 1.0)
    # Even the nearest points are too far for metres, which is not so where a simulator's sky fills most of the view.
    if is_float and not units_per_metre and nearest > _PLAUSIBLE[1]:
        notices.warn("The float depth image is read as millimetres, as its values are too large for metres.")
        return metres(raw, 1000.0, notices)
    if not _PLAUSIBLE[0] < typical < _PLAUSIBLE[1]:
        raise InputError(
            f"the depth image puts things {typical:.3g} m away, so its scale must be wrong:"
            f" it was read at {units:g} units a metre. Give the right number as depth_scale."
        )
    return depth


def _colors(columns: Mapping[str, np.ndarray]) -> np.ndarray | None:
    for packed in (columns[name] for name in ("rgb", "rgba") if name in columns and columns[name].itemsize == 4):
        return packed.astype(packed.dtype.newbyteorder("<")).view(np.uint8).reshape(-1, 4)[:, 2::-1]
    for names in (names for names in _CHANNELS if set(names) <= columns.keys()):
        colors = np.nan_to_num(np.column_stack([columns[name] for name in names]))
        if colors.dtype == np.uint8:
            return colors
        # By the values and not the type: 16-bit and float fields often hold 0 to 255.
        brightest = colors.max(initial=0)
        white = 1 if colors.dtype.kind == "f" and brightest < 2 else 255 if brightest < 256 else 65535
        return (colors * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8)
    return None


def columns_of(table: np.ndarray) -> dict[str, np.ndarray]:
    return {name: table[name] for name in table.dtype.names or ()}


def cloud_of(fields: Mapping[str, np.ndarray]) -> Cloud:
    """From the fields x, y and z, and any of colour. NaN points are kept."""
    columns = {name.lower(): values.ravel() for name, values in fields.items()}
    if not {"x", "y", "z"} <= columns.keys():
        raise InputError(f"the cloud has no x, y and z among its fields {', '.join(fields)}")
    return Cloud(compact(np.column_stack([columns[axis] for axis in "xyz"])), _colors(columns))


def _unpacked(message: Any) -> Any:
    return unpacked_zstd(message) if getattr(message, "format", "").lower().endswith("zstd") else message


@dataclass(frozen=True)
class Decoder:
    image: Callable[[Any], np.ndarray] = _portable_image
    points: Callable[[Any], np.ndarray] = _portable_points
    depth_scale: float | None = None  # units in a metre
    notices: Notices = field(default_factory=Notices, compare=False)

    def color(self, message: Any) -> np.ndarray:
        """(H, W, 3) uint8 RGB, from an Image or a CompressedImage."""
        if hasattr(message := _unpacked(message), "format"):
            return cv2.cvtColor(decompress(message.data, cv2.IMREAD_COLOR, "the colour image"), cv2.COLOR_BGR2RGB)
        given = _encoding(message)
        encoding = _UNTYPED.get(given, given)
        try:
            color = convert_color(self._array(message), encoding, "rgb8")
            if color.ndim != 3 or color.shape[2] != 3:
                raise ImageError
        except (ImageError, cv2.error) as error:
            raise InputError(f"an image in {message.encoding!r} cannot be read as colour") from error
        if encoding != given and encoding.startswith("bgr"):
            self.notices.warn(
                f"The colour encoding {given} names no channel order, so it is read as {encoding}."
                " If red and blue come out swapped, publish it as rgb8."
            )
        return color

    def depth(self, message: Any) -> np.ndarray:
        """(H, W) float32 metres, from an Image or a CompressedImage, `compressedDepth` included."""
        message = _unpacked(message)
        raw = depth_picture(message) if hasattr(message, "format") else self._array(message)
        return metres(raw, self.depth_scale, self.notices)

    def cloud(self, message: Any) -> Cloud:
        # The libraries build a description of every byte of a point before they look at the data.
        if not 0 < message.point_step <= _LARGEST_POINT or any(
            one.offset + one.count > message.point_step for one in message.fields
        ):
            raise InputError(f"the point cloud's fields do not fit its points of {message.point_step} bytes")
        try:
            return cloud_of(columns_of(self.points(message)))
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


def ros_decoder(depth_scale: float | None = None) -> Decoder:
    """Padded rows and big-endian data stay with the PyPI libraries: ROS's own misread or fail on them."""
    decoder = Decoder(depth_scale=depth_scale)
    if bridge := _working_cv_bridge():

        def image(message: Any) -> np.ndarray:
            bits, _, _, channels = to_cvtype(_encoding(message))
            plain = message.step == message.width * channels * bits // 8 and not message.is_bigendian
            standard = hasattr(message, "header") and message.encoding == _encoding(message)
            return bridge(message) if plain and standard else _portable_image(message)

        decoder = replace(decoder, image=image)
    with contextlib.suppress(ImportError):
        from sensor_msgs_py.point_cloud2 import read_points

        def points(message: Any) -> np.ndarray:
            plain = message.row_step == message.width * message.point_step and not message.is_bigendian
            return read_points(message) if plain else _portable_points(message)

        decoder = replace(decoder, points=points)
    return decoder

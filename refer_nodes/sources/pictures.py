"""Compressed pictures, from files and from image_transport's plugins."""

import io
import struct
import zlib
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import zstandard
from PIL import Image

from refer_nodes.errors import InputError

MAX_PIXELS = 50_000_000
_FORMATS = ("JPEG", "PNG", "PPM", "TIFF", "BMP", "WEBP")  # Pillow's PPM takes in PGM
_PNG_SIGNATURE = b"\x89PNG"
_DEPTH_HEADER = struct.Struct("<iff")  # a format number, then the scale and offset of inverse depth
_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, is_bigendian, step, and the length of the encoding's name
_WIDEST_PIXEL = 16  # bytes


def _check_size(pixels: int, what: str) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(f"{what} is larger than the limit of {MAX_PIXELS // 10**6} megapixels")


def decompress(data: Any, flags: int, what: str) -> np.ndarray:
    if not len(data):
        raise InputError(f"{what} is empty")
    try:
        # Only the header is read: a small file can hold a picture too large for memory.
        with Image.open(io.BytesIO(data), formats=_FORMATS) as header:
            pixels = header.width * header.height
    except Image.DecompressionBombError:
        pixels = MAX_PIXELS + 1
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{what} is damaged, or is no JPEG, PNG, PGM, PPM, TIFF, BMP or WebP") from error
    _check_size(pixels, what)
    if (image := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        raise InputError(f"{what} is damaged")
    return image


def _rvl_numbers(data: bytes) -> np.ndarray:
    """Each 32-bit word holds eight nibbles, highest first. A nibble has three bits of a number, and one for "more"."""
    octets = np.frombuffer(data, "<u4", len(data) // 4).byteswap().view(np.uint8)
    nibbles = np.column_stack([octets >> 4, octets & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, min(lengths.max(initial=0), 10)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers


def _rvl(data: bytes) -> np.ndarray:
    """Wilson's run-length, variable-length coding: a count of holes, a count of values, then those values' steps."""
    width, height = struct.unpack_from("<II", data)
    _check_size(width * height, "the depth image")
    numbers, runs, at, left = _rvl_numbers(data[8:]), [], 0, width * height
    while left > 0 and at + 1 < len(numbers):
        holes, values = numbers[at : at + 2].tolist()
        runs.append((at, holes, values))
        at, left = at + 2 + values, left - holes - values
    if left or at > len(numbers) or not runs:
        raise InputError("the RVL depth image is damaged")
    table = np.array(runs)
    steps = np.delete(numbers[:at], np.concatenate([table[:, 0], table[:, 0] + 1]))
    image = np.zeros(width * height, np.uint16)
    image[np.repeat(np.tile([False, True], len(runs)), table[:, 1:].ravel())] = np.cumsum(steps >> 1 ^ -(steps & 1))
    return image.reshape(height, width)


def depth_picture(message: Any) -> np.ndarray:
    """A CompressedImage's depth values, as they were before compression."""
    data, name = bytes(message.data), message.format.lower()
    if "compresseddepth" not in name or data.startswith(_PNG_SIGNATURE):
        return decompress(data, cv2.IMREAD_UNCHANGED, "the depth image")
    if len(data) < _DEPTH_HEADER.size + 8:
        raise InputError("the depth image is empty")
    body = data[_DEPTH_HEADER.size :]
    raw = _rvl(body) if "rvl" in name else decompress(body, cv2.IMREAD_UNCHANGED, "the depth image")
    if name.startswith("32fc1") and raw.dtype == np.uint16:
        _, scale, offset = np.array(_DEPTH_HEADER.unpack_from(data), np.float32)
        return np.divide(scale, raw - offset, out=np.zeros(raw.shape, np.float32), where=raw > 0)
    return raw


def unpacked_zstd(message: Any) -> Any:
    """A CompressedImage of the `zstd` transport, as the fields of an Image."""
    data = bytes(message.data)
    try:
        height, width, is_bigendian, step, length = _ZSTD_HEADER.unpack_from(data)
        encoding, body = data[_ZSTD_HEADER.size :][:length].decode(), data[_ZSTD_HEADER.size + length :]
        _check_size(height * max(width, step // _WIDEST_PIXEL), "the image")
        if body.startswith(zstandard.FRAME_HEADER):
            pixels = zstandard.ZstdDecompressor().stream_reader(body).read(height * step)
        else:  # despite its name, the plugin was first released on zlib
            pixels = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, height * step or 1)
    except (struct.error, UnicodeError, zlib.error, zstandard.ZstdError) as error:
        raise InputError("the zstd image is damaged") from error
    return SimpleNamespace(
        height=height, width=width, encoding=encoding, is_bigendian=is_bigendian, step=step, data=pixels
    )

import gzip
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from refer_nodes.errors import InputError
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.pictures import depth_picture

RGB = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)
MILLIMETRES = np.random.default_rng(0).integers(500, 4000, (4, 6)).astype("<u2")
RVL = "16UC1; compressedDepth rvl"


def rvl(image):
    numbers, values, last = [], image.ravel().tolist(), 0
    while values:
        holes = next((place for place, value in enumerate(values) if value), len(values))
        run = [*values[holes:], 0]
        run = run[: run.index(0)]
        numbers += [holes, len(run)]
        for value in run:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        values = values[holes + len(run) :]
    digits = ""
    for number in numbers:
        *lower, top = reversed(f"{number:o}")
        digits += "".join(f"{int(digit) + 8:x}" for digit in lower) + top
    words = [int(digits[start : start + 8].ljust(8, "0"), 16) for start in range(0, len(digits), 8)]
    return bytes(12) + struct.pack(f"<II{len(words)}I", *image.shape[::-1], *words)


@given(arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.just(0) | st.integers(0, 65535)))
def test_rvl_is_lossless(image):
    np.testing.assert_array_equal(depth_picture(SimpleNamespace(format=RVL, data=rvl(image))), image)


@given(st.integers(0, 6), st.integers(0, 2**32 - 1), st.binary(max_size=40))
def test_damaged_rvl_has_its_stated_size_or_is_refused(width, height, body):
    try:
        message = SimpleNamespace(format=RVL, data=bytes(12) + struct.pack("<II", width, height) + body)
        assert depth_picture(message).shape == (height, width)
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_the_zstd_transport(compress):
    def message(pixels, encoding):
        header = struct.pack("<IIBII", *pixels.shape[:2], 0, pixels[0].nbytes, len(encoding))
        return SimpleNamespace(format="zstd", data=header + encoding + compress(pixels.tobytes()))

    np.testing.assert_array_equal(Decoder().color(message(RGB[..., ::-1], b"bgr8")), RGB)
    depth = message(MILLIMETRES, b"16UC1")
    np.testing.assert_allclose(Decoder().depth(depth), MILLIMETRES / 1000, rtol=1e-6)
    for length in (0, 20, 40):
        with pytest.raises(InputError):
            Decoder().depth(SimpleNamespace(format="zstd", data=depth.data[:length]))


def raw(pixels, encoding):
    height, width = pixels.shape[:2]
    return SimpleNamespace(
        height=height, width=width, encoding=encoding, is_bigendian=0, step=pixels[0].nbytes, data=pixels.tobytes()
    )


def test_encodings_in_any_letter_case():
    np.testing.assert_array_equal(Decoder().color(raw(RGB, "RGB8")), RGB)
    packed = SimpleNamespace(
        format="16uc1; CompressedDepth PNG", data=bytes(12) + bytes(cv2.imencode(".png", MILLIMETRES)[1])
    )
    for message in (raw(MILLIMETRES, "16uc1"), raw(MILLIMETRES, "MONO16"), packed):
        np.testing.assert_allclose(Decoder().depth(message), MILLIMETRES / 1000, rtol=1e-6)


def test_an_unnamed_channel_order_is_said_once(caplog):
    decoder = Decoder()
    for _ in range(3):
        np.testing.assert_array_equal(decoder.color(raw(RGB, "8UC3")), RGB[..., ::-1])
    assert ["channel order" in text for text in caplog.messages] == [True]


@pytest.mark.parametrize(("pixels", "encoding"), [(MILLIMETRES * 4, "16UC1"), (MILLIMETRES * np.float32(4), "32FC1")])
def test_depth_scale_holds_for_either_kind_of_depth(pixels, encoding):
    np.testing.assert_allclose(Decoder(depth_scale=4000).depth(raw(pixels, encoding)), MILLIMETRES / 1000, rtol=1e-6)

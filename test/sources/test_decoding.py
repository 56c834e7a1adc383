import array
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField

from refer_nodes.errors import InputError
from refer_nodes.sources.decoding import Decoder, ros_decoder

RGB = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)
MILLIMETRES = np.array([[0, 1500, 65535], [300, 40000, 1]], np.uint16)
METRES = np.array([[0, 1.5, 0], [0.3, 40, 0.001]], np.float32)


@pytest.fixture(params=["PyPI libraries", "cv_bridge", "sensor_msgs_py"])
def decoder(request):
    """Each test holds for the ROS libraries and for their stand-ins, so the two agree."""
    if request.param == "PyPI libraries":
        return Decoder()
    pytest.importorskip(request.param)
    assert ros_decoder() != Decoder()
    return ros_decoder()


def image(pixels, encoding, padding=0):
    rows = np.pad(np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    big = int(pixels.dtype.byteorder == ">")
    return Image(
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        step=rows.shape[1],
        is_bigendian=big,
        data=array.array("B", rows.tobytes()),
    )


@pytest.mark.parametrize("padding", [0, 12])
def test_colour_encodings(decoder, padding):
    with_alpha = np.dstack([RGB, RGB[..., 0]])
    for encoding, pixels in {
        "rgb8": RGB,
        "bgr8": RGB[..., ::-1],
        "rgba8": with_alpha,
        "bgra8": with_alpha[..., [2, 1, 0, 3]],
    }.items():
        np.testing.assert_array_equal(decoder.color(image(pixels, encoding, padding)), RGB)
    np.testing.assert_array_equal(decoder.color(image(RGB[..., 0], "mono8", padding)), RGB[..., [0, 0, 0]])


@pytest.mark.parametrize("padding", [0, 4])
def test_depth_encodings(decoder, padding):
    floats = np.array([[np.nan, 1.5, np.inf], [0.3, 40, 0.001]], np.float32)
    for encoding, pixels in [
        ("16UC1", MILLIMETRES),
        ("mono16", MILLIMETRES),
        ("16UC1", MILLIMETRES.astype(">u2")),
        ("32FC1", floats),
    ]:
        np.testing.assert_allclose(decoder.depth(image(pixels, encoding, padding)), METRES, rtol=1e-6)


def test_compressed_depth():
    def message(kind, header, pixels):
        return CompressedImage(
            format=f"{kind}; compressedDepth png",
            data=array.array("B", header + cv2.imencode(".png", pixels)[1].tobytes()),
        )

    # For 16UC1 the header's floats are junk, and must be ignored.
    np.testing.assert_allclose(
        Decoder().depth(message("16UC1", struct.pack("<iff", 0, 7.0, 3.0), MILLIMETRES)), METRES, rtol=1e-6
    )
    inverse = np.array([[0, 4041, 9091]], np.uint16)
    np.testing.assert_allclose(
        Decoder().depth(message("32FC1", struct.pack("<iff", 0, 10100, -1009), inverse)), [[0, 2, 1]]
    )


def test_float_millimetres_are_put_right(caplog):
    np.testing.assert_allclose(Decoder().depth(image(np.full((4, 4), 2500, "f4"), "32FC1")), 2.5)
    assert "read as millimetres" in caplog.text
    with pytest.raises(InputError, match="scale must be wrong"):  # the user's word stands
        Decoder(depth_scale=1).depth(image(np.full((4, 4), 2500, "f4"), "32FC1"))


SKY_OVER_A_FLOOR = np.repeat(np.float32([1000, 1000, 1000, 3]), 64).reshape(16, 16)


@pytest.mark.parametrize(("pixels", "encoding"), [(SKY_OVER_A_FLOOR, "32FC1"), (np.full((4, 4), 3, "u2"), "16UC1")])
def test_a_wrong_depth_unit_is_refused(pixels, encoding):
    with pytest.raises(InputError, match="scale must be wrong"):
        Decoder().depth(image(pixels, encoding))


def test_eight_bit_depth_is_refused(decoder):
    with pytest.raises(InputError, match="8-bit"):
        decoder.depth(image(RGB[..., 0], "mono8"))


@pytest.mark.parametrize("row_padding", [0, 8])
def test_clouds_with_gaps_between_fields(decoder, row_padding):
    points = np.arange(12, dtype=np.float32).reshape(4, 3)
    rows = [struct.pack("<fff4xBBBx12x", *point, *color[::-1]) for point, color in zip(points, RGB[0], strict=False)]
    data = b"".join(b"".join(rows[start : start + 2]) + bytes(row_padding) for start in (0, 2))
    fields = [
        PointField(name=name, offset=offset, datatype=7, count=1)
        for name, offset in (("x", 0), ("y", 4), ("z", 8), ("rgb", 16))
    ]
    cloud = decoder.cloud(
        PointCloud2(
            height=2, width=2, fields=fields, point_step=32, row_step=64 + row_padding, data=array.array("B", data)
        )
    )
    np.testing.assert_array_equal(cloud.points, points)
    np.testing.assert_array_equal(cloud.colors, RGB[0, :4])


@given(
    st.integers(0, 5),
    st.integers(0, 5),
    st.integers(0, 20),
    st.binary(max_size=90),
    st.sampled_from(["rgb8", "16UC1", "yuyv", "32FC3", "nv12", "?"]),
)
def test_a_malformed_image_decodes_or_is_refused(height, width, step, data, encoding):
    message = Image(height=height, width=width, step=step, encoding=encoding, data=array.array("B", data))
    for decode in (Decoder().color, Decoder().depth):
        try:
            assert decode(message).shape[1] == width
        except InputError as error:
            assert "\n" not in str(error)

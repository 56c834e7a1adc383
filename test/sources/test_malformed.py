"""Seeded damage to good messages: each is refused with an InputError, or gives a frame that can be mapped."""

import array
import copy
import random

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from support import Stage
from tf2_msgs.msg import TFMessage

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.ros.conversions import cloud_message, image_message
from refer_nodes.sources.decoding import ros_decoder
from refer_nodes.sources.rig import CameraRig
from refer_nodes.sources.topics import CameraTopics

NUMBERS = (0.0, -1.0, 1e-30, 1e30, 1e300, float("nan"), float("inf"))
WORDS = ("", "/", "map", "?", "mono8", "16UC1", "32FC1", "8SC4", "64FC9", "nv12", "yuyv", "equidistant", "x", "rgb",
         "32FC1; compressedDepth png", "16UC1; compressedDepth rvl")  # fmt: skip


def good_messages():
    frame, header = Stage().view()[0], Header(frame_id="camera")
    color, depth = np.ascontiguousarray(frame.color[::8, ::8]), (frame.depth[::8, ::8] * 1000).astype("<u2")
    camera = frame.camera.resized(40, 30)
    cloud = cloud_message(Cloud((camera.rays() * depth[..., None] / 1000).reshape(-1, 3), color.reshape(-1, 3)), header)
    cloud.height, cloud.width, cloud.row_step = 30, 40, 40 * 16

    def packed(kind, pixels, prefix=b""):
        data = array.array("B", prefix + cv2.imencode(".png", pixels)[1].tobytes())
        return CompressedImage(header=header, format=kind, data=data)

    return [
        ("color", image_message(color, header)),
        ("color", packed("png", color)),
        ("depth", Image(header=header, height=30, width=40, step=80, encoding="16UC1", data=depth.tobytes())),
        ("depth", packed("16UC1; compressedDepth png", depth, bytes(12))),
        ("info", CameraInfo(header=header, height=30, width=40, k=camera.matrix.ravel(), d=[0.01] * 5)),
        ("points", cloud),
        ("tf", TFMessage(transforms=[TransformStamped(header=Header(frame_id="map"), child_frame_id="camera")])),
    ]


def damage(message, rng):
    name = rng.choice(list(message.get_fields_and_field_types()))
    value, slot = getattr(message, name), "_" + name  # past rclpy's checks, as bytes off the wire are
    if hasattr(value, "get_fields_and_field_types"):
        damage(value, rng)
    elif isinstance(value, list):
        damage(rng.choice(value), rng) if value and rng.random() < 0.8 else setattr(message, slot, value[1:])
    elif isinstance(value, str):
        setattr(message, slot, rng.choice(WORDS))
    elif isinstance(value, bool | float):
        setattr(message, slot, not value if isinstance(value, bool) else rng.choice(NUMBERS))
    elif isinstance(value, int):
        setattr(message, slot, rng.choice([0, 1, 2, value + 1, 2 * value, 255, 2**31 - 1]))
    elif len(value) and (isinstance(value, np.ndarray) or value.typecode == "d"):
        value[rng.randrange(len(value))] = rng.choice(NUMBERS)
    elif len(value):
        start = rng.randrange(len(value))
        value[start : start + rng.choice([4, 64, len(value)])] = array.array("B", rng.randbytes(rng.choice([0, 4, 64])))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.slow
def test_ten_thousand_malformed_messages():
    rng, good, rig = random.Random(0), good_messages(), CameraRig("map", ros_decoder())
    handlers = rig.handlers([CameraTopics("color", "depth", "info"), CameraTopics(points_topic="points")])
    handlers["tf"] = lambda message: rig.add_transforms(message, static=rng.random() < 0.5)
    refused = frames = 0
    for step in range(10_000):
        spoiled = rng.randrange(len(good))
        for index, (topic, message) in enumerate(good):
            # The messages round it are whole, so that the damaged one gets as far as it can.
            if index != spoiled and (topic == good[spoiled][0] or topic == "points" or index in (1, 3)):
                continue
            message = copy.deepcopy(message) if index == spoiled else message
            (message.transforms[0] if topic == "tf" else message).header.stamp.sec = step
            for _ in range(rng.randint(1, 3) * (index == spoiled)):
                damage(message, rng)
            try:
                handlers[topic](message)
                for seen in (capture.decode() for capture in rig.ready(flush=True)):
                    if isinstance(seen, Frame):
                        assert seen.color.shape == (*seen.depth.shape, 3)
                        assert np.isfinite(seen.depth).all()
                        frames += 1
            except InputError:
                refused += 1
    assert min(refused, frames) > 1000

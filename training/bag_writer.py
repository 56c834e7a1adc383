"""Frames as a ROS 2 bag, laid out as a RealSense driver with image_transport would record them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from refer_nodes.frame import Frame
from refer_nodes.geometry.transforms import quaternion_of

OPTICAL_FRAME = "camera_color_optical_frame"
_STORE = get_typestore(Stores.LATEST)
_COMPRESSED_DEPTH_HEADER = bytes(12)


def _make(kind: str, *values: Any, **fields: Any) -> Any:
    return _STORE.types[kind.replace("/", "/msg/")](*values, **fields)


def _messages(frame: Frame) -> dict[str, Any]:
    stamp = _make("builtin_interfaces/Time", *divmod(round(frame.stamp * 1e9), 10**9))
    header, camera = _make("std_msgs/Header", stamp, OPTICAL_FRAME), frame.camera
    color = cv2.imencode(".jpg", frame.color[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    depth = cv2.imencode(".png", (frame.depth * 1000).round().astype(np.uint16), [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
    messages = {}
    if (pose := frame.map_from_camera) is not None:
        transform = _make(
            "geometry_msgs/Transform",
            _make("geometry_msgs/Vector3", *pose[:3, 3]),
            _make("geometry_msgs/Quaternion", *quaternion_of(pose)),
        )
        link = _make("geometry_msgs/TransformStamped", _make("std_msgs/Header", stamp, "map"), OPTICAL_FRAME, transform)
        messages["/tf"] = _make("tf2_msgs/TFMessage", [link])
    return messages | {
        "/camera/color/camera_info": _make(
            "sensor_msgs/CameraInfo",
            header,
            camera.height,
            camera.width,
            "plumb_bob",
            d=np.zeros(5),
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.pad(camera.matrix, ((0, 0), (0, 1))).ravel(),
            binning_x=0,
            binning_y=0,
            roi=_make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
        ),
        "/camera/color/image_raw/compressed": _make(
            "sensor_msgs/CompressedImage", header, "rgb8; jpeg compressed bgr8", color
        ),
        "/camera/aligned_depth_to_color/image_raw/compressedDepth": _make(
            "sensor_msgs/CompressedImage",
            header,
            "16UC1; compressedDepth png",
            np.frombuffer(_COMPRESSED_DEPTH_HEADER + depth.tobytes(), np.uint8),
        ),
    }


def write_bag(folder: Path, frames: Iterable[Frame]) -> None:
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connections = {}
        for frame in frames:
            for topic, message in _messages(frame).items():
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=_STORE)
                writer.write(
                    connections[topic], round(frame.stamp * 1e9), _STORE.serialize_cdr(message, message.__msgtype__)
                )

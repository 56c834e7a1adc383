"""Frames as bags of any storage and encoding, written without the product's code."""

import struct

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

COLORS = {
    "rgb8": lambda rgb: rgb,
    "bgr8": lambda rgb: rgb[..., ::-1],
    "rgba8": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA),
    "bgra8": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA),
    "yuv422": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY),
    "yuv422_yuy2": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUY2),
    "png": lambda rgb: cv2.imencode(".png", rgb[..., ::-1])[1].tobytes(),
}
DEPTHS = {
    "16UC1": lambda mm: mm,
    "mono16": lambda mm: np.where(mm == 0, 65535, mm).astype(">u2"),
    "32FC1": lambda mm: np.where(mm == 0, np.nan, mm / np.float32(1000)).astype(np.float32),
    "16UC1; compressedDepth png": lambda mm: struct.pack("<iff", 0, 1, 1) + cv2.imencode(".png", mm)[1].tobytes(),
}


def write_recording(path, cameras, storage="mcap", color="rgb8", depth="16UC1"):
    """`cameras` maps a name to its frames. Rows are padded, and camera info is sent once, with a stamp of 0."""
    ros1 = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST)
    if ros1:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))

    def make(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def header(stamp, frame_id):
        return make("std_msgs/Header", *[0] * ros1, make("builtin_interfaces/Time", *divmod(stamp, 10**9)), frame_id)

    def image(head, encoding, content):
        if isinstance(content, bytes):
            return make("sensor_msgs/CompressedImage", head, encoding, np.frombuffer(content, np.uint8))
        rows = np.pad(np.ascontiguousarray(content).view(np.uint8).reshape(len(content), -1), ((0, 0), (0, 4)))
        big = int(content.dtype.byteorder == ">")
        return make("sensor_msgs/Image", head, *content.shape[:2], encoding, big, rows.shape[1], rows.ravel())

    def messages(name, frame, stamp, first):
        pose, camera, head = frame.map_from_camera, frame.camera, header(stamp, name)
        turn = make("geometry_msgs/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
        link = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", *pose[:3, 3]), turn)
        yield (
            "/tf",
            make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", header(stamp, "map"), name, link)]),
        )
        if first:
            matrices = (np.zeros(5), camera.matrix.ravel(), np.eye(3).ravel(), np.zeros(12))
            whole = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
            size = (camera.height, camera.width)
            info = make("sensor_msgs/CameraInfo", header(0, name), *size, "plumb_bob", *matrices, 0, 0, whole)
            yield f"/{name}/color/camera_info", info
        yield f"/{name}/color/image", image(head, color, COLORS[color](frame.color))
        yield f"/{name}/depth/image", image(head, depth, DEPTHS[depth]((frame.depth * 1000).round().astype(np.uint16)))

    plugin = {"mcap": rosbag2.StoragePlugin.MCAP, "sqlite3": rosbag2.StoragePlugin.SQLITE3}.get(storage)
    path = path.with_suffix(".bag") if ros1 else path
    serialize, links = store.serialize_ros1 if ros1 else store.serialize_cdr, {}
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=8, storage_plugin=plugin) as writer:
        every = sorted(((frame.stamp, name, frame) for name in cameras for frame in cameras[name]), key=lambda e: e[:2])
        for seconds, name, frame in every:
            stamp = round(seconds * 1e9)
            for topic, message in messages(name, frame, stamp, frame is cameras[name][0]):
                if topic not in links:
                    links[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
                writer.write(links[topic], stamp, serialize(message, message.__msgtype__))
    return path

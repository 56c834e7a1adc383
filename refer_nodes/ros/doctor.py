"""Looking at the camera topics on the graph as the mapper would."""

import shlex
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node

from refer_nodes.errors import Finding, InputError
from refer_nodes.frame import Capture, Frame
from refer_nodes.ros.camera import SENSOR_TYPES, matching_qos, sensor_topics
from refer_nodes.ros.client import Client
from refer_nodes.ros.tf import TfListener, find_tf, has_tf
from refer_nodes.sources.decoding import ros_decoder
from refer_nodes.sources.rig import CameraRig, Handler
from refer_nodes.sources.topics import CameraTopics, every_camera

_DISCOVERY = 2.0  # seconds
_TF_TYPE = "tf2_msgs/msg/TFMessage"


def examine(client: Client, map_frame: str, timeout: float) -> Iterator[Finding]:
    client.wait(lambda: any("/refer/" not in topic for topic in sensor_topics(client.node)), timeout)
    client.wait(lambda: False, _DISCOVERY)
    available = sensor_topics(client.node)
    try:
        cameras = every_camera(available)
    except InputError as error:
        yield False, f"camera: {error}. Is its driver running, with this ROS_DOMAIN_ID?"
        return
    for camera in cameras:
        yield from _examine_camera(client, camera, available, map_frame, timeout)


def _tf_of(node: Node, camera_topic: str) -> tuple[str, dict[str, str]]:
    """The TF topic that goes with a camera, and the launch arguments that make the mapper read it."""
    parts = camera_topic.split("/")
    for robot in ("/".join(parts[:depth]) for depth in range(len(parts) - 1, 1, -1)):
        if (topic := find_tf(node, robot)) != "/tf":
            return topic, {"namespace": robot[1:]}
    links = {name.removesuffix("_static") for name, kinds in node.get_topic_names_and_types() if _TF_TYPE in kinds}
    published = [topic for topic in links if has_tf(node, topic)]
    if len(published) == 1 and published != ["/tf"]:
        return published[0], {"tf_topic": published[0]}
    return "/tf", {}


def _examine_camera(
    client: Client, camera: CameraTopics, available: dict[str, str], map_frame: str, timeout: float
) -> Iterator[Finding]:
    node, rig, name = client.node, CameraRig(map_frame, ros_decoder()), camera.color_topic or camera.points_topic
    captures: list[Capture] = []
    heard, faults = set(), []

    def receive(topic: str, add: Handler, message: Any) -> None:
        heard.add(topic)
        try:
            add(message)
            captures.extend(rig.ready())
        except InputError as error:
            faults.append(str(error))

    inputs = {
        topic: (SENSOR_TYPES[available[topic]], add, matching_qos(node, topic))
        for topic, add in rig.handlers([camera]).items()
        if topic in available
    }
    tf_topic, tf_arguments = _tf_of(node, name)
    links = TfListener(
        node,
        tf_topic,
        lambda topic, message, static: receive(topic, partial(rig.add_transforms, static=static), message),
    )
    subscriptions = [
        node.create_subscription(kind, topic, partial(receive, topic, add), qos)
        for topic, (kind, add, qos) in inputs.items()
    ]
    client.wait(lambda: captures, timeout)
    links.close()
    for subscription in subscriptions:
        node.destroy_subscription(subscription)
    captures.extend(rig.ready(flush=True))
    try:
        if not captures:
            silence = [f"nothing arrives on {topic}" for topic in inputs if topic not in heard]
            raise InputError(", ".join(silence or faults[:1] or [rig.stalled or "no frame was complete"]))
        seen = captures[-1].decode()
    except InputError as error:
        yield False, f"{name}: {error}"
        return
    if isinstance(seen, Frame):
        measured = seen.depth[seen.depth > 0]
        typical = np.median(measured) if len(measured) else 0
        depth = f"{len(measured) / seen.depth.size:.0%} with depth, about {typical:.1f} m away"
        yield len(measured) > 0, f"{name}: {seen.camera.width}×{seen.camera.height}, {depth}"
    else:
        yield True, f"{name}: a cloud of {len(seen.cloud)} points"
    frame_id, arguments = captures[-1].frame_id, {key: topic for key, topic in vars(camera).items() if topic}
    root = rig.transforms.root(frame_id)
    if tf_arguments:
        yield True, f"TF comes from {tf_topic}"
    if captures[-1].map_from_sensor is not None:
        yield True, f"TF leads from {frame_id} to {map_frame}"
        arguments |= {} if map_frame == "map" else {"map_frame": map_frame}
    elif rig.transforms.is_timed(frame_id):
        yield True, f"no TF leads from {frame_id} to {map_frame}, but it does to {root}"
        arguments["map_frame"] = root
    else:
        yield True, f"no TF leads from {frame_id} to {map_frame}: each view will stand alone, with no lasting map"
    if "/clock" in dict(node.get_topic_names_and_types()) and node.count_publishers("/clock"):
        arguments["use_sim_time"] = "true"
    line = shlex.join(f"{key}:={value}" for key, value in (tf_arguments | arguments).items())
    yield True, f"launch with:\n\n  ros2 launch refer_nodes robot.launch.py {line}\n"

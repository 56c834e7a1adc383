"""The `player` node: replays a bag's camera topics and TF. Unlike `ros2 bag play`, it waits for the mapper."""

import time
from pathlib import Path

from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.camera import SENSOR_TYPES
from refer_nodes.ros.graph import played_topic
from refer_nodes.ros.names import own_tf
from refer_nodes.sources.bag import Bag
from refer_nodes.sources.topics import find_cameras, named_topics

_PROGRESS_PERIOD = 10.0


class PlayerNode(ReferNode):
    def __init__(self) -> None:
        super().__init__("player")

    def load(self) -> None:
        self._bag = Bag(Path(self.parameter("bag", "", "The recording to replay")).expanduser())
        self._rate = self.parameter("rate", 1.0, "Speed, as a multiple of the recording's", (0.01, 100.0))
        named = named_topics(lambda name, description: self.parameter(name, "", description), "")
        tf_topic = self.parameter("tf_topic", "", "Where the recording's TF goes; empty for <namespace>/tf")
        self._tf_topic = own_tf(tf_topic, self.robot)
        self._cameras = find_cameras(self._bag.types, named)
        chosen = self._tf_topic if tf_topic and self._tf_topic in self._bag.types else ""
        self._links = {topic for one in self._cameras for topic in self._bag.tf_topics(one.leading_topic, chosen)}

    def connect(self) -> None:
        # First, and even if the bag has no TF: by these the mapper knows not to read a live robot's /tf.
        moving = self.create_publisher(TFMessage, self._tf_topic, 100)
        static = self.create_publisher(TFMessage, f"{self._tf_topic}_static", latched(100))
        bag = self._bag
        self._outputs = {topic: static if topic.endswith("_static") else moving for topic in self._links}
        self._awaited = {topic for camera in self._cameras for topic in vars(camera).values() if topic}
        for topic in (self._awaited | {camera.depth_info_topic for camera in self._cameras}) & bag.types.keys():
            kind = SENSOR_TYPES[bag.types[topic]]
            self._outputs[topic] = self.create_publisher(kind, played_topic(topic, self.robot), 10)
        self._clock_output = (
            self.create_publisher(Clock, "/clock", 1) if self.get_parameter("use_sim_time").value else None
        )
        self._finished = self.create_publisher(Bool, "bag_finished", latched())
        self.worker.soon(self._play_when_heard)

    def _play_when_heard(self) -> None:
        while not all(self._outputs[topic].get_subscription_count() for topic in self._awaited):
            if self.worker.stopping.wait(0.2):
                return
        time.sleep(0.5)  # a subscriber learns of the match a little after we do
        with self.dropping_bad("the rest of the recording"):
            self._play()
        if not self.worker.stopping.is_set() and self.context.ok():
            self.get_logger().info("The recording has ended. The nodes keep its map, and go on answering.")
            self._finished.publish(Bool(data=True))

    def _play(self) -> None:
        began, first, reported = time.monotonic(), None, -_PROGRESS_PERIOD
        for topic, recorded, data in self._bag.messages(list(self._outputs), serialized=True):
            first = recorded if first is None else first
            if self.worker.stopping.wait(max(0.0, began + (recorded - first) / self._rate - time.monotonic())):
                return
            if self._clock_output:
                self._clock_output.publish(Clock(clock=Time(nanoseconds=round(recorded * 1e9)).to_msg()))
            self._outputs[topic].publish(data)
            if recorded - first >= reported + _PROGRESS_PERIOD:
                reported = recorded - first
                self.get_logger().info(f"Playing {self._bag.path.name}: {reported:.0f} of {self._bag.duration:.0f} s")

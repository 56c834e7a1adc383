"""The `player` node: replays a bag's camera topics and TF. Unlike `ros2 bag play`, it waits for the mapper."""

import time
from pathlib import Path

from rclpy.qos import QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.camera import SENSOR_TYPES
from refer_nodes.ros.graph import played_topic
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
        self._cameras = find_cameras(self._bag.types, named)

    def connect(self) -> None:
        bag, robot = self._bag, self.get_namespace().rpartition("/")[0]
        self._awaited = {topic for camera in self._cameras for topic in vars(camera).values() if topic}
        self._outputs = {
            topic: self.create_publisher(
                SENSOR_TYPES[bag.types[topic]], played_topic(topic, robot), QoSProfile(depth=10)
            )
            for topic in (self._awaited | {camera.depth_info_topic for camera in self._cameras}) & bag.types.keys()
        }
        for topic in bag.tf_topics:
            static = topic.endswith("_static")
            self._outputs[topic] = self.create_publisher(
                TFMessage, "/tf_static" if static else "/tf", latched(100) if static else QoSProfile(depth=100)
            )
        self._clock_output = (
            self.create_publisher(Clock, "/clock", 1) if self.get_parameter("use_sim_time").value else None
        )
        self._finished = self.create_publisher(Bool, "bag_finished", latched())
        self._timer = self.create_timer(0.2, self._play_when_heard, clock=self.steady_clock)

    def _play_when_heard(self) -> None:
        if not all(self._outputs[topic].get_subscription_count() for topic in self._awaited):
            return
        self._timer.cancel()
        time.sleep(0.5)  # a subscriber learns of the match a little after we do
        began, first, reported = time.monotonic(), None, -_PROGRESS_PERIOD
        for topic, recorded, data in self._bag.messages(list(self._outputs), serialized=True):
            first = recorded if first is None else first
            time.sleep(max(0.0, began + (recorded - first) / self._rate - time.monotonic()))
            if self._clock_output:
                self._clock_output.publish(Clock(clock=Time(nanoseconds=round(recorded * 1e9)).to_msg()))
            self._outputs[topic].publish(data)
            if recorded - first >= reported + _PROGRESS_PERIOD:
                reported = recorded - first
                self.get_logger().info(f"Playing {self._bag.path.name}: {reported:.0f} of {self._bag.duration:.0f} s")
        self.get_logger().info("The recording has ended. The nodes keep its map, and go on answering.")
        self._finished.publish(Bool(data=True))

"""Talking to the running nodes."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Bool

from refer_nodes import msg, srv
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.ros.base import latched
from refer_nodes.ros.conversions import answer_from, keyframe_from
from refer_nodes.ros.graph import node_namespace

_QUIET = 6.0  # seconds
_BACKLOG = 1.0  # seconds for the latched keyframes to arrive. A loaded map has none to wait for.


class Client:
    def __init__(self, context: rclpy.Context, namespace: str) -> None:
        self.node = rclpy.create_node(f"client_{os.getpid()}", namespace=node_namespace(namespace), context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._replayed: list[msg.Keyframe] = []

    def spin(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self._executor.spin_once(timeout_sec=seconds)
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def wait(self, done: Callable[[], Any], timeout: float, check: Callable[[], None] = lambda: None) -> bool:
        """`check` raises if waiting is pointless."""
        deadline = time.monotonic() + timeout
        while not done() and time.monotonic() < deadline:
            check()
            self._executor.spin_once(timeout_sec=0.05)
        return bool(done())

    def collect(self, kind: Any, topic: str, qos: Any = None) -> list[Any]:
        """A list that fills with the topic's messages while this client waits."""
        received: list[Any] = []
        self.node.create_subscription(kind, topic, lambda message: received.append(message), qos or latched(10))
        return received

    def call(
        self, kind: Any, service: str, timeout: float, check: Callable[[], None] = lambda: None, **request: Any
    ) -> Any:
        client = self.node.create_client(kind, service)
        try:
            if not self.wait(client.service_is_ready, timeout, check):
                name = f"{self.node.get_namespace()}/{service}"
                raise InputError(
                    f"nothing serves {name} after {timeout:g} s: start the nodes, in this namespace and ROS domain"
                )
            future = client.call_async(kind.Request(**request))
            if not self.wait(future.done, timeout, check):
                raise InputError(f"{service} gave no answer in {timeout:g} s")
            return future.result()
        finally:
            self.node.destroy_client(client)

    def ask(self, text: str, timeout: float, conversation: str = "") -> Answer:
        return answer_from(self.call(srv.Ground, "ground", timeout, text=text, conversation=conversation).answer)

    def wait_for_replay(self, timeout: float, check: Callable[[], None]) -> bool:
        """Until the player has ended and the mapper has gone quiet. Its keyframes are kept for `draw`."""
        self._replayed = self.collect(msg.Keyframe, "keyframe")
        finished, maps = self.collect(Bool, "bag_finished"), self.collect(msg.ObjectArray, "objects", latched())
        if not self.wait(lambda: finished and maps, timeout, check):
            return False
        reports, deadline = self.collect(DiagnosticArray, "/diagnostics", 10), time.monotonic() + timeout
        mapper = f"{self.node.get_namespace()}/mapper"

        def is_busy() -> bool:
            """On a loaded machine, one frame may take longer than any silence that is waited for."""
            own = [status for report in reports for status in report.status if status.name == mapper]
            return any(one.key == "frames waiting" and one.value != "0" for last in own[-1:] for one in last.values)

        while (self.wait(lambda: maps, _QUIET, check) or is_busy()) and time.monotonic() < deadline:
            maps.clear()
        return True

    def draw(self, path: Path, answer: Answer) -> None:
        """What the nodes last published. The answer is shown in a camera's view if a recent keyframe has it."""
        from refer_nodes.ros.live_map import LiveMap
        from refer_nodes.viz.result import BestViews, draw_result

        live, views = LiveMap(self), BestViews()
        keyframes = self._replayed or self.collect(msg.Keyframe, "keyframe")
        self.wait(lambda: live.is_complete, _QUIET)
        self.spin(_BACKLOG)
        for message in keyframes:
            views.see(keyframe_from(message))
        draw_result(path, live.scene(), live.captions(), answer, views)


@contextlib.contextmanager
def connect(namespace: str = "") -> Iterator[Client]:
    context = rclpy.Context()
    context.init(args=[])
    client = Client(context, namespace)
    try:
        yield client
    finally:
        client.node.destroy_node()
        context.try_shutdown()

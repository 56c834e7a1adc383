"""What the nodes share: lifecycle, threads and quality of service."""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from typing import Any, TypeVar

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from refer_nodes.errors import InputError
from refer_nodes.ros.diagnostics import Diagnostics
from refer_nodes.ros.log import RosLog
from refer_nodes.ros.parameters import read_parameter
from refer_nodes.ros.threads import Pulse, Worker

Config = TypeVar("Config")
_REPORT_PERIOD = 1.0  # seconds


def latched(depth: int = 1) -> QoSProfile:
    """Reliable, and kept for subscribers that come late."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def waiting_messages(subscription: Any, most: int) -> list[Any]:
    """An executor takes one message a turn, so on a busy machine a fast topic would fall behind."""
    messages: list[Any] = []
    with subscription.handle:
        while len(messages) < most and (taken := subscription.handle.take_message(subscription.msg_type, False)):
            messages.append(taken[0])
    return messages


class ReferNode(LifecycleNode):
    """Configuring runs `load`. Activating runs `connect`, and deactivating destroys whatever that created.

    Callbacks must be brief: they leave slow work to `worker`.
    """

    def __init__(self, name: str) -> None:
        # A launch file or `-r __ns:=` replaces this namespace.
        super().__init__(name, namespace="refer")
        self.robot = self.get_namespace().rpartition("/")[0]
        # For chores that go on while simulated time stands still.
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        # Run on deactivation, last first, when the worker has stopped and the topics are still there.
        self.endings = contextlib.ExitStack()
        self._package_log = RosLog(self)
        self._failure: Exception | None = None
        self._permanent = self._entities()
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._change_if_possible, service.callback)

    def load(self) -> None:
        """Reads parameters, and loads the models."""

    def connect(self) -> None:
        """Creates topics, services and timers. Whatever else it starts, it adds to `endings`."""

    @property
    def autostarts(self) -> bool:
        return self.parameter(
            "autostart", True, "Configure and activate at once; false leaves that to a lifecycle manager"
        )

    def start(self) -> None:
        if self.autostarts:
            for transition in (self.trigger_configure, self.trigger_activate):
                transition()
                if self._failure:
                    raise self._failure

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.load)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        outcome = self._attempt(self._activate)
        if self._failure:
            self.on_deactivate(state)
        return outcome

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.endings.close()
        for entity, destroy in self._entities().items():
            if entity not in self._permanent:
                destroy(entity)
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def destroy_node(self) -> None:
        self.endings.close()
        self._package_log.close()
        super().destroy_node()

    def _activate(self) -> None:
        self.diagnostics = Diagnostics(self)
        if not self.autostarts:
            self._bond()
        self.worker = Worker(partial(self.dropping_bad, "a job"))
        try:
            self.connect()
        finally:
            self.endings.callback(self.worker.stop)
        # Last, so that the first report is of a whole node.
        reports = Pulse(_REPORT_PERIOD, self.diagnostics.publish, partial(self.dropping_bad, "a report"))
        self.endings.callback(reports.stop)

    def _bond(self) -> None:
        try:
            from refer_nodes.ros.bond import Heartbeat
        except ImportError:
            self.get_logger().warning(
                "The ROS package bond is missing: install it, or set the manager's bond_timeout to 0"
            )
        else:
            self.endings.callback(Heartbeat(self, partial(self.dropping_bad, "a heartbeat")).stop)

    def _change_if_possible(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        """Nav2's manager deactivates every node after a crash, even a new one. rclpy would end the node for that."""
        try:
            return change(request, response)
        except RuntimeError:
            self.get_logger().warning(f"Transition {request.transition.id} is not possible in this state")
            return ChangeState.Response(success=False)

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy swallows what a transition raises."""
        self._failure = None
        try:
            step()
        except Exception as error:
            self._failure = error
            if not self.autostarts:
                self.get_logger().error(_explained(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _entities(self) -> dict[Any, Callable[[Any], Any]]:
        kinds = (
            (self.timers, self.destroy_timer),
            (self.guards, self.destroy_guard_condition),
            (self.clients, self.destroy_client),
            (self.subscriptions, self.destroy_subscription),
            (self.services, self.destroy_service),
            (self.publishers, self.destroy_publisher),
        )
        return {entity: destroy for entities, destroy in kinds for entity in entities}

    def parameter(self, name: str, default: Any, description: str, limits: tuple[Any, Any] | None = None) -> Any:
        """Declares a parameter that cannot be set later."""
        return read_parameter(self, name, default, description, limits)

    def parameters_for(self, config: Callable[..., Config]) -> Config:
        """One parameter for each field of a configuration class."""
        declared = fields(config)  # type: ignore[arg-type]
        return config(
            **{
                one.name: self.parameter(one.name, one.default, one.metadata["help"], one.metadata.get("range"))
                for one in declared
            }
        )

    def device(self) -> str:
        """Logged when it is first asked for."""
        from refer_nodes.nn.devices import describe_device  # a client, or the player, needs no torch

        known = self.has_parameter("device")
        name = self.parameter("device", "auto", "Where networks run: auto, cpu, cuda or cuda:N")
        if not known:
            self.get_logger().info(f"Device: {describe_device(name)}")
        return name

    def header(self, frame_id: str) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame_id)

    @contextlib.contextmanager
    def dropping_bad(self, what: str) -> Iterator[None]:
        """One bad message, or one that runs the GPU out of memory, must not end the node."""
        try:
            yield
        except Exception as error:
            if self.context.ok():
                self.diagnostics.dropped(what, _explained(error))


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{error!r}\n{traceback.format_exc()}"

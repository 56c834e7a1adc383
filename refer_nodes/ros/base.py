"""What the nodes share: lifecycle, parameters and quality of service."""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from refer_nodes.errors import InputError
from refer_nodes.ros.diagnostics import Diagnostics

Config = TypeVar("Config")


def latched(depth: int = 1) -> QoSProfile:
    """Reliable, and kept for subscribers that come late."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class ReferNode(LifecycleNode):
    """Configuring runs `load`. Activating runs `connect`, and deactivating destroys whatever that created."""

    def __init__(self, name: str) -> None:
        # A launch file or `-r __ns:=` replaces this namespace.
        super().__init__(name, namespace="refer")
        # For chores that go on while simulated time stands still.
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._failure: Exception | None = None
        self._permanent = self._entities()

    def load(self) -> None:
        """Reads parameters, and loads the models."""

    def connect(self) -> None:
        """Creates topics, services and timers."""

    def disconnect(self) -> None:
        """Stops whatever else `connect` started. It may be called when nothing was."""

    def start(self) -> None:
        if self.parameter(
            "autostart", True, "Configure and activate at once; false leaves that to a lifecycle manager"
        ):
            for transition in (self.trigger_configure, self.trigger_activate):
                transition()
                if self._failure:
                    raise self._failure

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.load)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.diagnostics = Diagnostics(self)
        outcome = self._attempt(self.connect)
        if self._failure:
            self.on_deactivate(state)
        return outcome

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.disconnect()
        for entity, destroy in self._entities().items():
            if entity not in self._permanent:
                destroy(entity)
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def destroy_node(self) -> None:
        self.disconnect()
        super().destroy_node()

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy swallows what a transition raises."""
        self._failure = None
        try:
            step()
        except Exception as error:
            self._failure = error
            if not self.get_parameter("autostart").value:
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
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if limits and isinstance(default, int):
            descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
        elif limits:
            descriptor.floating_point_range = [FloatingPointRange(from_value=limits[0], to_value=limits[1])]
        try:
            if not self.has_parameter(name):
                self.declare_parameter(name, list(default) if isinstance(default, tuple) else default, descriptor)
        except ParameterException as error:
            raise InputError(f"parameter {name}: {error}") from error
        value = self.get_parameter(name).value
        return tuple(value) if isinstance(default, tuple) else value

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
        return self.parameter("device", "auto", "Where networks run: auto, cpu, cuda or cuda:N")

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

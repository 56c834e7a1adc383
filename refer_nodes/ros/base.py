"""What the three nodes share: parameters and quality of service."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from refer_nodes.errors import InputError

Config = TypeVar("Config")


def latched(depth: int = 1) -> QoSProfile:
    """Reliable, and kept for subscribers that come late."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class ReferNode(Node):
    def __init__(self, name: str) -> None:
        # A launch file or `-r __ns:=` replaces this namespace.
        super().__init__(name, namespace="refer")
        self.steady_clock = Clock(
            clock_type=ClockType.STEADY_TIME
        )  # for chores that go on while simulated time stands still

    def parameter(self, name: str, default: Any, description: str, limits: tuple[Any, Any] | None = None) -> Any:
        """Declares a parameter that is read once, at the start."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if limits and isinstance(default, int):
            descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
        elif limits:
            descriptor.floating_point_range = [FloatingPointRange(from_value=limits[0], to_value=limits[1])]
        try:
            value = self.declare_parameter(
                name, list(default) if isinstance(default, tuple) else default, descriptor
            ).value
        except ParameterException as error:
            raise InputError(f"parameter {name}: {error}") from error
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
        """One bad message must not end the node."""
        try:
            yield
        except InputError as error:
            self.get_logger().warning(f"Dropped {what}: {error}", throttle_duration_sec=5.0)

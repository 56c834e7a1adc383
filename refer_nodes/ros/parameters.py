"""Declaring parameters that cannot be set later."""

import math
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from refer_nodes.errors import InputError


def _given_number(node: Node, name: str, default: float) -> float:
    """rclpy refuses `6` for a float, so the value is first read with no type."""
    given = node.declare_parameter(name, default, ParameterDescriptor(dynamic_typing=True)).value
    node.undeclare_parameter(name)
    if type(given) not in (int, float) or not math.isfinite(given):
        raise InputError(f"parameter {name} is a number, not {given!r}")
    return float(given)


def _declare(node: Node, name: str, default: Any, description: str, limits: tuple[Any, Any] | None) -> None:
    descriptor = ParameterDescriptor(description=description, read_only=True)
    if isinstance(default, float):
        if limits:
            descriptor.floating_point_range = [FloatingPointRange(from_value=limits[0], to_value=limits[1])]
        node.declare_parameter(name, _given_number(node, name, default), descriptor, ignore_override=True)
    else:
        if limits:
            descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
        node.declare_parameter(name, list(default) if isinstance(default, tuple) else default, descriptor)


def read_parameter(node: Node, name: str, default: Any, description: str, limits: tuple[Any, Any] | None) -> Any:
    try:
        if not node.has_parameter(name):
            _declare(node, name, default, description, limits)
    except ParameterException as error:
        raise InputError(f"parameter {name}: {error}") from error
    value = node.get_parameter(name).value
    return tuple(value) if isinstance(default, tuple) else value

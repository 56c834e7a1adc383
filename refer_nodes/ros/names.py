"""Names that depend on the robot's namespace. It imports no ROS, so that a launch file can use it."""

import re

from refer_nodes.errors import InputError


def robot_topic(name: str, robot: str) -> str:
    """As the robot's other nodes read it: a relative name lies in `robot`, which is "" or such as "/r2"."""
    topic = name if name.startswith("/") else f"{robot}/{name}"
    if not re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)+", topic):
        raise InputError(f"{name!r} is no topic name: its parts hold letters, digits and _, and start with no digit")
    return topic


def own_tf(named: str, robot: str) -> str:
    """The TF topic that is this robot's alone. The player writes to it, and RViz reads it."""
    return robot_topic(named or "tf", robot)


def view_frame(robot: str) -> str:
    """RViz's fixed frame. Robots that share /tf each need their own."""
    return f"{robot}/refer_view".lstrip("/")

"""Starts the mapper, the captioner and the grounder. `--show-args` lists the arguments."""

from launch import LaunchDescription
from refer_nodes.ros.graph import ARGUMENTS, robot_graph
from refer_nodes.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(ARGUMENTS, robot_graph)

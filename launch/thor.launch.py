"""Starts the mapper, the captioner and the grounder in AI2-THOR. `--show-args` lists the arguments."""

from launch import LaunchDescription
from refer_nodes.ros.graph import THOR_ARGUMENTS, thor_graph
from refer_nodes.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(THOR_ARGUMENTS, thor_graph)

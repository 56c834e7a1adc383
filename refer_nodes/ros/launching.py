"""A graph as a description for `ros2 launch`, whose Python has none of our PyPI libraries."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from refer_nodes.ros.graph import NodeSpec
from refer_nodes.ros.supervision import NO_RVIZ, RESPAWN_DELAY, Deaths, parameter_files


def _on_exit(deaths: Deaths, event: ProcessExited, context: LaunchContext) -> None:
    # An exception ends the launch with its message and status 1. A Shutdown action would give status 0.
    if not context.is_shutdown:
        deaths.record(event.returncode)


def _action(node: NodeSpec) -> Node:
    return Node(
        package=node.package,
        executable=node.executable,
        name=node.executable,
        namespace=node.namespace,
        arguments=list(node.arguments),
        remappings=list(node.remappings.items()),
        parameters=parameter_files(node),
        output="screen",
        respawn=node.respawn,
        sigterm_timeout="15",  # the mapper finishes its frame and its autosave
        respawn_delay=RESPAWN_DELAY,
        on_exit=partial(_on_exit, Deaths(node)),
    )


def description(
    arguments: Mapping[str, tuple[str, str]], graph: Callable[[Mapping[str, str], Path], list[NodeSpec]]
) -> LaunchDescription:
    def actions(context: LaunchContext) -> list[Node]:
        given = {name: context.launch_configurations[name] for name in arguments}
        wanted = graph(given, Path(get_package_share_directory("refer_nodes")))
        nodes = [node for node in wanted if node.package != "rviz2" or "rviz2" in get_packages_with_prefixes()]
        if nodes != wanted:
            get_logger("refer_nodes").warning(NO_RVIZ)
        return list(map(_action, nodes))

    declared = [
        DeclareLaunchArgument(name, default_value=one[0], description=one[1]) for name, one in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=actions)])

"""Starts the mapper, the captioner and the grounder. `--show-args` lists the arguments."""

from functools import partial
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from refer_nodes.ros.graph import ARGUMENTS, NodeSpec, robot_graph


def shut_down_if_hopeless(node: NodeSpec, event: ProcessExited, context: LaunchContext) -> list[Shutdown]:
    return [Shutdown(reason=f"the {node.executable} cannot start")] if node.ends_all(event.returncode) else []


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    return [
        Node(
            package=node.package,
            executable=node.executable,
            name=node.executable,
            namespace=node.namespace,
            arguments=list(node.arguments),
            parameters=[
                *([node.params_file] if node.params_file else []),
                {name: ParameterValue(value, value_type=type(value)) for name, value in node.parameters.items()},
            ],
            output="screen",
            respawn=node.respawn,
            sigterm_timeout="15",  # the mapper finishes its frame and its autosave
            respawn_delay=1.0,
            on_exit=partial(shut_down_if_hopeless, node),
        )
        for node in robot_graph(given, Path(get_package_share_directory("refer_nodes")))
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])

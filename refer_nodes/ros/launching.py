"""A graph as a description for `ros2 launch`."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from refer_nodes.ros.graph import NodeSpec


def _shut_down_if_hopeless(node: NodeSpec, event: ProcessExited, context: LaunchContext) -> list[Shutdown]:
    return [Shutdown(reason=f"the {node.executable} cannot run")] if node.ends_all(event.returncode) else []


def _action(node: NodeSpec) -> Node:
    return Node(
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
        on_exit=partial(_shut_down_if_hopeless, node),
    )


def description(
    arguments: Mapping[str, tuple[str, str]], graph: Callable[[Mapping[str, str], Path], list[NodeSpec]]
) -> LaunchDescription:
    def nodes(context: LaunchContext) -> list[Node]:
        given = {name: context.launch_configurations[name] for name in arguments}
        return list(map(_action, graph(given, Path(get_package_share_directory("refer_nodes")))))

    declared = [
        DeclareLaunchArgument(name, default_value=one[0], description=one[1]) for name, one in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])

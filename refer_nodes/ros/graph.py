"""The one description of what the launch files and `refer3d run` start."""

import contextlib
import math
import re
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.ros.names import own_tf, view_frame
from refer_nodes.ros.params_file import read_sections, refuse_stray_sections, values_for
from refer_nodes.thor.config import ThorConfig

ARGUMENTS = {
    "color_topic": ("", "Colour images, raw or compressed; empty to find the topic; commas join cameras"),
    "depth_topic": ("", "Depth images; empty to find the topic"),
    "camera_info_topic": ("", "The colour camera's info; empty to find the topic"),
    "points_topic": ("", "A point cloud, in place of the three above"),
    "depth_scale": ("", "Depth units in a metre; empty for millimetres in integers and metres in floats"),
    "tf_topic": ("", "The robot's TF; empty for <namespace>/tf if that exists, else /tf"),
    "map": ("", "A saved map or an object list to start from"),
    "goal_topic": ("", "Where goals go, such as Nav2's /goal_pose; empty for <namespace>/refer/goal"),
    "map_frame": ("", "The fixed frame to build the map in; empty for 'map'"),
    "device": ("", "auto, cpu, cuda or cuda:N; empty for auto"),
    "params_file": ("", "A YAML file of node parameters"),
    "namespace": ("", "The robot's namespace; everything is under <namespace>/refer"),
    "use_sim_time": ("false", "Follow /clock"),
    "rviz": ("false", "Start RViz"),
    "bag": ("", "A recording to replay"),
}
_THOR_SETTINGS = {one.name: one for one in fields(ThorConfig)}
THOR_ARGUMENTS = {
    **{name: ("", f"{one.metadata['help']} (if empty: {one.default!r})") for name, one in _THOR_SETTINGS.items()},
    **{name: ARGUMENTS[name] for name in ("points_topic", "device", "params_file", "namespace", "rviz")},
}
_TOPICS = ("color_topic", "depth_topic", "camera_info_topic", "points_topic")
RVIZ_CONFIG = "config/refer.rviz"  # in the package's share folder


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    namespace: str
    parameters: dict[str, str | float] = field(default_factory=dict)  # these override the file's
    params_file: str = ""
    arguments: tuple[str, ...] = ()
    respawn: bool = False  # if it is killed or crashes
    remappings: dict[str, str] = field(default_factory=dict)


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"


def node_namespace(robot: str) -> str:
    parts = [part for part in robot.split("/") if part]
    if not all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", part) for part in parts):
        raise InputError(f"namespace {robot!r} may hold only letters, digits and underscores, and starts with no digit")
    return "/".join(["", *parts, "refer"])


def played_topic(topic: str, robot: str) -> str:
    topic = "/" + topic.strip().lstrip("/")
    return topic if topic.startswith(robot + "/") else robot + topic


def _flag(values: Mapping[str, str], name: str) -> bool:
    if values[name].lower() not in ("true", "false", "1", "0"):
        raise InputError(f"{name} is true or false, not {values[name]!r}")
    return values[name].lower() in ("true", "1")


def _existing(values: Mapping[str, str], name: str) -> str:
    if not values[name]:
        return ""
    path = Path(values[name]).expanduser()
    if not path.exists():
        raise InputError(f"{name}: there is no {path}")
    return str(path.resolve())


def _positive(values: Mapping[str, str], name: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(values[name]) < math.inf:
            return float(values[name])
    raise InputError(f"{name} is a positive number, not {values[name]!r}")


def _completed(given: Mapping[str, str], arguments: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    if unknown := given.keys() - arguments.keys():
        raise InputError(f"unknown argument {', '.join(sorted(unknown))}; there are {', '.join(arguments)}")
    return {name: default for name, (default, _) in arguments.items()} | dict(given)


def robot_graph(given: Mapping[str, str], share: Path) -> list[NodeSpec]:
    """`share` is the installed package's share folder."""
    values = _completed(given, ARGUMENTS)
    namespace, params_file, bag = (
        node_namespace(values["namespace"]),
        _existing(values, "params_file"),
        _existing(values, "bag"),
    )
    sections = read_sections(params_file) if params_file else []
    refuse_stray_sections(params_file, sections, namespace)
    values["map"] = _existing(values, "map")
    scale = {"depth_scale": _positive(values, "depth_scale")} if values["depth_scale"] else {}
    clock: dict[str, str | float] = {"use_sim_time": True} if _flag(values, "use_sim_time") else {}

    def node(executable: str, *names: str, **more: str | float) -> NodeSpec:
        # An argument left empty leaves the parameter to the file.
        parameters = {**{name: values[name] for name in names if values[name]}, **more, **clock}
        return NodeSpec("refer_nodes", executable, namespace, parameters, params_file, respawn=executable != "player")

    # The captioner checks its captions with the grounder's own weights.
    grounder = values_for(sections, f"{namespace}/grounder")
    listener = {f"grounder_{name}": grounder[name] for name in ("weights", "glove") if grounder.get(name)}
    # The player puts a bag's topics under the robot's namespace.
    robot = namespace.rpartition("/")[0]
    heard = {
        name: ",".join(played_topic(topic, robot) if bag else topic for topic in values[name].split(","))
        for name in _TOPICS
        if values[name]
    }
    patience = {"backlog": 600} if bag else {}  # a replay should be whole, on however slow a machine
    nodes = [
        node("mapper", "device", "map_frame", "tf_topic", "map", **heard, **scale, **patience, run_id=new_run_id()),
        node("captioner", "device", **listener),
        node("grounder", "device", "goal_topic"),
    ]
    # The player and RViz must agree with the mapper, wherever that was told.
    tf_topic = values["tf_topic"] or values_for(sections, f"{namespace}/mapper").get("tf_topic", "")
    tf = own_tf(tf_topic, robot)
    if bag:
        nodes.append(node("player", *_TOPICS, bag=bag, **({"tf_topic": tf_topic} if tf_topic else {})))
    if _flag(values, "rviz"):
        # The mapper hangs the view frame below whichever frame the map is in. It says so on the robot's own TF
        # even while it reads /tf, which cannot be known here.
        arguments = ("-d", str(share / RVIZ_CONFIG), "-f", view_frame(robot))
        remappings = {"/tf": tf, "/tf_static": f"{tf}_static"}
        nodes.append(NodeSpec("rviz2", "rviz2", namespace, clock, arguments=arguments, remappings=remappings))
    return nodes


def _typed(values: Mapping[str, str], name: str) -> str | float:
    kind = type(getattr(ThorConfig, name))
    try:
        return _flag(values, name) if kind is bool else kind(values[name])
    except ValueError as error:
        raise InputError(f"{name} is a {'whole ' * (kind is int)}number, not {values[name]!r}") from error


def thor_graph(given: Mapping[str, str], share: Path) -> list[NodeSpec]:
    values = _completed(given, THOR_ARGUMENTS)
    nodes = robot_graph(
        {name: values[name] for name in values.keys() & ARGUMENTS.keys()} | {"use_sim_time": "1"}, share
    )
    settings = {name: _typed(values, name) for name in _THOR_SETTINGS if values[name]}
    # A new simulator would start its clock and its scene anew, under the old map.
    return [*nodes, replace(nodes[0], executable="thor_bridge", parameters=settings, respawn=False)]

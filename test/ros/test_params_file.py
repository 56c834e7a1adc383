"""Parameter files, against what rclpy makes of them."""

from pathlib import Path

import pytest
import rclpy

from refer_nodes.errors import InputError
from refer_nodes.ros.graph import robot_graph
from refer_nodes.ros.params_file import read_sections, refuse_unknown_names, values_for
from refer_nodes.ros.supervision import parameter_files

ROOT = Path(__file__).parents[2]


def section(nodes, line):
    return f"{nodes}:\n  ros__parameters:\n    {line}\n"


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "params.yaml").write_text(text, encoding="latin-1")
        return str(tmp_path / "params.yaml")

    return written


@pytest.fixture(scope="module")
def received():
    """What a mapper in /r2/refer gets from some files."""
    context = rclpy.Context()
    context.init(args=[])
    keeps_dds_up = rclpy.create_node("idle", context=context)

    def parameters(*paths):
        node = rclpy.create_node(
            "mapper",
            namespace="/r2/refer",
            context=context,
            cli_args=["--ros-args", *(word for path in paths for word in ("--params-file", path))],
            automatically_declare_parameters_from_overrides=True,
        )
        values = {name: one.value for name, one in node.get_parameters_by_prefix("").items()}
        node.destroy_node()
        return values

    yield parameters
    keeps_dds_up.destroy_node()
    context.try_shutdown()


@pytest.mark.parametrize(
    ("names", "winner"),
    [
        (["/**"], "frame0"),
        (["/**/mapper"], "frame0"),
        (["/*/refer/mapper"], "frame0"),
        (["/r2/**"], "frame0"),
        (["r2/refer/mapper"], "frame0"),
        (["/*", "/*/mapper", "/r1/refer/mapper", "/**/grounder"], None),
        (["/r2/refer/mapper", "/**"], "frame1"),
        (["/**", "/r2/refer/mapper", "/**/mapper"], "frame2"),
        (["/**", "/**/mapper", "/**"], "frame1"),
    ],
)
def test_sections_apply_as_in_rcl(write, received, names, winner):
    path = write("".join(section(name, f"map_frame: frame{index}") for index, name in enumerate(names)))
    assert received(path).get("map_frame") == winner
    assert values_for(read_sections(path), "/r2/refer/mapper").get("map_frame") == winner


def test_nested_names_apply_as_in_rcl(write, received):
    path = write("r2:\n  refer:\n    mapper:\n      ros__parameters:\n        a:\n          b: c\n")
    assert values_for(read_sections(path), "/r2/refer/mapper") == {"a.b": received(path)["a.b"]}


def test_launch_arguments_override_every_section(write, received):
    path = write("".join(section(name, "map_frame: odom") for name in ("/r2/refer/mapper", "/**", "/**/mapper")))
    given = {"namespace": "r2", "params_file": path, "map_frame": "1", "depth_scale": "4000"}
    values = received(*parameter_files(robot_graph(given, ROOT)[0]))
    assert (values["map_frame"], repr(values["depth_scale"])) == ("1", "4000.0")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**/mapper:\n  ros__parameters:\n\tmax_range: 4.0\n", "line 3: found character"),
        ("max_range: 4.0\n", "line 1: expected a node's name, then ros__parameters"),
        ("/**/mapper:\n  ros_parameters:\n    max_range: 4.0\n", "line 3: expected a node's name"),
        ("ros__parameters:\n  max_range: 4.0\n", "belongs under a node's name"),
        ("/**/mapper:\n  ros__parameters:\n", "expected lines of 'name: value'"),
        ("- a\n", "expected a node's name"),
        ("\x89PNG\x00", "not YAML"),
        (section("/**/mapper", "namer:"), "line 3: namer has no value"),
        (section("/**/mapper", "a: &a x\n    b: *a"), "line 4: ROS reads no YAML aliases"),
        (section("/**/mapper", "ignored_labels: [cat, 2]"), r"yaml: Sequence should be of same type.* 3$"),
        (section("mapper", "max_range: 4.0"), r"/mapper does not name /r2/refer/mapper; write /\*\*/mapper"),
        (section("/refer/grounder", "weights: a"), "does not name /r2/refer/grounder"),
        (section("/r2/captioner", "weights: a"), "does not name /r2/refer/captioner"),
        (section("/**/maper", "max_range: 4.0"), r"write /\*\*/mapper"),
    ],
)
def test_a_faulty_file_is_named_before_any_node_starts(write, text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        robot_graph({"namespace": "r2", "params_file": write(text)}, ROOT)
    assert "\n" not in str(raised.value)


def test_one_file_may_serve_other_robots_and_packages(write):
    text = "".join(section(name, "speed: 1") for name in ("/r1/refer/mapper", "/slam/mapper", "planner", "/**"))
    path = write(text + section("/**/mapper", "qos_overrides: {/tf: {subscription: {depth: 5}}}"))
    assert robot_graph({"namespace": "r2", "params_file": path}, ROOT)[0].params_file == path
    refuse_unknown_names(path, read_sections(path), "/r2/refer/mapper", ["max_range"])


@pytest.mark.parametrize(
    ("nodes", "name", "hint"),
    [
        ("/**/mapper", "max_rnage", "did you mean max_range"),
        ("/**/mapper", "reach", "there are max_range, namer"),
        ("/**", "Max-Range", "did you mean max_range"),
        ("/**", "maxrange", "did you mean max_range"),
    ],
)
def test_a_misspelt_parameter_is_named(write, nodes, name, hint):
    path = write(section(nodes, f"{name}: 4.0"))
    with pytest.raises(InputError, match=f"no parameter {name}; {hint}"):
        refuse_unknown_names(path, read_sections(path), "/refer/mapper", ["namer", "max_range"])

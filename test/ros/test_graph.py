from pathlib import Path

import pytest
import yaml
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from support import lounge

from refer_nodes import msg
from refer_nodes.errors import InputError
from refer_nodes.ros.conversions import scene_from, scene_message
from refer_nodes.ros.graph import robot_graph
from refer_nodes.scene import Scene

ROOT = Path(__file__).parents[2]


def test_arguments_reach_their_nodes():
    nodes = {
        node.executable: node
        for node in robot_graph({"namespace": "/r2/", "color_topic": "/rgb", "device": "cpu", "rviz": "True"}, ROOT)
    }
    assert list(nodes) == ["mapper", "captioner", "grounder", "rviz2"]
    assert {node.namespace for node in nodes.values()} == {"/r2/refer"}
    assert nodes["mapper"].parameters.pop("run_id")
    assert nodes["mapper"].parameters == {"device": "cpu", "color_topic": "/rgb"}
    assert yaml.safe_load(Path(nodes["rviz2"].arguments[1]).read_text())["Visualization Manager"]["Displays"]


def graph(**given):
    return {node.executable: node for node in robot_graph(given, ROOT)}


def test_the_robots_own_arguments_reach_their_nodes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "office.map").touch()
    nodes = graph(tf_topic="/a/tf", map="office.map", depth_scale="4000", goal_topic="/goal_pose", bag=".")
    expected = {"tf_topic": "/a/tf", "map": str(tmp_path / "office.map"), "depth_scale": 4000.0}
    assert expected.items() <= nodes["mapper"].parameters.items()
    assert nodes["grounder"].parameters == {"goal_topic": "/goal_pose"}
    assert nodes["player"].parameters["tf_topic"] == "/a/tf"
    assert list(graph()["mapper"].parameters) == ["run_id"]


@pytest.mark.parametrize(
    ("given", "frame", "remappings"),
    [
        ({}, "refer_view", {"/tf": "/tf", "/tf_static": "/tf_static"}),
        ({"namespace": "r2"}, "r2/refer_view", {"/tf": "/r2/tf", "/tf_static": "/r2/tf_static"}),
        ({"namespace": "r2", "tf_topic": "/tf"}, "r2/refer_view", {"/tf": "/tf", "/tf_static": "/tf_static"}),
    ],
)
def test_rviz_follows_the_nodes(given, frame, remappings):
    rviz = graph(rviz="true", **given)["rviz2"]
    assert (rviz.arguments[-1], rviz.remappings) == (frame, remappings)


def test_the_captioner_checks_with_the_grounders_weights(tmp_path):
    (path := tmp_path / "params.yaml").write_text("/**/grounder: {ros__parameters: {weights: /w/office.safetensors}}")
    assert graph(params_file=str(path))["captioner"].parameters == {"grounder_weights": "/w/office.safetensors"}


def test_rviz_and_the_player_follow_a_params_file(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text("/**/mapper: {ros__parameters: {tf_topic: /base/tf}}")
    nodes = graph(rviz="true", params_file=str(path), bag=str(tmp_path))
    assert nodes["rviz2"].remappings == {"/tf": "/base/tf", "/tf_static": "/base/tf_static"}
    assert nodes["player"].parameters["tf_topic"] == "/base/tf"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"colour": "x"}, "unknown argument colour"),
        ({"rviz": "maybe"}, "true or false"),
        ({"bag": "/nowhere"}, "there is no"),
        ({"map": "/nowhere"}, "map: there is no"),
        ({"depth_scale": "mm"}, "positive number"),
        ({"depth_scale": "-1"}, "positive number"),
        ({"depth_scale": "nan"}, "positive number"),
        ({"tf_topic": "a b"}, "no topic name"),
        ({"namespace": "2 b"}, "namespace"),
    ],
)
def test_bad_arguments_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        robot_graph(given, ROOT)


def test_a_map_survives_the_wire(refer, demo_scene):
    received = scene_from(
        deserialize_message(serialize_message(scene_message(demo_scene, Header(frame_id="map"))), msg.ObjectArray)
    )
    assert [item.to_json() for item in received.objects] == [item.to_json() for item in demo_scene.objects]
    assert [item.thumbnail for item in received.things] == [item.thumbnail or None for item in demo_scene.things]
    sent, got = (refer.ground(scene, "the chair on your left").best for scene in (demo_scene, received))
    assert (got.id, got.score) == (sent.id, pytest.approx(sent.score, abs=1e-3))


@pytest.mark.parametrize(("count", "frame_id", "cause"), [(0, "", "no objects"), (2, "map", "2 objects have the id")])
def test_a_faulty_map_message_is_refused(count, frame_id, cause):
    message = scene_message(Scene(lounge().objects[:1] * count), Header(frame_id=frame_id))
    with pytest.raises(InputError, match=cause):
        scene_from(message)

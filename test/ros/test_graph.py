from pathlib import Path

import pytest
import yaml
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from refer_nodes import msg
from refer_nodes.errors import InputError
from refer_nodes.ros.conversions import scene_from, scene_message
from refer_nodes.ros.graph import robot_graph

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


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"colour": "x"}, "unknown argument colour"),
        ({"rviz": "maybe"}, "true or false"),
        ({"bag": "/nowhere"}, "there is no"),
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
    sent, got = (refer.ground(scene, "the chair on your left").best for scene in (demo_scene, received))
    assert (got.id, got.score) == (sent.id, pytest.approx(sent.score, abs=1e-3))

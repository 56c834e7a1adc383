"""The real nodes as robot r3, under a lifecycle manager and started from a saved map. Tests run in any order."""

import time

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from live import nodes, say
from peers import Manager, Screen
from PIL import Image as Picture
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, PointCloud2
from std_msgs.msg import Header
from support import lounge, write_object_list
from tf2_msgs.msg import TFMessage

from refer_nodes import msg, srv
from refer_nodes.cli.demo import RECORDING
from refer_nodes.errors import InputError
from refer_nodes.geometry.camera import Camera
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.ros.base import latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import cloud_from, image_message, planar_pose, scene_from, transform_message
from refer_nodes.ros.live_map import LiveMap
from refer_nodes.viz.style import FOUND

pytestmark = pytest.mark.slow

NAMES = ["refer/mapper", "refer/captioner", "refer/grounder"]
THINGS = len(lounge().things)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("managed")
    write_object_list(lounge(), folder / "lounge.json")
    mapper = {"maps_folder": str(folder), "map": "lounge.json", "map_frame": "odom", "depth_scale": 4000}
    sections = {"/**": {"autostart": False}, "/**/mapper": mapper | {"autosave_period": 0}}
    (folder / "params.yaml").write_text(
        yaml.safe_dump({key: {"ros__parameters": one} for key, one in sections.items()})
    )
    arguments = ("namespace:=r3", "goal_topic:=goal_pose", f"params_file:={folder / 'params.yaml'}")
    with nodes(*arguments) as graph, connect("r3") as client:
        manager, screen = Manager(client, "/r3", NAMES, 120), Screen(client)
        assert manager.startup()
        assert client.wait(lambda: len(screen.shown("boxes")) == THINGS, 30)
        assert [graph.log().count(f"{name.replace('/', '.')}]: Device: ") for name in NAMES] == [1, 1, 1]
        yield graph, client, manager, screen


@pytest.fixture
def client(robot):
    client = robot[1]
    assert client.call(srv.MapFile, "load_map", 30, name="lounge.json").success
    assert client.wait(lambda: client.ask("the fridge", 30).best, 30)
    return client


def test_200_calls_at_once_are_answered(robot, client):
    ground = client.node.create_client(srv.Ground, "ground", qos_profile=QoSProfile(depth=200))
    assert client.wait(ground.service_is_ready, 10)
    calls = [ground.call_async(srv.Ground.Request(text=text)) for text in ["the fridge", "the couch"] * 100]
    assert client.wait(lambda: all(call.done() for call in calls), 60)
    assert [call.result().answer.matches[0].id for call in calls] == ["fridge", "couch"] * 100
    assert not any(bond.broken for bond in robot[2].bonds.values())


def test_an_answer_has_a_goal_and_a_caption_and_goes_with_its_object(robot, client):
    screen, goals = robot[3], client.collect(PoseStamped, "/r3/goal_pose", 1)
    assert client.wait(lambda: client.node.count_publishers("/r3/goal_pose"), 20)
    looked_up = client.ask("the backpack", 30).goal
    assert say(client, "don't go to the couch").reason == "no_request"
    assert say(client, "water the plant").question
    assert not client.wait(lambda: goals, 0.5)  # none of these may move the robot
    assert say(client, "the taller one").best.id == "tall plant"
    assert client.wait(lambda: goals, 10)
    answer = say(client, "the backpack")
    assert client.wait(lambda: len(goals) == 2, 10)
    assert goals[1].header.frame_id == "odom"
    assert planar_pose(goals[1].pose) == looked_up == answer.goal
    assert client.wait(lambda: any("red backpack" in text for text in screen.texts("answer")), 20)
    assert '"the backpack"' in screen.texts("answer")[0]
    assert len(screen.shown("boxes")) == THINGS
    assert client.call(srv.Reset, "reset", 30).success
    assert client.wait(lambda: not any(map(screen.shown, ("answer", "boxes", "labels"))), 10)


def test_another_robots_poses_are_dropped_when_our_own_appear(client):
    frame = list(open_input(RECORDING, InputOptions()))[-1].decode()
    header, node, (height, width) = Header(frame_id="lens"), client.node, frame.depth.shape
    messages = {
        "color/image_raw": image_message(frame.color, header),
        "depth/image_raw": image_message((frame.depth * 4000).astype(np.uint16), header),
        "color/camera_info": CameraInfo(header=header, height=height, width=width, k=frame.camera.matrix.ravel()),
    }
    outputs = {node.create_publisher(type(one), f"/r3/camera/{name}", 5): one for name, one in messages.items()}
    maps, clouds = client.collect(msg.ObjectArray, "objects", latched()), client.collect(PointCloud2, "surfaces")

    def drive(topic, x):
        """Until the robot is mapped about there."""
        pose, tf = frame.map_from_camera.copy(), node.create_publisher(TFMessage, topic, 10)
        pose[0, 3] = x
        for header.stamp.sec in range(x, x + 100):
            tf.publish(
                TFMessage(transforms=[transform_message(Header(stamp=header.stamp, frame_id="odom"), "lens", pose)])
            )
            for output, message in outputs.items():
                output.publish(message)
            if client.wait(lambda: maps and abs(maps[-1].viewpoint.position.x - x) < 0.1, 0.5):
                return tf
        pytest.fail(f"the poses on {topic} were not used")

    publishers = [*outputs, drive("/tf", 100), drive("/r3/tf", 200)]
    assert client.wait(lambda: clouds[-1].width and cloud_from(clouds[-1]).points[:, 0].min() > 190, 10)
    assert np.quantile(cloud_from(clouds[-1]).points[:, 2], 0.05) == pytest.approx(0, abs=0.1)  # by depth_scale
    places = {item.id: item.box.center[0] for item in scene_from(maps[-1]).things}
    assert "fridge" in places
    assert not any(50 < x < 150 for x in places.values())
    assert client.wait(lambda: not node.count_publishers("/tf_static"), 10)
    for publisher in publishers:
        node.destroy_publisher(publisher)


def test_the_manager_brings_back_a_killed_grounder_and_its_answer_is_gone(robot, client):
    graph, _, manager, screen = robot
    assert client.wait(lambda: screen.shown("answer"), 10)
    graph.kill("grounder")
    beats = manager.bonds["refer/grounder"].beats
    assert client.wait(lambda: time.monotonic() - beats[-1] > 1, 10)
    assert manager.wait_for("refer/grounder") == "unconfigured"
    assert Manager(client, "/r3", NAMES[2:], 60).startup()
    assert client.wait(lambda: not screen.shown("answer"), 10)
    assert len(screen.shown("boxes")) == THINGS
    assert client.wait(lambda: client.ask("the fridge", 30).best, 30)


def test_an_edit_reaches_the_answers_and_an_empty_map_replaces_no_file(client):
    assert client.call(srv.EditMap, "edit_map", 30, action="rename", ids=["fridge"], name="snack machine").success
    assert "no object 'x'" in client.call(srv.EditMap, "edit_map", 30, action="remove", ids=["x"]).message
    assert client.wait(
        lambda: [one.label for one in client.ask("the snack machine", 30).matches] == ["snack machine"], 20
    )
    assert client.call(srv.MapFile, "save_map", 30, name="edited.map").success
    assert client.call(srv.Reset, "reset", 30).success
    assert "no objects" in client.call(srv.MapFile, "save_map", 30, name="edited.map").message


def test_the_heads_camera_takes_over_from_a_grippers_that_started_first(robot, client):
    graph, header, publishers = robot[0], Header(frame_id="nowhere"), {}
    messages = {
        "color/image_raw": image_message(np.zeros((48, 64, 3), np.uint8), header),
        "depth/image_raw": image_message(np.zeros((48, 64), np.uint16), header),
        "color/camera_info": CameraInfo(
            header=header, height=48, width=64, k=Camera(64, 48, 60.0, 60.0, 32.0, 24.0).matrix.ravel()
        ),
    }

    def sent_until(text):
        header.stamp.sec += 1
        for publisher, message in publishers.items():
            publisher.publish(message)
        return client.wait(lambda: text in graph.log(), 0.1)

    for camera, text in (("gripper_camera", "No TF from 'nowhere'"), ("head", "Reading /r3/head/color/camera_info")):
        publishers |= {
            client.node.create_publisher(type(one), f"/r3/{camera}/{name}", 5): one for name, one in messages.items()
        }
        assert any(sent_until(text) for _ in range(300))
    for publisher in publishers:
        client.node.destroy_publisher(publisher)


def test_the_viewers_map_follows_the_nodes_and_corrects_them(client, tmp_path):
    live = LiveMap(client)
    assert client.wait(lambda: len(live.scene().things) == THINGS and "red backpack" in live.caption("backpack"), 30)
    say_here = live.conversation()
    assert (say_here("the cup").status, say_here("the one on the table").best.id) == ("ambiguous", "cup on table")
    client.draw(tmp_path / "answer.png", client.ask("the backpack", 30))
    assert FOUND in {color for _, color in Picture.open(tmp_path / "answer.png").getcolors(1 << 20)}
    assert live.edit("remove", ["fridge"], "") == "removed refrigerator fridge"
    assert client.wait(lambda: len(live.scene().things) == THINGS - 1, 10)
    with pytest.raises(InputError, match="no object 'fridge'"):
        live.edit("rename", ["fridge"], "igloo")

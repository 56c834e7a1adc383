"""One running graph, put through what a robot puts it through. Each test sets up the map that it needs."""

import contextlib
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from live import nodes
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header, String
from support import REFER3D, lounge, write_object_list
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from refer_nodes import msg, srv
from refer_nodes.cli.demo import RECORDING
from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.mapping.storage import load_map
from refer_nodes.ros.base import latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import cloud_message, image_message, scene_message

pytestmark = pytest.mark.slow

CONFIG = Path(__file__).parents[2] / "config"


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    return tmp_path_factory.mktemp("maps")


@pytest.fixture(scope="module")
def graph(maps, tmp_path_factory):
    """Nodes in a namespace, with the shipped parameter file and no TF."""
    params = tmp_path_factory.mktemp("params") / "params.yaml"
    shipped = (CONFIG / "params.yaml").read_text().replace("autosave_period: 30.0", "autosave_period: 1.0")
    params.write_text(shipped.replace('maps_folder: ""', f"maps_folder: {maps}"))
    with nodes("namespace:=r2", "points_topic:=points", f"params_file:={params}") as running:
        yield running


@pytest.fixture(scope="module")
def client(graph):
    with connect("r2") as client:
        client.call(srv.Reset, "reset", 300)
        client.call(srv.Describe, "describe", 200)
        yield client


@pytest.fixture(scope="module")
def frame():
    return list(open_input(RECORDING, InputOptions()))[-1].decode()


@pytest.fixture(scope="module")
def says(client):
    """Waits until the mapper's diagnostics hold a text."""
    reports = client.collect(DiagnosticArray, "/diagnostics", 20)

    def wait(text, timeout=10):
        reports.clear()
        return client.wait(lambda: any(text in status.message for one in reports for status in one.status), timeout)

    return wait


@pytest.fixture
def in_lounge(client, maps):
    write_object_list(lounge(), maps / "lounge.json")

    def loaded():
        # For some seconds DDS takes a killed mapper's service for ready, and a call to that is lost.
        with contextlib.suppress(InputError):
            return client.call(srv.MapFile, "load_map", 5, name="lounge.json").success

    assert client.wait(loaded, 60)
    assert client.wait(lambda: client.ask("the fridge", 30).best, 30)


@pytest.fixture
def advertise(client):
    """As `create_publisher`, for the length of one test."""
    made = []
    yield lambda *arguments: made.append(client.node.create_publisher(*arguments)) or made[-1]
    for publisher in made:
        client.node.destroy_publisher(publisher)


def test_silence_is_explained_and_then_a_cloud_with_no_tf_is_mapped_saved_and_loaded(client, maps, frame, says):
    assert client.call(srv.Reset, "reset", 30).success
    assert says("there is no topic /r2/points")
    points = frame.camera.rays() * np.where(frame.depth > 0, frame.depth, np.nan)[..., None]
    cloud = cloud_message(
        Cloud(points[::3, ::3].reshape(-1, 3), frame.color[::3, ::3].reshape(-1, 3)), Header(frame_id="lens")
    )
    cloud.height, cloud.width = points[::3, ::3].shape[:2]
    cloud.row_step = 16 * cloud.width
    camera = client.node.create_publisher(PointCloud2, "/r2/points", qos_profile_sensor_data)
    images, links, markers = (
        client.collect(Image, "image"),
        client.collect(TFMessage, "/tf_static"),
        client.collect(MarkerArray, "markers"),
    )
    for cloud.header.stamp.sec in range(1, 400):
        camera.publish(PointCloud2(height=2, width=2))  # malformed, and harmless
        camera.publish(cloud)
        if client.wait(lambda: images, 0.3):
            break
    assert says("No TF from 'lens' to 'map'")
    client.node.destroy_publisher(camera)
    parents = {link.child_frame_id: link.header.frame_id for message in links for link in message.transforms}
    assert parents == {"refer_level": "lens", "r2/refer_view": "refer_level"}
    couch = client.ask("the couch", 60).best
    assert couch.box.bottom == pytest.approx(0, abs=0.1)
    assert "couch" in client.call(srv.Describe, "describe", 30, id=str(couch.id)).text
    assert not client.call(srv.Describe, "describe", 30, id="999").success

    assert client.call(srv.MapFile, "save_map", 30, name="room.map").success
    assert client.call(srv.Reset, "reset", 30).success
    assert client.wait(
        lambda: any(
            marker.action == Marker.DELETE and marker.ns == "boxes" for array in markers for marker in array.markers
        ),
        10,
    )
    assert client.wait(lambda: client.ask("the couch", 30).status == "not_found", 10)
    assert client.call(srv.MapFile, "load_map", 30, name="room.map").success
    assert client.wait(lambda: client.ask("the couch", 30).best, 10)
    assert (maps / "room.map").is_file()


@pytest.mark.parametrize("name", ["", "../outside.map", "sub/../../outside.map"])
def test_maps_stay_in_their_folder(client, maps, name):
    response = client.call(srv.MapFile, "save_map", 30, name=name)
    assert (response.success, "inside the maps_folder" in response.message) == (False, True)
    assert not (maps.parent / "outside.map").exists()


def test_a_killed_mapper_comes_back_with_its_autosave(graph, client, maps, in_lounge):
    assert client.wait(lambda: any(len(load_map(path).objects) == 14 for path in maps.glob("autosave/*.map")), 15)
    received = client.collect(msg.ObjectArray, "objects", latched())  # it may publish before it has found us
    assert client.wait(lambda: received, 15)
    client.wait(lambda: False, 1)
    received.clear()
    graph.kill("mapper")
    assert client.wait(lambda: received, 120)
    assert len(received[0].objects) == 14


def test_conversations_are_kept_apart(client, in_lounge):
    assert client.wait(lambda: "plant" in client.ask("a plant", 30, "one").question, 30)
    assert client.ask("put the cup in the fridge", 30, "two").destination.best.id == "fridge"
    assert client.ask("the taller one", 30, "one").best.id == "tall plant"
    settled = client.ask("the one on the table", 30, "two")
    assert (settled.best.id, settled.best.belief, settled.destination.best.id) == ("cup on table", 1, "fridge")
    assert client.ask("the taller one", 30).status == "not_found"


def test_ask_converses_on_standard_input(in_lounge):
    lines = "water the plant\n\n???\nthe taller one\n"
    asked = subprocess.run([REFER3D, "ask", "--json", "--namespace", "r2"], input=lines, capture_output=True, text=True)
    answers = [json.loads(line) for line in asked.stdout.splitlines()]
    assert [one["status"] for one in answers] == ["ambiguous", "found"]
    assert answers[1]["matches"][0]["id"] == "tall plant"
    assert "empty" in asked.stderr


def test_teaching_by_service(client):
    """A taught class stays, so it is like nothing that another test maps."""
    example = image_message(np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8), Header())
    assert client.call(srv.Teach, "teach", 60, name="gadget", examples=[example]).success
    assert "1 to 100" in client.call(srv.Teach, "teach", 60, name="nothing").message


def test_a_node_can_be_deactivated_and_activated(client, in_lounge):
    for transition, served in ((Transition.TRANSITION_DEACTIVATE, 0), (Transition.TRANSITION_ACTIVATE, 1)):
        assert client.call(ChangeState, "grounder/change_state", 30, transition=Transition(id=transition)).success
        assert client.wait(lambda served=served: client.node.count_publishers("/r2/refer/grounding") == served, 10)
    assert client.wait(lambda: client.ask("the fridge", 30).best, 10)


def test_the_doctor_prints_the_line_to_launch(client, frame, advertise):
    small, header = frame.camera.resized(140, 105), Header(frame_id="lens")
    depth = frame.depth[::4, ::4].tobytes()
    link = TransformStamped(header=Header(frame_id="odom"), child_frame_id="lens")
    messages = {
        "/oak/rgb/image_raw": image_message(frame.color[::4, ::4].copy(), header),
        "/oak/stereo/image_raw": Image(header=header, height=105, width=140, step=560, encoding="32FC1", data=depth),
        "/oak/rgb/camera_info": CameraInfo(height=105, width=140, k=small.matrix.ravel()),
        "/oak/tf": TFMessage(transforms=[link]),
    }
    publishers = {topic: advertise(type(message), topic, 5) for topic, message in messages.items()}
    doctor = subprocess.Popen([REFER3D, "doctor"], stdout=subprocess.PIPE, text=True)
    while doctor.poll() is None:
        header.stamp.sec = link.header.stamp.sec = header.stamp.sec + 1
        for topic, publisher in publishers.items():
            publisher.publish(messages[topic])
        client.wait(lambda: False, 0.2)
    report = doctor.communicate()[0]
    assert doctor.returncode == 0, report
    assert "depth_topic:=/oak/stereo/image_raw camera_info_topic:=/oak/rgb/camera_info map_frame:=odom" in report
    assert "robot.launch.py namespace:=oak " in report


def test_another_detector_can_replace_the_mapper(client, advertise):
    assert client.call(srv.Reset, "reset", 30).success
    assert client.wait(lambda: not client.ask("the fridge", 30).best, 20)
    advertise(msg.ObjectArray, "objects", latched()).publish(
        scene_message(replace(lounge(), frame_id="odom"), Header(frame_id="odom"))
    )
    assert client.wait(lambda: client.ask("the fridge", 30).best, 20)
    answers, speech = (
        client.collect(msg.Grounding, "grounding", 10),
        advertise(String, "query", 10),
    )
    assert client.wait(lambda: speech.get_subscription_count() and client.node.count_publishers("grounding"), 10)
    client.wait(lambda: False, 1)
    for text in ("", "the cup on the table"):
        speech.publish(String(data=text))
    assert client.wait(lambda: len(answers) == 2, 20)
    assert (answers[0].status, answers[1].matches[0].id, answers[1].header.frame_id) == (
        "invalid",
        "cup on table",
        "odom",
    )


def test_rviz_shows_topics_that_exist(client):
    kinds = {"PointCloud2": "sensor_msgs", "Image": "sensor_msgs", "MarkerArray": "visualization_msgs"}
    displays = yaml.safe_load((CONFIG / "refer.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = [display for display in displays if "Topic" in display and "THOR" not in display["Name"]]
    assert {display["Class"].split("/")[1] for display in shown} == kinds.keys()
    for display in shown:
        kind = display["Class"].split("/")[1]
        publishers = client.node.get_publishers_info_by_topic(f"/r2/refer/{display['Topic']['Value']}")
        assert {publisher.topic_type for publisher in publishers} == {f"{kinds[kind]}/msg/{kind}"}
        assert {publisher.qos_profile.durability.name for publisher in publishers} == {
            display["Topic"]["Durability Policy"].upper().replace(" ", "_")
        }

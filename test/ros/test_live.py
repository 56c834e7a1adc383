"""The real nodes in processes of their own, over real DDS."""

import contextlib
import json
import re
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from PIL import Image as Picture
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header, String
from support import REFER3D, lounge
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from refer_nodes import msg, srv
from refer_nodes.cli.demo import RECORDING
from refer_nodes.geometry.boxes import Box, aligned_iou, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.ros.base import latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import cloud_message, object_from, scene_message

CONFIG = Path(__file__).parents[2] / "config"


@contextlib.contextmanager
def nodes(*arguments):
    process = subprocess.Popen([REFER3D, "run", *arguments])

    def check():
        assert process.poll() is None, "refer3d run ended"

    try:
        yield check
    finally:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def true_box(real_data, text):
    queries = map(json.loads, (real_data / "office.jsonl").read_text().splitlines())
    low, high = np.reshape(next(query for query in queries if query["text"] == text)["boxes"][0], (2, 3))
    return Box(vector3((low + high) / 2), vector3(high - low))


def test_the_office_bag_over_dds(real_data):
    with nodes(f"bag:={real_data / 'office'}") as check, connect() as client:
        assert client.wait_for_replay(400, check)
        goals = client.collect(PoseStamped, "goal", 1)
        asked = subprocess.run(
            [REFER3D, "ask", "the plant next to the sofa", "--json"], capture_output=True, text=True, check=True
        )
        plant = json.loads(asked.stdout)["matches"][0]
        assert plant["label"] == "potted plant"
        assert (
            aligned_iou(
                Box(plant["center"], plant["size"], plant["yaw"]), true_box(real_data, "the plant next to the sofa")
            )
            > 0.25
        )

        captions = client.collect(msg.CaptionArray, "captions")
        assert client.wait(lambda: captions and goals, 20)
        (couch,) = [caption for caption in captions[-1].captions if caption.object.label == "couch"]
        assert aligned_iou(object_from(couch.object).box, true_box(real_data, "the couch")) > 0.5
        true_sentences = (
            r"( It is (next to|beside) (a|the) (green )?potted plant\.| There is a \w* ?(backpack|handbag) on it\.)+"
        )
        assert re.fullmatch(r"This is a beige couch\." + true_sentences, couch.text)
        assert (
            0.4
            < np.hypot(goals[0].pose.position.x - plant["center"][0], goals[0].pose.position.y - plant["center"][1])
            < 2
        )


def test_the_demo(tmp_path):
    result = subprocess.run([REFER3D, "demo"], cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    for expected in (
        "rendered",
        "This is a blue couch.",
        '"the plant next to the sofa" -> found: potted plant',
        '"the bathtub" -> not found',
    ):
        assert expected in result.stdout
    assert Picture.open(tmp_path / "demo.png").width > 1500
    assert RECORDING.stat().st_size < 5e6


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    return tmp_path_factory.mktemp("maps")


@pytest.fixture(scope="module")
def client(maps, tmp_path_factory):
    """Of nodes in a namespace, with the shipped parameter file and no TF."""
    params = tmp_path_factory.mktemp("params") / "params.yaml"
    params.write_text((CONFIG / "params.yaml").read_text().replace('maps_folder: ""', f"maps_folder: {maps}"))
    with nodes("namespace:=r2", "points_topic:=points", f"params_file:={params}"), connect("r2") as client:
        client.call(srv.Describe, "describe", 200)
        yield client


def test_a_best_effort_cloud_with_no_tf_is_mapped_saved_and_loaded(client, maps):
    frame = list(open_input(RECORDING, InputOptions()))[-1].decode()
    points = frame.camera.rays() * np.where(frame.depth > 0, frame.depth, np.nan)[..., None]
    cloud = cloud_message(
        Cloud(points[::2, ::2].reshape(-1, 3), frame.color[::2, ::2].reshape(-1, 3)), Header(frame_id="lens")
    )
    cloud.height, cloud.width = points[::2, ::2].shape[:2]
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
        if client.wait(lambda: images and links, 0.3):
            break
    client.node.destroy_publisher(camera)
    assert (links[0].transforms[0].header.frame_id, links[0].transforms[0].child_frame_id) == (
        "lens",
        "refer_level",
    )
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
    assert [path.name for path in maps.iterdir()] == ["room.map"]


@pytest.mark.parametrize("name", ["", "../outside.map", "sub/../../outside.map"])
def test_maps_stay_in_their_folder(client, maps, name):
    response = client.call(srv.MapFile, "save_map", 30, name=name)
    assert (response.success, "inside the maps_folder" in response.message) == (False, True)
    assert not (maps.parent / "outside.map").exists()


def test_another_detector_can_replace_the_mapper(client):
    client.node.create_publisher(msg.ObjectArray, "objects", latched()).publish(
        scene_message(replace(lounge(), frame_id="odom"), Header(frame_id="odom"))
    )
    assert client.wait(lambda: client.ask("the fridge", 30).best, 20)
    answers, speech = (
        client.collect(msg.Grounding, "grounding", 10),
        client.node.create_publisher(String, "query", 10),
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
    kinds = {
        "PointCloud2": "sensor_msgs",
        "Image": "sensor_msgs",
        "MarkerArray": "visualization_msgs",
        "PoseStamped": "geometry_msgs",
    }
    displays = yaml.safe_load((CONFIG / "refer.rviz").read_text())["Visualization Manager"]["Displays"]
    for display in (display for display in displays if "Topic" in display):
        kind = display["Class"].split("/")[1].replace("Pose", "PoseStamped")
        publishers = client.node.get_publishers_info_by_topic(f"/r2/refer/{display['Topic']['Value']}")
        assert {publisher.topic_type for publisher in publishers} == {f"{kinds[kind]}/msg/{kind}"}
        assert {publisher.qos_profile.durability.name for publisher in publishers} == {
            display["Topic"]["Durability Policy"].upper().replace(" ", "_")
        }

"""What all nodes share, on small nodes in this process."""

import contextlib
import gc
import logging
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from nav_msgs.msg import OccupancyGrid
from peers import Manager, Screen
from rcl_interfaces.msg import Log
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Bool, String
from support import lounge
from tf2_msgs.msg import TFMessage

from refer_nodes import srv
from refer_nodes.cli.demo import RECORDING
from refer_nodes.dialogue.goals import NO_FLOOR
from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import cloud_from
from refer_nodes.ros.goal_output import GoalOutput, grid_topics
from refer_nodes.ros.map_output import MapOutput
from refer_nodes.ros.markers import MarkerPublisher, text_marker
from refer_nodes.ros.player_node import PlayerNode
from refer_nodes.ros.requests import MOST_WAITING, listen, serve
from refer_nodes.ros.tf import StaticLinks, TfListener, find_tf
from refer_nodes.scene import Anchor
from refer_nodes.viz.style import WHITE


class Slow(ReferNode):
    """Its work goes on until `done` is set."""

    def __init__(self):
        super().__init__("mapper")
        self.done, self.links, self.heard = threading.Event(), [], []

    def connect(self):
        TfListener(self, "/r5/odd", lambda *link: self.links.append(link))
        serve(self, srv.MapFile, "work", self._work, lambda _, reason: srv.MapFile.Response(message=reason))
        listen(self, String, "words", lambda words: self.done.wait(30) and self.heard.append(words))

    def _work(self, request):
        while not (self.done.wait(0.01) or self.worker.stopping.is_set()):
            sum(range(10_000))
        return srv.MapFile.Response(success=True, message=str(1 // len(request.name)))


@contextlib.contextmanager
def spinning(kind=Slow, robot="r5", **parameters):
    gc.collect()  # rclpy keeps the last test's lifecycle services until then, under the same names
    options = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/{robot}/refer", *options])
    node, executor = kind(), SingleThreadedExecutor()
    executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    try:
        node.start()
        thread.start()
        with connect(robot) as client:
            yield node, client
    finally:
        executor.shutdown()
        if thread.ident:
            thread.join()
        node.destroy_node()
        rclpy.shutdown()


def work_client(client):
    work = client.node.create_client(srv.MapFile, "work", qos_profile=QoSProfile(depth=1000))
    assert client.wait(work.service_is_ready, 10)
    return work


@pytest.mark.parametrize(
    ("namespace", "name"),
    [("", "r5/refer/mapper"), ("/r5", "refer/mapper"), ("/r5/refer", "mapper"), ("/r5", "/r5/refer/mapper")],
)
def test_a_manager_finds_the_bond_however_it_names_the_node(namespace, name):
    with spinning(autostart="false") as (_, client):
        manager = Manager(client, namespace, [name])
        # As after a crash, when the manager deactivates the new node too.
        assert not manager.change(name, Transition.TRANSITION_DEACTIVATE)
        assert manager.startup()
        assert manager.reset()
        assert manager.startup()


def test_a_slow_service_stalls_no_tf_diagnostics_or_heartbeat():
    with spinning(autostart="false") as (node, client):
        manager = Manager(client, "/r5", ["refer/mapper"])
        assert manager.startup()
        work, tf = work_client(client), client.node.create_publisher(TFMessage, "/r5/odd", 10)
        calls = [work.call_async(srv.MapFile.Request(name="x")) for _ in range(2)]
        reports, beats = client.collect(DiagnosticArray, "/diagnostics", 10), manager.bonds["refer/mapper"].beats
        assert client.wait(lambda: tf.publish(TFMessage()) or (len(reports) >= 2 and node.links), 10)
        assert np.diff([*beats, time.monotonic()]).max() < 1
        assert not any(call.done() for call in calls)
        assert manager.reset()
        assert client.wait(lambda: all(call.done() for call in calls), 5)
        assert [call.result().message for call in calls] == ["1", "the node is stopping"]


def test_a_flood_is_served_or_counted():
    with spinning() as (node, client):
        work, words = work_client(client), client.node.create_publisher(String, "words", 2000)
        assert client.wait(words.get_subscription_count, 10)
        reports = client.collect(DiagnosticArray, "/diagnostics", 10)
        assert client.wait(lambda: reports, 10)
        calls = [work.call_async(srv.MapFile.Request(name="x")) for _ in range(400)]
        for _ in range(1500):
            words.publish(String())
        dropped = 1900 - 2 * MOST_WAITING - 1  # one is in hand

        def counted():
            return {one.key: one.value for one in reports[-1].status[0].values}.get("dropped")

        assert client.wait(lambda: counted() == str(dropped), 10), counted()
        node.done.set()
        assert client.wait(lambda: all(call.done() for call in calls), 20)
        refused = [call.result().message for call in calls if not call.result().success]
        assert all("busy" in reason for reason in refused)
        assert client.wait(lambda: len(refused) + 1500 - len(node.heard) == dropped, 5)


def test_a_service_that_fails_still_responds():
    with spinning() as (node, client):
        node.done.set()
        assert "ZeroDivisionError" in client.call(srv.MapFile, "work", 10, name="").message
        assert client.call(srv.MapFile, "work", 10, name="x").success


def test_the_package_logs_to_ros_at_its_own_level():
    with spinning() as (_, client):
        lines = client.collect(Log, "/rosout", latched(100))
        levels = (logging.INFO, logging.WARNING, logging.ERROR)
        for level in (logging.DEBUG, *levels):
            logging.getLogger("refer_nodes.sources").log(level, "at %d", level)
        assert client.wait(lambda: len(lines) >= 3, 10)
        assert [(line.level, line.msg) for line in lines] == [(level, f"at {level}") for level in levels]


def test_a_float_may_be_written_as_an_integer():
    with spinning(whole="4000", word="far", high="7", odd=".nan") as (node, _):
        assert repr(node.parameter("whole", 0.0, "")) == "4000.0"
        assert node.describe_parameter("whole").read_only
        for name in ("word", "high", "odd"):
            with pytest.raises(InputError, match=f"parameter {name}"):
                node.parameter(name, 1.0, "", (0.0, 2.0))


def test_tf_is_the_robots_own_where_that_exists():
    with spinning() as (node, client):
        StaticLinks(node, {"/r5/tf"})  # for RViz, and no sign of a robot
        assert client.wait(lambda: client.node.count_publishers("/r5/tf_static"), 10)
        assert [find_tf(one, "/r5") for one in (node, client.node)] == ["/tf", "/tf"]
        client.node.create_publisher(TFMessage, "/r5/tf_static", latched())
        assert client.wait(lambda: find_tf(node, "/r5") == "/r5/tf", 10)
        assert [find_tf(node, "/r5", named) for named in ("/tf", "slam/tf")] == ["/tf", "/r5/slam/tf"]
        with pytest.raises(InputError, match="no topic name"):
            find_tf(node, "/r5", "t f")


def test_the_player_keeps_to_its_namespace_and_goes_on_reporting():
    with spinning(PlayerNode, bag=RECORDING) as (node, client):
        links, finished = client.collect(TFMessage, "/r5/tf", 100), client.collect(Bool, "bag_finished")
        for output in node.publishers:
            if output.topic_name.startswith("/r5/camera"):
                client.collect(output.msg_type, output.topic_name, 1)
        assert client.wait(lambda: links, 20)
        reports = client.collect(DiagnosticArray, "/diagnostics", 10)
        assert client.wait(lambda: reports, 5)
        assert not finished
        assert not {"/tf", "/tf_static"} & {output.topic_name for output in node.publishers}


def test_a_new_publisher_deletes_what_the_last_left_and_no_more():
    def words(count):
        return [text_marker((0, 0, 0), f"word {number}", WHITE, 0.1) for number in range(count)]

    with spinning() as (node, client):
        screen = Screen(client)
        MarkerPublisher(node, "markers", ["other"], inherited=50).show({"other": words(2)}, "map")
        MarkerPublisher(node, "markers", ["ours"], inherited=50).show({"ours": words(40)}, "map")
        assert client.wait(lambda: (len(screen.shown("ours")), len(screen.shown("other"))) == (40, 2), 10)
        MarkerPublisher(node, "markers", ["ours"], inherited=50).show({"ours": words(1)}, "map")
        assert client.wait(lambda: screen.texts("ours") == ["word 0"], 10)
        assert len(screen.shown("other")) == 2


def test_a_surveyed_map_whose_z_is_not_up_is_shown_to_the_millimetre():
    shift, pose = np.array([691_000.123, 5_334_000.456, 520.0]), np.eye(4)[[0, 2, 1, 3]] * (1, -1, 1, 1)
    objects = tuple(replace(item, box=item.box.moved(0.0, shift)) for item in lounge().objects)
    floor = np.mgrid[-1:1:0.05, -1:1:0.05, 0:1].reshape(3, -1).T + shift
    scene = replace(lounge(), objects=objects, cloud=Cloud(floor), frame_id="upright", anchor=Anchor("survey", pose))
    with spinning() as (node, client):
        MapOutput(node, StaticLinks(node, {"/r5/tf"}), "survey").scene(scene)
        surfaces, clouds = (client.collect(PointCloud2, topic) for topic in ("surfaces", "cloud"))
        messages, screen = client.collect(TFMessage, "/r5/tf_static"), Screen(client)
        assert client.wait(lambda: surfaces and clouds and screen.shown("boxes") and messages, 10)
        client.spin(0.2)
    links = {link.child_frame_id: link for link in messages[-1].transforms}
    assert {child: link.header.frame_id for child, link in links.items()} == {
        "upright": "survey",
        "r5/refer_view": "upright",
    }
    assert abs(links["upright"].transform.rotation.x) == pytest.approx(0.5**0.5)
    assert np.array_equal(cloud_from(surfaces[0]).points, floor)
    assert (clouds[0].header.frame_id, clouds[0].fields[0].datatype) == ("r5/refer_view", PointField.FLOAT32)
    origin, drawn = links["r5/refer_view"].transform.translation, cloud_from(clouds[0]).points.astype(float)
    assert np.median(drawn, axis=0) + np.array([origin.x, origin.y, origin.z]) == pytest.approx(
        np.median(floor, axis=0), abs=1e-3
    )
    assert max(abs(end.y) for box in screen.shown("boxes") for end in box.points) < 1000


class Guide(ReferNode):
    def __init__(self):
        super().__init__("grounder")

    def connect(self):
        self.output = GoalOutput(self, "goal", 0.35, grid_topics("", self.robot))


def test_goals_follow_the_costmap_or_else_the_map_if_it_is_in_our_frame():
    def grid(value, frame_id="map"):
        message = OccupancyGrid(data=[value] * 100)
        message.header.frame_id, info = frame_id, message.info
        info.width, info.height, info.resolution = 10, 10, 1.0
        info.origin.position.x = info.origin.position.y = -5.0
        return message

    scene = lounge()
    couch = scene.objects[1]
    with spinning(Guide) as (node, client):
        goals = node.output.goals
        maps, costmaps = (
            client.node.create_publisher(OccupancyGrid, f"/r5/{name}", latched())
            for name in ("map", "global_costmap/costmap")
        )
        assert not isinstance(goals(scene).to(couch), str)
        maps.publish(grid(-1))
        assert client.wait(lambda: goals(scene).to(couch) == NO_FLOOR, 10)
        costmaps.publish(grid(80))  # which in a map would be a wall
        assert client.wait(lambda: not isinstance(goals(scene).to(couch), str), 10)
        kept = goals(scene)
        for message in (grid(80), OccupancyGrid(data=[0])):
            costmaps.publish(message)
            client.spin(0.2)
            assert goals(scene) is kept
        costmaps.publish(grid(0, "odom"))
        assert client.wait(lambda: goals(scene).to(couch) == NO_FLOOR, 10)

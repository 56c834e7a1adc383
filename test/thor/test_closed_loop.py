"""The bridge and the nodes over real DDS."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import PointCloud2
from visualization_msgs.msg import MarkerArray

from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import apply
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import cloud_from
from refer_nodes.ros.processes import graph_for, running
from refer_nodes.scene import Pose2D
from training.thor.agent import Agent

pytestmark = pytest.mark.slow


def test_the_bridge_is_a_robot(stand_in):
    arguments = {"scene": "Generated3", "executable": stand_in, "x_display": ":0", "width": "160", "height": "120"}
    bridge = graph_for(arguments | {"namespace": "r"})[-1:]
    with running(bridge) as graph, connect("r") as client:
        agent = Agent(client, graph.check)
        truth, reachable = agent.enter("Generated4")
        assert "Value: thor/true_markers" in Path("config/refer.rviz").read_text()
        boxes = client.collect(MarkerArray, "thor/true_markers")
        assert client.wait(lambda: boxes, 30)
        floor, heights = 1 + [item.label for item in truth.objects].index("floor"), []
        for action, angle in [("look", 0.9), *[("rotate", 1.3)] * 4, ("look", -0.4)]:
            frame, labels = agent.view(agent.act(action, angle=angle))
            heights += [apply(frame.map_from_camera, frame.camera.rays() * frame.depth[..., None])[labels == floor, 2]]
        assert np.abs(np.concatenate(heights)).max() < 0.02
        clouds = client.collect(PointCloud2, "/r/camera/depth/points", 1)
        assert client.wait(lambda: clouds, 30)
        assert cloud_from(clouds[0]).points[:, 2].tolist() == frame.depth[frame.depth > 0].tolist()
        with pytest.raises(InputError, match="is blocking"):
            agent.act("move", x=20.0)

        openness = (np.linalg.norm(reachable[:, None] - reachable[None], axis=-1) < 0.6).sum(axis=1)
        x, y = reachable[openness.argmax()].tolist()
        agent.drive(Pose2D(x, y, math.pi / 2))
        assert (agent.pose.x, agent.pose.y, agent.pose.yaw) == pytest.approx((x, y, math.pi / 2), abs=1e-4)
        steer, twist = client.node.create_publisher(Twist, "/r/cmd_vel", 1), Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = 0.2, 0.1, 0.1
        assert client.wait(steer.get_subscription_count, 30)
        steer.publish(twist)
        assert client.wait(lambda: agent.pose.yaw > math.pi / 2 + 0.01, 30)
        assert agent.pose.y > y + 0.02
        assert agent.pose.x < x - 0.01


def test_thor_eval_scores_records_and_resumes(tmp_path):
    command = [sys.executable, "-m", "training", "thor-eval", "Generated3", "--stand-in", "--furniture=/nowhere"]
    command += ["--true-instances", "--record", "--questions=4", f"--out={tmp_path}"]
    command += ["--launch", "width:=160", "height:=120"]
    subprocess.run(command, check=True, timeout=400)
    report = json.loads((tmp_path / "report.json").read_text())
    overall = report["summary"]["Grounding and navigation, %"]["overall"]
    assert overall["questions"] == 4
    assert min(overall["Acc@0.5"], overall["success"]) >= 75
    assert 0 < overall["SPL"] <= overall["success"]
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text()
    assert len(open_input(next((tmp_path / "bags").iterdir()), InputOptions())) >= 16
    assert "started the" not in subprocess.run(command, check=True, capture_output=True, text=True).stderr

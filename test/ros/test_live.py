"""The real nodes in processes of their own, over real DDS."""

import json
import re
import runpy
import subprocess

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from live import nodes, say
from PIL import Image as Picture
from support import REFER3D

from refer_nodes import msg
from refer_nodes.cli.demo import RECORDING
from refer_nodes.geometry.boxes import Box, aligned_iou, vector3
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import object_from

pytestmark = pytest.mark.slow


def true_box(real_data, text):
    queries = map(json.loads, (real_data / "office.jsonl").read_text().splitlines())
    low, high = np.reshape(next(query for query in queries if query["text"] == text)["boxes"][0], (2, 3))
    return Box(vector3((low + high) / 2), vector3(high - low))


def test_the_office_bag_over_dds(real_data):
    with nodes(f"bag:={real_data / 'office'}") as graph, connect() as client:
        assert client.wait_for_replay(600, graph.check)
        goals = client.collect(PoseStamped, "goal", 1)
        asked = subprocess.run(
            [REFER3D, "ask", "the plant next to the sofa", "--json"], capture_output=True, text=True, check=True
        )
        plant = json.loads(asked.stdout)["matches"][0]
        assert plant["label"] == "plant"
        assert (
            aligned_iou(
                Box(plant["center"], plant["size"], plant["yaw"]), true_box(real_data, "the plant next to the sofa")
            )
            > 0.25
        )

        captions = client.collect(msg.CaptionArray, "captions")
        say(client, "the plant next to the sofa")
        assert client.wait(lambda: captions and goals, 20)
        (couch,) = [caption for caption in captions[-1].captions if caption.object.label == "couch"]
        assert aligned_iou(object_from(couch.object).box, true_box(real_data, "the couch")) > 0.5
        assert re.match(r"(This|Here) is a beige couch\.", couch.text)
        true = r"with a (bag|backpack) on it|next to (a|the) (plant|door|poster|picture)"
        assert re.fullmatch(rf"the beige couch ({true})( and ({true}))?", couch.phrase)
        assert (
            0.4
            < np.hypot(goals[0].pose.position.x - plant["center"][0], goals[0].pose.position.y - plant["center"][1])
            < 2
        )

        judge = runpy.run_path(str(real_data.parent / "score.py"))["judge"]
        for name, bar in (("office.jsonl", 20), ("office_phrases.jsonl", 38)):  # within one query of the results
            queries = map(json.loads, (real_data / name).read_text().splitlines())
            right = {query["text"]: judge(query, client.ask(query["text"], 60).to_json())["all"] for query in queries}
            assert sum(right.values()) >= bar, right


def test_the_demo(tmp_path):
    result = subprocess.run([REFER3D, "demo"], cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    for expected in (
        "rendered",
        " is a blue couch.",
        '"the plant next to the sofa" -> found: plant',
        '"the bathtub" -> not found',
    ):
        assert expected in result.stdout
    assert Picture.open(tmp_path / "demo.png").width > 1500
    assert RECORDING.stat().st_size < 5e6

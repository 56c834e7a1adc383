"""Plays a recording round and round at 30 Hz into the real nodes, asking all the while: `python -m bench.soak BAG`."""

import argparse
import array
import os
import re
import statistics
import time
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from refer_nodes import msg, srv
from refer_nodes.frame import Frame
from refer_nodes.geometry.transforms import quaternion_of
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import image_message
from refer_nodes.ros.isolation import isolate
from refer_nodes.ros.processes import graph_for, running
from refer_nodes.scene import Scene

RATE = 30
QUERIES = ("the plant next to the sofa", "a chair", "the door closest to the couch", "the bathtub")


def messages(frame: Frame, robot: str) -> dict[str, Any]:
    assert frame.map_from_camera is not None
    header, camera = Header(frame_id="soak_camera"), frame.camera
    size = {"header": header, "height": camera.height, "width": camera.width}
    depth = array.array("B", (frame.depth * 1000).round().astype("<u2").tobytes())
    transform = Transform(
        translation=Vector3(**dict(zip("xyz", frame.map_from_camera[:3, 3].tolist(), strict=True))),
        rotation=Quaternion(**dict(zip("xyzw", quaternion_of(frame.map_from_camera).tolist(), strict=True))),
    )
    link = TransformStamped(header=Header(frame_id="map"), child_frame_id=header.frame_id, transform=transform)
    return {
        "/tf": TFMessage(transforms=[link]),
        f"/{robot}/color/camera_info": CameraInfo(**size, k=camera.matrix.ravel()),
        f"/{robot}/color/image": image_message(frame.color, header),
        f"/{robot}/depth/image": Image(**size, encoding="16UC1", step=2 * camera.width, data=depth),
    }


def megabytes(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    args = parser.parse_args()
    isolate()
    recording, robot = open_input(args.recording, InputOptions()), f"soak_{os.getpid()}"
    assert not isinstance(recording, Scene)
    frames = [seen for capture in recording if isinstance(seen := capture.decode(), Frame)]
    repeats = max(1, round(RATE * (frames[-1].stamp - frames[0].stamp) / len(frames)))
    played = [each for frame in frames for each in [messages(frame, robot)] * repeats]

    with running(graph_for({"namespace": robot})) as graph, connect(robot) as client:
        for kind, service in ((srv.Reset, "reset"), (srv.Describe, "describe")):
            client.call(kind, service, 600)
        client.ask(QUERIES[0], 600)
        node, pids = client.node, graph.pids
        publishers = {topic: node.create_publisher(type(message), topic, 5) for topic, message in played[0].items()}
        speech = node.create_publisher(String, "query", 100)
        answers, reports = (
            client.collect(msg.Grounding, "grounding", 100),
            client.collect(DiagnosticArray, "/diagnostics", 50),
        )
        client.wait(lambda: False, 3)
        print(
            "| Minute | Hz sent | Asked | Answered | Median lag, s |", " | ".join(f"{name}, MB" for name in pids), "|"
        )
        began, asked, sent = time.monotonic(), 0, 0
        for minute in range(1, round(args.minutes) + 1):
            sent_before = sent
            while (elapsed := time.monotonic() - began) < 60 * minute:
                step, stamp = int(elapsed * RATE), node.get_clock().now().to_msg()
                for topic, message in played[step % len(played)].items():
                    (message.transforms[0] if topic == "/tf" else message).header.stamp = stamp
                    publishers[topic].publish(message)
                sent += 1
                if elapsed > asked:
                    speech.publish(String(data=QUERIES[asked % len(QUERIES)]))
                    asked += 1
                client.spin(max(0.0, began + (step + 1) / RATE - time.monotonic()))
            graph.check()
            values = [
                pair for report in reports for status in report.status for pair in status.values if robot in status.name
            ]
            lag = statistics.median([float(pair.value) for pair in values if pair.key == "lag"] or [float("nan")])
            reports.clear()
            cells = [
                minute,
                round((sent - sent_before) / 60),
                asked,
                len(answers),
                f"{lag:.1f}",
                *map(megabytes, pids.values()),
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        client.wait(lambda: len(answers) == asked, 30)
        print(f"{asked - len(answers)} of {asked} queries lost; nodes restarted: {graph.pids != pids}")


if __name__ == "__main__":
    main()

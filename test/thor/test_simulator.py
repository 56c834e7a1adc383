"""Through the unmodified `ai2thor.Controller`."""

import gzip
import json
import math
import os
import signal
import socket
import time
from pathlib import Path

import numpy as np
import pytest

from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import apply
from refer_nodes.scene import Pose2D
from refer_nodes.thor.config import ThorConfig
from refer_nodes.thor.conventions import look, steps, true_scene
from refer_nodes.thor.simulator import Refused, Simulator
from refer_nodes.thor.trip import Trip


def script(folder, body):
    """Unity's place is taken by a script that notes its process id."""
    (path := folder / "unity").write_text(f"#!/bin/sh\necho $$ > '{folder}/pid'\n{body}\n")
    path.chmod(0o755)
    return str(path)


def is_gone(folder):
    status = Path(f"/proc/{(folder / 'pid').read_text().strip()}/status")
    time.sleep(0.2)
    return not status.exists() or "zombie" in status.read_text()


def check_geometry(simulator):
    """Turning and looking down, the floor stays flat, and each object's pixels lie in its true box."""
    floors = []
    for down, turn in [(0.5, 0), *[(0, 1.1)] * 3, (0.5, 0), *[(0, -2.0)] * 2]:
        simulator.act([look(down, simulator.event.metadata), *steps(turn=turn)])
        frame, truth = simulator.event.frame(), true_scene(simulator.event.metadata)
        points = apply(frame.map_from_camera, frame.camera.rays() * frame.depth[..., None])
        labels = simulator.event.labels(truth)
        for number, item in enumerate(truth.objects, 1):
            own = points[labels == number]
            floors += [own[:, 2]] * (item.label == "floor")
            assert len(own) < 50 or item.box.contains(own, 0.05).mean() > 0.9, item.label
    heights = np.concatenate(floors)
    assert len(heights) > 5000
    assert np.ptp(np.quantile(heights, [0.005, 0.995])) < 0.02


def ended(trip):
    return next(outcome for _ in range(200) if (outcome := trip.step()))


def check_refusals(simulator):
    """As Unity may, the simulator calls positions reachable that it then refuses."""
    true, here = simulator.reachable, simulator.event.robot
    beside = (true[:, None] + [(0.25, 0), (-0.25, 0), (0, 0.25), (0, -0.25)]).reshape(-1, 2)
    false = np.unique(beside[np.linalg.norm(beside[:, None] - true, axis=-1).min(axis=1) > 0.1].round(6), axis=0)
    simulator.reachable = np.vstack([true, false])
    x, y = false[np.argsort(np.linalg.norm(false - (here.x, here.y), axis=1))[3]].tolist()
    assert ended(Trip(simulator, Pose2D(x, y, 1.0))) == "arrived"
    robot = simulator.event.robot
    assert (math.dist((robot.x, robot.y), (x, y)), robot.yaw) == pytest.approx((0.25, 1.0), abs=1e-4)
    simulator.reachable = false[:2]
    assert "is blocking" in ended(Trip(simulator, Pose2D(x, y, 1.0)))
    simulator.reachable = true


def test_a_session(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    unity = script(tmp_path, f"exec '{stand_in}' \"$@\"")
    simulator = Simulator(ThorConfig("Generated3", 200, 120, 70.0, ":0", executable=unity))
    try:
        assert simulator.event.frame().camera.fy == pytest.approx(60 / math.tan(math.radians(35)))
        check_geometry(simulator)
        check_refusals(simulator)
        yaw = simulator.event.robot.yaw
        with pytest.raises(Refused, match="is blocking"):
            simulator.act(steps(forward=30, turn=0.2))
        assert math.remainder(simulator.event.robot.yaw - yaw, math.tau) == pytest.approx(0.2)
        with pytest.raises(Refused, match="'Kitchen' not contained in build"):
            simulator.load("Kitchen")
        (house := tmp_path / "house.json.gz").write_bytes(
            gzip.compress(json.dumps({"rooms": [], "metadata": None}).encode())
        )
        simulator.load(str(house))
        assert simulator.event.metadata["sceneName"] == "Procedural"
        outside = {"position": {"x": 99, "y": 1, "z": 99}, "rotation": {"y": 0}, "horizon": 30}
        house.write_bytes(gzip.compress(json.dumps({"rooms": [], "metadata": {"agent": outside}}).encode()))
        with pytest.raises(Refused, match="is blocking"):
            simulator.load(str(house))
        assert not len(simulator.reachable)

        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        with pytest.raises(InputError, match="Unity process ended with status -9"):
            simulator.act(steps(turn=1))
    finally:
        simulator.close()


@pytest.mark.parametrize(
    ("body", "cause"),
    [("exit 3", "Unity process ended with status 3"), ("exec sleep 600", "hung for 2 s while starting")],
)
def test_a_bad_start_is_named_and_leaves_no_process(tmp_path, body, cause):
    with pytest.raises(InputError, match=cause):
        Simulator(ThorConfig(x_display=":0", executable=script(tmp_path, body), start_timeout=2))
    assert is_gone(tmp_path)


def test_a_build_of_ones_own_starts_with_no_display_and_no_vulkaninfo(tmp_path, monkeypatch, caplog):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setenv("PATH", str(tmp_path))
    unity = script(tmp_path, "exit 3")
    with pytest.raises(InputError, match="has no display: give `x_display`"):
        Simulator(ThorConfig(executable=unity))
    with pytest.raises(InputError, match="Unity process ended with status 3"):
        Simulator(ThorConfig(executable=unity, cloud_rendering=True))
    assert "it needs vulkaninfo" in caplog.text


def test_no_network(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # and never listens
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("HOME", str(tmp_path))
        with pytest.raises(InputError, match="cannot be downloaded"):
            Simulator(ThorConfig())


def test_a_file_that_is_no_house(tmp_path):
    (tmp_path / "house.json").write_text("[]")
    with pytest.raises(InputError, match="is no ProcTHOR house: it has no `rooms`"):
        Simulator(ThorConfig(str(tmp_path / "house.json")))


@pytest.mark.skipif("REFER_REAL_THOR" not in os.environ, reason="set REFER_REAL_THOR=1 where the Unity build can run")
def test_the_real_build():
    simulator = Simulator(ThorConfig("FloorPlan201", cloud_rendering="DISPLAY" not in os.environ))
    try:
        check_geometry(simulator)
    finally:
        simulator.close()

"""How `refer3d run` and `refer3d demo` start, restart and end their nodes."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import REFER3D

from refer_nodes.cli.demo import RECORDING
from refer_nodes.errors import InputError
from refer_nodes.ros import supervision
from refer_nodes.ros.client import connect
from refer_nodes.ros.graph import NodeSpec
from refer_nodes.ros.processes import graph_for, running

pytestmark = pytest.mark.slow


def alive_in(groups):
    """Zombies do not count: in a container nothing may reap them."""
    alive = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, group = path.read_text().rpartition(")")[2].split()[:3]
            if state != "Z" and int(group) in groups:
                alive.append(path.parent.name)
    return alive


def soon(done, timeout=60):
    deadline = time.monotonic() + timeout
    while not done() and time.monotonic() < deadline:
        time.sleep(0.05)
    return done()


@contextlib.contextmanager
def killed_afterwards(arguments, count, **options):
    """The pids of the `count` nodes that a refer3d command starts."""
    with subprocess.Popen([REFER3D, *arguments], stderr=subprocess.PIPE, text=True, **options) as process:
        started = (int(line.split()[-1]) for line in process.stderr if "started the" in line)
        try:
            yield [next(started) for _ in range(count)]
        finally:
            process.kill()


def test_killing_refer3d_run_ends_its_nodes(tmp_path):
    (params := tmp_path / "params.yaml").write_text("/**: {ros__parameters: {autostart: false}}")
    with killed_afterwards(["run", f"params_file:={params}"], 3) as pids, connect() as client:
        assert client.wait(lambda: {"mapper", "captioner", "grounder"} <= set(client.node.get_node_names()), 120)
        assert len(alive_in(pids)) >= 3
    assert soon(lambda: not alive_in(pids), 12)  # before they would be killed, so they stopped in good order


def test_the_demo_keeps_apart_from_a_robot(tmp_path):
    leaks = {
        "ROS_STATIC_PEERS": "127.0.0.1",
        "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "robot.xml"),
        "CYCLONEDDS_URI": str(tmp_path / "robot.xml"),
        "RMW_IMPLEMENTATION": "rmw_zenoh_cpp",
    }
    robot = os.environ | leaks | {"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "0", "TMPDIR": str(tmp_path)}
    del robot["ROS_AUTOMATIC_DISCOVERY_RANGE"]
    with killed_afterwards(["demo"], 4, env=robot, cwd=tmp_path) as pids:
        environ = Path(f"/proc/{pids[0]}/environ")
        settings = dict(entry.split("=", 1) for entry in soon(environ.read_text).split("\0") if entry)
    assert settings["ROS_DOMAIN_ID"] != robot["ROS_DOMAIN_ID"]
    assert (settings["ROS_LOCALHOST_ONLY"], settings["ROS_AUTOMATIC_DISCOVERY_RANGE"]) == ("1", "LOCALHOST")
    assert not settings.keys() & leaks.keys()
    assert settings["XDG_DATA_HOME"] != robot["XDG_DATA_HOME"]
    assert not list(Path(settings["XDG_DATA_HOME"]).iterdir())
    assert soon(lambda: not alive_in(pids), 30)


def test_isolation_avoids_a_domain_in_which_something_listens():
    script = """
import os, socket
from refer_nodes.ros.isolation import isolate
def chosen():
    os.environ.pop("ROS_DOMAIN_ID", None)
    isolate()
    return int(os.environ["ROS_DOMAIN_ID"])
first = chosen()
with socket.socket(type=socket.SOCK_DGRAM) as robot:
    robot.bind(("127.0.0.1", 7400 + 250 * first + 240))
    print(first, chosen())
"""
    first, second = subprocess.check_output([sys.executable, "-c", script]).split()
    assert first != second


def test_a_missing_library_ends_the_run_once(tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(\"No module named 'torch'\")")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    result = subprocess.run(
        [REFER3D, "run"], env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 2
    assert re.search(r"^\w+: .*No module named 'torch'.*Run install.sh", result.stderr, re.MULTILINE)
    assert result.stderr.count("started the") == 3
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"), [("rat: 2.0", "no parameter rat; did you mean rate?"), ("rate: fast", "parameter rate")]
)
def test_a_bad_parameter_ends_the_run_once(tmp_path, capfd, line, cause):
    (params := tmp_path / "params.yaml").write_text(f"/**/player: {{ros__parameters: {{{line}}}}}")
    player = graph_for({"bag": str(RECORDING), "params_file": str(params)})[-1]
    with running([player]) as graph, pytest.raises(InputError, match="status 2"):
        soon(graph.check)
    _, said = capfd.readouterr().err.splitlines()
    assert cause in said


def test_a_node_that_keeps_crashing_is_given_up(capfd):
    with running([NodeSpec("coreutils", "false", "/refer", respawn=True)]) as graph:
        with pytest.raises(InputError, match="ended 6 times, the last with status 1"):
            soon(graph.check)
        assert not graph.pids
    assert capfd.readouterr().err.count("started the") == 6


@pytest.mark.parametrize(("minutes", "respawns"), [(10, 5), (90, 20)])
def test_only_rare_deaths_are_forgiven(monkeypatch, minutes, respawns):
    clock = iter(range(0, 10**6, minutes * 60))
    monkeypatch.setattr(supervision, "monotonic", lambda: next(clock))
    deaths, forgiven = supervision.Deaths(NodeSpec("refer_nodes", "mapper", "/refer", respawn=True)), 0
    with contextlib.suppress(InputError):
        while forgiven < 20:
            deaths.record(-signal.SIGSEGV)
            forgiven += 1
    assert forgiven == respawns


def test_the_graph_outlives_a_crashed_rviz_but_not_a_crashed_player():
    *_, player, rviz = graph_for({"bag": str(RECORDING), "rviz": "true"})
    supervision.Deaths(rviz).record(-signal.SIGABRT)
    supervision.Deaths(player).record(0)
    with pytest.raises(InputError, match="the player node ended with status 1"):
        supervision.Deaths(player).record(1)


def test_without_rviz_the_rest_goes_on(monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("PATH", str(tmp_path))
    with running(graph_for({"rviz": "true"})[-1:]) as graph:
        graph.check()
        assert not graph.pids
    assert "RViz is not installed" in capfd.readouterr().err

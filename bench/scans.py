"""A coloured room of 200,000 points, beside another checkout's time and beside ten such rooms."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh

from bench.timing import Setup, row
from refer_nodes.cli.demo import RECORDING
from refer_nodes.frame import Frame
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.inputs import InputOptions, open_input

_POINTS, _JITTER, _GAP = 200_000, 0.005, 0.2  # the last two in metres
# Only the API, which every checkout has. The first cloud loads the models.
_TIMED = """
import sys, time
from refer_nodes.api import Refer
refer = Refer(sys.argv[1])
for path in sys.argv[2:]:
    start = time.process_time()
    print(len(refer.map(path).things), time.process_time() - start)
"""


def _room(source: Path) -> Cloud:
    seen = [capture.decode() for capture in open_input(source, InputOptions())]  # type: ignore[union-attr]
    cloud = Cloud.joined(
        [
            Cloud(apply(one.map_from_camera, one.camera.rays() * one.depth[..., None]), one.color)[one.depth > 0]  # type: ignore[arg-type]
            if isinstance(one, Frame)
            else one.cloud
            for one in seen
        ]
    ).downsampled(0.01)
    rng = np.random.default_rng(0)
    cloud = cloud[np.resize(rng.permutation(len(cloud)), _POINTS)]
    return Cloud(cloud.points + rng.normal(0, _JITTER, cloud.points.shape), cloud.colors)


def _timed(checkout: Path, device: str, *clouds: Path) -> np.ndarray:
    """(clouds, 2): the objects found, and CPU seconds."""
    command = [sys.executable, "-c", _TIMED, device, *map(str, (clouds[0], *clouds))]
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=checkout, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return np.loadtxt(done.stdout.splitlines())[1:]


def scans(setup: Setup) -> None:
    room = _room(setup.scan or RECORDING)
    step = np.ptp(room.points, axis=0) + _GAP
    rooms = Cloud.joined([Cloud(room.points + step * [at % 5, at // 5, 0], room.colors) for at in range(10)])
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "one.ply"), Path(folder, "ten.ply")
        for cloud, path in zip((room, rooms), paths, strict=True):
            trimesh.PointCloud(cloud.points, cloud.colors).export(path)
        before = _timed(setup.checkout, setup.device, paths[0])[0] if setup.checkout else None
        one, ten = _timed(Path(__file__).parents[1], setup.device, *paths)
    found = f"{one[0]:.0f} objects" + ("" if before is None else f", against {before[0]:.0f}")
    row(f"A coloured room of {_POINTS:,} points: {found}", one[1], None if before is None else before[1], "CPU s")
    row(f"Ten such rooms, beside ten times one: {ten[0]:.0f} objects", ten[1], 10 * one[1], "CPU s")

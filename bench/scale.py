"""Large clouds and long recordings: time and memory should grow no faster than they do."""

import resource
from dataclasses import replace

import numpy as np

from bench.inputs import room_frames
from bench.timing import Setup, each_ms, row
from refer_nodes.api import Refer
from refer_nodes.cli.demo import RECORDING
from refer_nodes.frame import Capture, Frame, Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.inputs import InputOptions, open_input


def _peak() -> str:
    return f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"


def clouds(setup: Setup) -> None:
    frames, pipeline, rng = room_frames(16), Refer(setup.device).pipeline, np.random.default_rng(0)
    points = np.concatenate([apply(one.map_from_camera, one.camera.rays() * one.depth[..., None]) for one in frames])  # type: ignore[arg-type]
    room = Cloud(points.reshape(-1, 3).astype(np.float32), np.concatenate([one.color for one in frames]).reshape(-1, 3))
    for count in (50_000, 1_000_000, 10_000_000):
        cloud = room[rng.integers(0, len(room), count)]
        for kind, seen in (("colourless", Cloud(cloud.points)), ("coloured", cloud)):
            pipeline.reset()
            (time,) = each_ms(pipeline.add, [Capture.of(Scan(seen, whole=True))])
            row(f"A {kind} room of {count:,} points; {_peak()}", time / 1000, unit="s")


def length(setup: Setup) -> None:
    refer, captures = Refer(setup.device), open_input(setup.recording or RECORDING, InputOptions())
    frames = [frame for one in captures if isinstance(frame := one.decode(), Frame)]  # type: ignore[union-attr]
    lap = frames[-1].stamp - frames[0].stamp + 1
    refer.map(frames[:1])
    for laps in (1, 10):
        looped = (replace(frame, stamp=frame.stamp + number * lap) for number in range(laps) for frame in frames)
        (time,) = each_ms(refer.map, [looped])
        row(f"The recording × {laps}: {len(refer.pipeline.scene().things)} objects; {_peak()}", time / 1000, unit="s")

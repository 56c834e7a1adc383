"""Through the API. These rows need no ROS, no readers and, with --offline, no downloads."""

import itertools
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from bench.inputs import QUERIES, QUERY, room_frames, scene_of
from bench.timing import Setup, each_ms, median_ms, p95, row
from refer_nodes.captioning.captioner import Captioner
from refer_nodes.captioning.steady import SteadyCaptions
from refer_nodes.frame import Capture, Frame
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.sparse import SparseConv3d, SparseVoxels, voxelize
from refer_nodes.nn.spconv_check import CPU_BUILD, spconv_fault
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.pipeline import Pipeline


def _grounders(setup: Setup) -> tuple[Grounder, Grounder]:
    ours = Grounder(device=setup.device, vectors=setup.words)
    ours.warm_up()
    return ours, Grounder(device=setup.device, vectors=ours.vectors, eager=True)


def query(setup: Setup) -> None:
    ours, eager = _grounders(setup)

    def timed(count: int) -> None:
        scene, texts = scene_of(count), itertools.cycle(QUERIES)
        # A copy is a new scene to the grounder, so it is encoded anew, as the paper's code does for every query.
        baseline = median_ms(lambda: eager.ground(replace(scene), next(texts)), 5)
        row(f"One query, {count:,} objects", median_ms(lambda: ours.ground(scene, next(texts)), 15), baseline)
        if eager.device.type == "cuda":
            row(
                "The same in PyTorch on the GPU, the map encoded",
                median_ms(lambda: eager.ground(scene, next(texts)), 15),
            )
        if count == 100:
            row(
                "The first query after that map changes",
                median_ms(lambda: ours.ground(replace(scene), QUERY)),
                baseline,
            )

    for count in (10, 100, 1000, 10_000):
        timed(count)


def captions(setup: Setup) -> None:
    (ours, eager), room = (Captioner(one, device=setup.device) for one in _grounders(setup)), scene_of(20)
    baseline = median_ms(lambda: [eager.caption(room, [item.id]) for item in room.objects], 3)
    row("Captions for 20 objects", median_ms(lambda: ours.caption(room)), baseline)
    for count in (100, 1000):
        row(f"Captions for {count:,} objects", median_ms(partial(ours.caption, scene_of(count)), 1))


@torch.no_grad()
def sparse(setup: Setup) -> None:
    """Four layers of 32 channels, on a room's surfaces."""
    frames, device = room_frames(16, 320, 240), resolve_device(setup.device)
    points = np.concatenate([apply(one.map_from_camera, one.camera.rays() * one.depth[..., None]) for one in frames])  # type: ignore[arg-type]
    points = points.reshape(-1, 3) + np.random.default_rng(0).normal(0, 0.008, (points.size // 3, 3))
    coords = voxelize([(points, points)], 0.06).coords.to(device)
    features, layers = torch.randn(len(coords), 32, device=device), [SparseConv3d(32, 32).to(device) for _ in range(4)]

    def stack(convolve: Callable[[SparseConv3d, SparseVoxels], SparseVoxels]) -> None:
        voxels = SparseVoxels(features, coords, 1)
        for layer in layers:
            voxels = convolve(layer, voxels)
        voxels.features.cpu()

    ours, threads = median_ms(partial(stack, SparseConv3d.with_torch)), torch.get_num_threads()
    runs_here = spconv_fault(device) == (None if device.type == "cuda" else CPU_BUILD)
    torch.set_num_threads(1)  # spconv's CPU build is wrong on more
    baseline = median_ms(partial(stack, SparseConv3d.with_spconv)) if runs_here else None
    torch.set_num_threads(threads)
    row(f"Sparse convolution of {len(coords):,} voxels, against spconv", ours, baseline)
    cloud, segment = Cloud(points[:: len(points) // 200_000]), CloudSegmenter(device=setup.device)
    row(f"PointGroup on a room of {len(cloud):,} points", median_ms(partial(segment, cloud, 0.0), 3))


def _frames(setup: Setup) -> list[Frame]:
    if setup.recording is None:
        return room_frames(13)
    from refer_nodes.inputs import InputOptions, open_input

    captures = list(open_input(setup.recording, InputOptions()))  # type: ignore[arg-type]
    return [frame for one in captures[:: max(1, len(captures) // 13)] if isinstance(frame := one.decode(), Frame)]


def perception(setup: Setup) -> None:
    frames, large = _frames(setup), room_frames(6, 1280, 720)

    def timed(exact: bool) -> list[float]:
        if on_gpu := not exact and resolve_device(setup.device).type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        pipeline = Pipeline(PerceptionConfig(exact=exact), setup.device)
        captioner = Captioner(Grounder(device=setup.device, vectors=setup.words, eager=exact), device=setup.device)
        steady = SteadyCaptions(captioner.caption)

        def to_captions(frame: Frame) -> None:
            pipeline.add(Capture.of(frame), captioner.observe)
            steady(pipeline.scene())

        def look(frame: Frame) -> None:
            wait(filter(None, vars(pipeline.perceiver.look(frame)).values()))

        looking = each_ms(look, frames)[1:]
        alone, wide = (each_ms(lambda frame: pipeline.perceiver(frame, None, []), some)[1:] for some in (frames, large))
        whole = each_ms(to_captions, frames)[1:]
        pipeline.reset()
        unstamped = [Capture.of(replace(frame, stamp=0.0)) for frame in frames]  # so that none is passed over
        in_a_row = each_ms(pipeline.run if not exact else lambda all: list(map(pipeline.add, all)), [unstamped])[0]
        if on_gpu:
            row("Peak GPU memory of all the models, less CUDA's own", torch.cuda.max_memory_reserved() / 1e9, unit="GB")
        return [*(float(np.median(times)) for times in (looking, alone, wide)), in_a_row / len(frames), p95(whole)]

    names = ["The three pretrained networks on one keyframe", "Perception of one keyframe", "The same at 1280×720"]
    names += ["Keyframes in a row, into the map", "A frame to map and captions, p95"]
    for name, ours, baseline in zip(names, timed(False), timed(True), strict=True):
        row(name, ours, baseline)

"""Every network on CUDA against itself on the CPU. `bench/gpu.sh` runs these with no ROS and no downloads."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from bench.inputs import QUERIES, room_frames, scene_of, write_random_models
from refer_nodes.captioning.backbone import view_features
from refer_nodes.captioning.captioner import Captioner
from refer_nodes.frame import Capture
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn.devices import describe_device, resolve_device
from refer_nodes.nn.images import imagenet_input, sample_photos
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.nn.weights import model_in, read_tensors
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.detector import Detector
from refer_nodes.perception.detr import Detr
from refer_nodes.perception.namer import Namer
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.scan_model import by_shape
from refer_nodes.perception.segmentation.segmenter import Segmenter
from refer_nodes.perception.surface import surface_of
from refer_nodes.pipeline import Pipeline

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
CUDA = f"cuda:{torch.cuda.device_count() - 1}"  # where there are several, not the current one
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", autouse=True)
def random_models(tmp_path_factory):
    torch.manual_seed(0)
    write_random_models(folder := tmp_path_factory.mktemp("models"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield


def error(found, expected):
    found, expected = (torch.as_tensor(values).double() for values in (found, expected))
    return float((found - expected).norm() / expected.norm())


def test_auto_takes_the_gpu_and_names_it():
    assert resolve_device("auto").type == "cuda"
    assert torch.cuda.get_device_name(0) in describe_device("auto")


@pytest.mark.parametrize(
    ("before", "advice"),
    [
        ("os.environ['CUDA_VISIBLE_DEVICES'] = ''", "CUDA_VISIBLE_DEVICES='' hides the GPU"),
        ("torch.cuda.set_per_process_memory_fraction(1e-4)", "the GPU is out of memory"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_passed_over_or_refused(before, advice):
    script = f"import os, torch; {before}; from refer_nodes.nn.devices import resolve_device as chosen;"
    script += "print(chosen('auto')); chosen('cuda')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert result.stdout == "cpu\n"
    assert f"Running on the CPU, because {advice}" in result.stderr
    assert f"InputError: device 'cuda' cannot be used: {advice}" in result.stderr


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize("objects", [30, 600])
def test_the_grounder_answers_alike(objects, eager):
    scene, grounders = scene_of(objects), [Grounder(device=CUDA, eager=eager), Grounder(device="cpu", eager=True)]
    answers = [[grounder.ground(scene, text) for text in QUERIES] for grounder in grounders]
    assert any(answer.matches for answer in answers[1])
    for found, expected in zip(*answers, strict=True):
        scores = [[match.score for match in answer.matches[:1]] for answer in (found, expected)]
        assert (found.status, scores[0]) == (expected.status, pytest.approx(scores[1], abs=5e-3))


def test_the_captioner_speaks_alike():
    scene, (frame,), texts, features = scene_of(20), room_frames(1), [], []
    for device in (CUDA, "cpu"):
        captioner = Captioner(Grounder(device=device), device=device)
        texts.append([caption.text for caption in captioner.caption(scene)])
        features.append(view_features(captioner.backbone, frame, [(50, 60, 300, 400)], captioner.config)[1])
    assert sum(found == expected for found, expected in zip(*texts, strict=True)) >= 19
    assert error(*features) < 0.01


@pytest.mark.parametrize(("exact", "tolerance"), [(True, 5e-3), (False, 2e-2)])
def test_the_pretrained_networks_bear_half_precision(exact, tolerance):
    photo, mask = sample_photos(640, 480)[0], np.tri(48, 64, dtype=bool)

    def outputs(device, exact):
        namer = Namer(PerceptionConfig.namer, device, exact)
        detected = Detr(PerceptionConfig(exact=exact), device)._network(imagenet_input(photo))
        patches = PatchEncoder(device, exact)(photo, 300)[1]
        return *detected, patches, namer.name(namer.look(photo), patches, [mask, ~mask])[0]

    for found, expected in zip(outputs(CUDA, exact), outputs("cpu", True), strict=True):
        assert error(found, expected) < tolerance


def test_another_detector_finds_the_same_boxes():
    photo, config = sample_photos(320, 240)[0], PerceptionConfig(min_score=0.0)
    assert error(*([one.box for one in Detector(config, [], device)(photo)] for device in (CUDA, "cpu"))) < 0.01


def test_the_segmenter_cuts_alike():
    (frame,) = room_frames(1)
    surface, patches = surface_of(frame, frame.map_from_camera, 6.0), torch.randn(15, 20, 384)
    found, expected = (Segmenter(device=device)(surface, patches, 0.0) for device in (CUDA, "cpu"))
    assert error(found.probabilities, expected.probabilities) < 1e-3
    assert found.groups.max() == expected.groups.max()


def test_pointgroup_finds_the_same_objects():
    frames = room_frames(16, 160, 120)
    room = [apply(one.map_from_camera, one.camera.rays() * one.depth[..., None]).reshape(-1, 3) for one in frames]
    top = np.random.default_rng(0).uniform((0, 0, 0.72), (1.5, 0.9, 0.75), (4000, 3))
    cloud = Cloud(np.vstack([*room, top]))
    found, expected = (by_shape(CloudSegmenter(device=device), cloud, 0.0)[:1] for device in (CUDA, "cpu"))
    assert expected
    assert [one.detection.label for one in found] == [one.detection.label for one in expected]
    assert error(*([one.detection.score for one in some] for some in (found, expected))) < 0.01


def test_frames_are_mapped_while_the_networks_work_ahead():
    pipeline = Pipeline(device=CUDA)
    pipeline.run(map(Capture.of, room_frames(4)))
    (floor,) = [item for item in pipeline.scene().objects if item.label == "floor"]
    assert abs(floor.box.top) < 0.05


@pytest.mark.parametrize(
    "commands",
    [
        ["shapes", "grounder --shapes runs/shapes/bank.pt"],
        ["captioner --rooms 1"],
        ["paper-captioner --rooms 1"],
        ["segmenter --rooms 1"],
        ["pointgroup --rooms 2 --workers 2"],
    ],
    ids=lambda commands: commands[-1].split()[0],
)
def test_each_model_trains_in_mixed_precision(commands, monkeypatch):
    for needed in ("embreex", "lightning"):
        pytest.importorskip(needed)
    from training.cli import main

    monkeypatch.setattr("training.rendering.library.MeshLibrary.models", lambda *_: [])  # our own shapes alone
    monkeypatch.setattr("training.rendering.textures.library_images", lambda _: ([], []))
    for command in commands:
        assert main([*command.split(), "--device", CUDA, "--steps", "6"]) == 0
    folder = Path("runs", commands[-1].split()[0])
    (weights,) = filter(model_in, folder.glob("*.safetensors"))
    assert all(tensor.isfinite().all() for tensor in read_tensors(weights)[1].values())
    moments = torch.load(folder / "last.ckpt", "cpu")["optimizer_states"][0]["state"].values()
    assert 0 < sum(float(state["exp_avg_sq"].sum()) for state in moments) < math.inf

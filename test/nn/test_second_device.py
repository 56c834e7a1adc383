"""Every device path on a pretend `cuda:1`, which computes on the CPU but refuses what a GPU would refuse."""

import random

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from bench.inputs import QUERY, RandomWords, room_frames, scene_of
from refer_nodes.captioning.backbone import view_features
from refer_nodes.captioning.captioner import Captioner
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn import devices
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.namer import Namer
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.segmentation.segmenter import Segmenter
from refer_nodes.perception.surface import surface_of
from training.pointgroup.data import Batches, scan_room
from training.pointgroup.losses import pointgroup_losses
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds

GPU = torch.device("cuda:1")
MAY_MIX = (
    "copy_",
    "__set__",
    "_has_compatible_shallow_copy_type",
    "_pack_padded_sequence",
    "_pad_packed_sequence",
    "gru",
)


def on_gpu(tensor):
    return hasattr(tensor.untyped_storage(), "pretends")


def marked(tensor):
    tensor.untyped_storage().pretends = True
    return tensor


def names_gpu(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


class PretendGpu(TorchFunctionMode):
    """A tensor is on it if its storage is marked."""

    used = False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        there, sent = any(map(on_gpu, tensors)), [str(leaf) for leaf in leaves if names_gpu(leaf)]
        if name in ("device", "_parse_to") or not (there or sent):
            return function(*args, **kwargs)
        assert set(sent) <= {str(GPU)}, "it went to the first GPU"
        self.used = True
        if name == "__get__" and function.__self__.__name__ in ("device", "is_cuda"):
            return GPU if function.__self__.__name__ == "device" else True
        args, kwargs = tree_map(lambda leaf: "cpu" if names_gpu(leaf) else leaf, (args, kwargs))
        if name in ("to", "cpu"):
            stays = name == "to" and "cpu" not in map(
                str, (leaf for leaf in leaves if isinstance(leaf, str | torch.device))
            )
            result = function(*args, **kwargs).clone()
            return marked(result) if sent or (stays and on_gpu(tensors[-1])) else result
        assert name not in ("numpy", "__array__"), "NumPy cannot read a GPU's memory"
        if name in ("__getitem__", "__setitem__"):  # indexes may be on the CPU
            assert on_gpu(args[0]), "a GPU's tensor cannot index the CPU's"
        elif name not in MAY_MIX and not sent:
            assert all(on_gpu(tensor) or not tensor.dim() for tensor in tensors), f"{name} got both devices' tensors"
        result = function(*args, **kwargs)
        for leaf in result[:1] if name.endswith("_sequence") else tree_leaves(result):  # lengths stay behind
            if isinstance(leaf, torch.Tensor) and not any(leaf is one for one in tensors):
                marked(leaf)
        return result


@pytest.fixture(autouse=True)
def second_gpu(monkeypatch):
    monkeypatch.setattr(devices, "_chosen", torch.device)
    monkeypatch.setattr("refer_nodes.nn.sparse._trusts_spconv", lambda device: False)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: None)
    with torch.backends.cudnn.flags(enabled=False), PretendGpu() as gpu:
        yield
    assert gpu.used


def test_the_pretend_gpu_refuses_what_a_real_one_would():
    here = torch.ones(2)
    there = here.to(GPU) * 2
    for fault in (lambda: here + there, there.numpy, lambda: here[there > 0], lambda: here.to("cuda")):
        with pytest.raises(AssertionError):
            fault()
    assert (there.device, (there[here > 0].cpu() + here).tolist()) == (GPU, [3, 3])


@pytest.mark.parametrize("objects", [8, 420])
def test_the_grounder(objects):
    scene, words = scene_of(objects), RandomWords()
    there, here = (Grounder(device=device, vectors=words, eager=True) for device in (str(GPU), "cpu"))
    assert next(there.network.parameters()).device == GPU
    found, expected = ([match.id for match in grounder.ground(scene, QUERY).matches] for grounder in (there, here))
    assert found == expected


def test_the_captioner():
    scene, grounder, results = scene_of(4), Grounder(device=str(GPU), eager=True), []
    for device in (str(GPU), "cpu"):
        captioner = Captioner(grounder, device=device)
        _, regions = view_features(captioner.backbone, room_frames(1, 64, 48)[0], [(5, 6, 30, 40)], captioner.config)
        results.append(([caption.text for caption in captioner.caption(scene)], regions.numpy().round(3).tolist()))
    assert results[0] == results[1]


def test_the_networks_that_look_at_a_frame():
    (frame,), results = room_frames(1, 160, 120), []
    surface = surface_of(frame, frame.map_from_camera, 6.0)
    for device in (str(GPU), "cpu"):
        patches = PatchEncoder(device, exact=True)(frame.color, 48)[1]
        segmentation = Segmenter(device=device)(surface, patches, 0.0)
        namer = Namer(PerceptionConfig.namer, device, exact=True)
        results.append(
            (segmentation.probabilities, namer.name(namer.look(frame.color), patches, [segmentation.superpixels < 100]))
        )
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("grouping", [0, 16])
def test_pointgroup_runs_and_trains(monkeypatch, grouping):
    monkeypatch.setattr("training.pointgroup.losses._CLUSTERS_AT", np.inf)
    scan, results = scan_room(MeshLibrary(None), random.Random(0)), []
    for device in (GPU, torch.device("cpu")):
        found = CloudSegmenter(device=str(device))(Cloud(scan["points"][:5000].numpy()), 0.0)
        torch.manual_seed(0)
        network = PointGroup(PointGroupConfig(tuple(kinds()), (8, 8), grouping=grouping)).to(device).eval()
        losses = pointgroup_losses(network, Batches(lambda *_: scan, points=5000)(1).to(device))
        results.append([*(loss.item() for loss in losses.values()), *(one.wholeness for one in found)])
    assert results[0] == pytest.approx(results[1], abs=1e-3)
    assert min(results[0]) > 0

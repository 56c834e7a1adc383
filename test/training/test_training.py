import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from support import Stage, lounge

from refer_nodes.api import PerceptionConfig, Refer
from refer_nodes.captioning.captioner import Captioner
from refer_nodes.captioning.paper.config import PRESETS as CAPTIONER_PRESETS
from refer_nodes.captioning.paper.network import DenseCaptioner
from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.grounding.config import PRESETS, ROBOT
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.mapping.scan_up import UpConfig, UpNetwork
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.nn.weights import load_network, save_weights
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.scan_model import by_shape
from refer_nodes.perception.segmentation.segmenter import Segmenter
from refer_nodes.perception.segmentation.superpixels import PATCHES
from refer_nodes.perception.spin_images import spin_images, surfaces
from refer_nodes.perception.surface import surface_of
from training.captioner.frames import labelled_frames
from training.captioner.paper import Batch, paper_losses, train_paper_captioner
from training.captioner.train import train_captioner
from training.fit import fit
from training.grounder.data import Batches
from training.grounder.losses import grounder_losses
from training.grounder.shapes import train_shapes
from training.grounder.train import train_grounder
from training.pointgroup.train import train_pointgroup
from training.rendering.library import MeshLibrary
from training.rooms.kinds import kinds
from training.scan_up import train_scan_up
from training.schedule import Schedule
from training.segmenter.fused import fused_examples
from training.segmenter.train import train_segmenter

pytestmark = pytest.mark.slow

SMALL = {
    "dim": 16,
    "coattention_dim": 16,
    "word_dim": 24,
    "ap_channels": (4, 4, 8, 16),
    "ap_voxel": 0.2,
    "glp_channels": (4, 4, 8),
    "glp_voxel": 0.4,
    "glp_points": 8,
}


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return train_shapes(
        MeshLibrary(None), Schedule(2, 1e-3, device="cpu"), tmp_path_factory.mktemp("shapes"), views_each=1
    )


def test_a_short_run_learns_on_rooms_that_it_never_saw(bank, refer, tmp_path):
    torch.manual_seed(0)
    network, batches = InstanceRefer(ROBOT), Batches(ROBOT, refer.grounder.vectors, bank, rooms=2, descriptions=16)
    unseen = [replace(batches, seed=1)(step) for step in range(8)]

    def accuracy():
        with torch.no_grad():
            return np.mean([grounder_losses(network.eval(), batch)["right"].item() for batch in unseen])

    before = accuracy()
    fit(network, batches, partial(grounder_losses, network), Schedule(120, 4e-3), tmp_path)
    assert accuracy() > max(0.3, before + 0.1)


@pytest.mark.parametrize("preset", [name for name in PRESETS if name.startswith("paper")])
def test_each_row_of_table_3_trains_exports_and_answers(preset, bank, glove, tmp_path):
    weights = train_grounder(replace(PRESETS[preset], **SMALL), Schedule(1, 1e-3), bank, tmp_path, glove)
    with pytest.raises(InputError, match="GloVe"):
        Grounder(weights)
    grounder = Grounder(weights, glove=glove)
    assert grounder.ground(lounge(), "the one by the window", target_class="chair").best.label == "chair"
    assert grounder.ground(lounge(), "the one by the window", target_class="bed").status == "not_found"


@pytest.mark.parametrize("preset", [name for name in PRESETS if name.startswith("robot")])
def test_each_robot_ablation_has_gradients_and_reloads(preset, bank, refer, tmp_path):
    config = PRESETS[preset]
    network = InstanceRefer(config)
    grounder_losses(network, Batches(config, refer.grounder.vectors, bank, rooms=1, descriptions=8)(0))[
        "loss"
    ].backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.matching.parameters())
    save_weights(tmp_path / "weights", "grounder", config, network)
    assert Grounder(tmp_path / "weights").config == config


def test_a_short_captioner_run_learns_to_speak(refer, tmp_path):
    weights = train_captioner(MeshLibrary(None), Schedule(35, 6e-3), 1, tmp_path)
    assert len(Captioner(refer.grounder, weights).caption(lounge())) == len(lounge().things)


def test_the_paper_captioner_learns_both_tasks_and_runs_with_no_other_detector(tmp_path):
    library, config = (
        MeshLibrary(None),
        replace(CAPTIONER_PRESETS["paper-small"], image_size=(192, 256), dim=48, hidden=48),
    )
    weights = train_paper_captioner(config, library, Schedule(110, 5e-3), 1, tmp_path)
    # So short a run can only learn its own frames.
    seen = next(labelled_frames(library, 4, config.image_size, random.Random("paper 0 0")))
    alone = Refer(perception=PerceptionConfig(detector=str(weights), min_score=0.4), captioner_weights=weights)
    found = {one.label for one in alone.captioner.detect(seen.frame) if one.score > 0.4}
    assert found & {item.label for item in seen.scene.objects}
    assert alone.captioner.describe(seen.frame, seen.boxes)[0][1] > 0.08, "an untrained decoder gives 0.01"
    assert len(alone.caption([seen.frame] * 2)) == len(alone.pipeline.scene().things)


@pytest.mark.parametrize("preset", ["paper", "paper-no-depth", "paper-no-attention"])
def test_the_joint_loss_reaches_the_backbone(preset):
    config = replace(
        CAPTIONER_PRESETS[preset], words=("a",), classes=("b",), architecture="resnet10t", dim=16, hidden=16
    )
    network = DenseCaptioner(replace(config, image_size=(64, 64))).train()
    regions = [{"boxes": torch.tensor([[5.0, 5, 40, 40], [30, 30, 60, 60]]), "labels": torch.tensor([1, 1])}]
    batch = Batch(list(torch.randn(2, 1, 3, 64, 64)), regions, torch.tensor([1]), torch.tensor([[1, 0]]))
    paper_losses(network, batch)["loss"].backward()
    assert all(parameter.grad is not None for parameter in network.backbone.parameters())
    assert (network.backbone.depth is None) == (preset == "paper-no-depth")
    assert bool(network.decoder.query.weight.grad.any()) == (preset != "paper-no-attention")


def test_the_segmenter_and_pointgroup_learn_the_floor(tmp_path):
    frame, library = Stage(()).view()[0], MeshLibrary(None)
    surface = surface_of(frame, frame.map_from_camera, 6.0)
    on_floor = surface.valid & (surface.points[..., 2] < 0.03)
    segmenter = Segmenter(train_segmenter(library, Schedule(40, 4e-3), 2, tmp_path / "segmenter"))
    belief = segmenter(surface, PatchEncoder()(frame.color, PATCHES)[1], 0.0).belief_in("floor")
    assert belief[on_floor].mean() > 3 * belief[~on_floor].mean()
    cloud_segmenter = CloudSegmenter(train_pointgroup(library, Schedule(40, 4e-3), 2, tmp_path / "pointgroup"))
    assert all(one.detection.score < 0.2 for one in by_shape(cloud_segmenter, surface.cloud(on_floor), 0.0))


def test_the_up_network_learns_which_way_its_rooms_stand(tmp_path):
    weights = train_scan_up(MeshLibrary(None), Schedule(40, 2e-3, device="cpu"), 2, tmp_path)
    network = load_network(weights, "scan-up", UpConfig, UpNetwork, torch.device("cpu"))[0]
    points, normals = surfaces(Cloud(torch.load(tmp_path / "scanned" / "0-0.pt")["points"].numpy()))
    votes = network(torch.from_numpy(np.array([spin_images(points, normals, axis, 32) for axis in np.eye(3)])))
    assert votes.mean(dim=1).argmax() == 2


def test_views_of_a_fused_cloud_have_their_floor_labelled_where_it_is():
    examples = fused_examples(MeshLibrary(None), PatchEncoder(), random.Random(1))
    nodes, classes, weights = (torch.cat([one[name] for one in examples]) for name in ("nodes", "classes", "weights"))
    labelled_floor = (classes == list(kinds()).index("floor")) & (weights > 0) & (nodes[:, 0] > 0)
    heights = nodes[labelled_floor, 1] + 1
    assert len(heights) > 50
    assert (heights.abs() < 0.15).float().mean() > 0.9

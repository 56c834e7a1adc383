"""The commands that a researcher runs, on generated rooms in the data sets' formats."""

import json
import re
import shutil

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from support import lounge

from refer_nodes.api import Refer
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import rigid
from refer_nodes.nn.weights import SHIPPED
from refer_nodes.perception.segmentation.segmenter import Segmenter
from training.cli import main
from training.grounder.labelled import augmented, mirrored_words
from training.scannet.dataset import ScanNet
from training.scannet.descriptions import read_utterances, read_viewpoints
from training.scannet.rendering import ScanCaster
from training.scannet.scans import Instance, Scan

SMALL = "{dim: 32, coattention_dim: 16, coattention_layers: 1, word_dim: 24, ap_channels: [4, 32], ap_voxel: 0.3, "
SMALL += "glp_channels: [4], glp_voxel: 0.8, glp_points: 8}"


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("data") / "scannet"
    assert run("export-rooms", root, "--rooms", 30, "--descriptions", 150, "--edge", 0.4) == 0
    (root / "two.txt").write_text("scene0000_00\nscene0001_00\n")
    return root


@pytest.fixture
def data(root):
    return "--scannet", root, "--cache", root.parent / "cache"


@pytest.mark.slow
def test_prepare_train_evaluate_export_and_load(root, data, glove, tmp_path, capsys):
    train, val = (("--descriptions", root / f"ScanRefer_filtered_{split}.json") for split in ("train", "val"))
    weights, predicted = tmp_path / "exported.safetensors", ("--predictions", root / "pointgroup")
    assert run("prepare", *data, *train, *predicted, "--instances", "predicted", "--workers", 2) == 0
    shorter = "--epochs", 18, "--batch", 64, "--per-scan", 64, "--learning-rate", 0.01, "--network", SMALL
    command = "train", "paper-scanrefer", *data, *train, *predicted, "--glove", glove, "--out", tmp_path, *shorter
    assert run(*command, "--export", weights) == 0
    capsys.readouterr()

    judge = "benchmark-grounder", *data, "--weights", weights, "--glove", glove, "--out", tmp_path, "--cases", 1
    assert run(*judge, *val) == 0
    printed = capsys.readouterr().out
    chance, ours = (float(re.search(pattern, printed)[1]) for pattern in (r"chance is (.*)%", r"These.* (\S+)\n"))
    assert ours > 1.7 * chance, printed
    assert "40.23" in printed
    submission = json.loads((tmp_path / "pred.json").read_text())
    assert len(submission) == len(json.loads(val[1].read_text()))
    assert set(submission[0]) == {"scene_id", "object_id", "ann_id", "bbox", "unique_multiple", "others"}
    assert np.shape(submission[0]["bbox"]) == (8, 3)
    assert (tmp_path / "cases.html").read_text().count("data:image/jpeg") == 2

    nr3d = "--descriptions", root / "nr3d.csv", "--scenes", root / "scannetv2_val.txt"
    assert run(*judge, *nr3d, *predicted, "--instances", "true-masks", "--cases", 0) == 0
    assert "View-dep." in capsys.readouterr().out
    loaded = Refer(grounder_weights=weights, glove=glove).grounder
    assert loaded.ground(lounge(), "the chair", target_class="chair").best.label == "chair"
    assert run(*command, "--seed", 1) == 2
    assert "seed was 0" in capsys.readouterr().err


@pytest.mark.slow
def test_the_other_models_train_on_scans_in_mixed_precision(root, data, tmp_path, capsys, monkeypatch):
    two, said = ("--scenes", root / "two.txt"), ("--descriptions", root / "ScanRefer_filtered_train.json")
    monkeypatch.setenv("PATH", "")  # without Java, and so without METEOR, which takes long to start
    views = *said, "--viewpoints", root / "annotated_cameras"
    tiny = "{image_size: [96, 128], dim: 16, hidden: 16}"
    runs = {
        "grounder": (*said, "--start-from", SHIPPED / "grounder.safetensors", "--batch", 8),
        "paper-captioner": (*views, "--network", tiny, "--batch", 2),
        "segmenter": ("--batch", 1),
        "pointgroup": ("--batch", 2000),
    }
    for name, more in runs.items():
        assert run(name, *data, *two, *more, "--steps", 2, "--precision", "bf16-mixed", "--out", tmp_path / name) == 0
    assert Segmenter(tmp_path / "segmenter" / "segmenter.safetensors").trained_on.any()

    (one := tmp_path / "one.txt").write_text("scene0000_00")
    weights = tmp_path / "paper-captioner" / "captioner.safetensors"
    judge = "benchmark-captioner", *data, *views, "--scenes", one, "--weights", weights, "--out", tmp_path
    assert run(*judge, "--true-boxes", "--cases", 1) == 0
    assert "mAP at IoU 0.5: 100.0" in capsys.readouterr().out


@pytest.mark.slow
def test_our_pointgroup_output_reads_back(root, data, tmp_path):
    assert run("segment-scans", *data, "--scenes", root / "two.txt", "--out", tmp_path) == 0
    masks = list(tmp_path.glob("predicted_masks/scene0001_00_*"))
    assert masks
    assert ScanNet(root, None, tmp_path).scan("scene0001_00").predicted.keys() == set(range(len(masks)))


@pytest.mark.slow
def test_a_changed_mask_is_read_again(root, tmp_path, capsys):
    copied = shutil.copytree(root / "pointgroup", tmp_path / "outputs")
    command = "prepare", "--scannet", root, "--scenes", root / "two.txt", "--cache", tmp_path, "--predictions", copied
    assert run(*command) == 0
    (mask := next(copied.glob("predicted_masks/scene0001_00_*"))).write_text("junk")
    assert run(*command) == 2
    assert f"{mask} is damaged" in capsys.readouterr().err


@pytest.mark.slow
def test_a_test_scan_gets_a_submission_from_predicted_instances_only(root, tmp_path, capsys):
    shutil.copytree(root / "scans/scene0000_00", tmp_path / "scans_test/scene0000_00")
    shutil.copy(root / "scannetv2-labels.combined.tsv", tmp_path)
    entries = json.loads((root / "ScanRefer_filtered_train.json").read_text())[:8]
    entries[0] |= {"description": "...", "token": ["..."]}
    (said := tmp_path / "test.json").write_text(json.dumps(entries))
    command = (
        "benchmark-grounder",
        "--scannet",
        tmp_path,
        "--descriptions",
        said,
        "--cache",
        tmp_path,
        "--out",
        tmp_path,
    )
    assert run(*command) == 2
    assert "give --instances predicted" in capsys.readouterr().err
    assert run(*command, "--instances", "predicted", "--predictions", root / "pointgroup") == 0
    assert np.any([entry["bbox"] for entry in json.loads((tmp_path / "pred.json").read_text())])


@pytest.mark.slow
def test_every_bad_file_is_named_before_training(root, tmp_path, capsys):
    broken = shutil.copytree(root, tmp_path / "broken", ignore=shutil.ignore_patterns("pointgroup"))
    mesh = broken / "scans/scene0000_00/scene0000_00_vh_clean_2.ply"
    groups = broken / "scans/scene0001_00/scene0001_00.aggregation.json"
    mesh.write_bytes(mesh.read_bytes()[:5000])
    groups.write_text("{}")
    command = "pointgroup", "--scannet", broken, "--scenes", root / "two.txt", "--cache", tmp_path, "--out", tmp_path
    assert run(*command) == 2
    errors = capsys.readouterr().err
    assert f"{mesh} is damaged" in errors
    assert f"{groups} is damaged: it lacks 'segGroups'" in errors
    groups.unlink()
    assert run(*command) == 2
    assert f"{groups} is missing" in capsys.readouterr().err


@pytest.mark.slow
def test_a_scan_is_aligned_and_the_same_from_the_cache(root, tmp_path):
    scan, _, again = (ScanNet(root, cache).scan("scene0002_00") for cache in (None, tmp_path, tmp_path))
    floor = next(scan.box(one) for one in scan.objects.values() if one.label == "floor")
    assert np.abs(floor.center).max() < 0.06
    assert np.array_equal(scan.owners(), again.owners())
    assert np.array_equal(scan.cloud.points, again.cloud.points)


def test_referit3d_rows(tmp_path):
    (path := tmp_path / "sr3d.csv").write_text(
        "scan_id,target_id,distractor_ids,utterance,stimulus_id,anchors_types,tokens,mentions_target_class\n"
        """s,3,[4],"the lamp, left of it",s-lamp-2-3-4,['bed'],"['the', 'lamp', 'left', 'of', 'it']",True\n"""
        """s,5,"[6, 7]",the far bin,s-trash_can-3-5-6-7,['bed'],"['the', 'far', 'bin']",True\n"""
        """s,5,"[6, 7]",that one,s-trash_can-3-5-6-7,['bed'],"['that', 'one']",False\n"""
    )
    read = [(one.benchmark, one.object_id, one.easy, one.view_dependent) for one in read_utterances(path, None)]
    assert read == [("Sr3D", 3, True, True), ("Sr3D", 5, False, False)]


def test_projection_of_known_geometry(tmp_path):
    """A 1 m cube, 3.5 m ahead and to the left, seen through the back of a wall."""
    cube = trimesh.creation.box().apply_translation((4, 1, 0))
    wall = trimesh.Trimesh([(1, -9, -9), (1, 9, -9), (1, 0, 9)], [(0, 1, 2)])
    mesh = trimesh.util.concatenate([cube, wall])
    colors = np.tile(np.uint8([200, 10, 10]), (11, 1))
    cloud, objects = Cloud(np.float32(mesh.vertices), colors), {7: Instance("box", 29, np.arange(8))}
    aligned_from_raw = rigid((1, 2, 3), (0, 0, 1, 1))  # a quarter turn: the raw frame's -y is ahead
    camera = {"position": [-2, 1, -3], "rotation": [0, 0, 0], "lookat": [-2, 0, -3]}
    (path := tmp_path / "anns.json").write_text(json.dumps([{"object_id": "7", "ann_id": "0", "camera": camera}]))
    pose = read_viewpoints(path, aligned_from_raw)[7, "0"]

    caster = ScanCaster(Scan(cloud, np.int32(mesh.faces), aligned_from_raw, objects, {}))
    rendering = caster.render(Camera(200, 100, 140, 140, 99.5, 49.5), pose)
    rows, columns = np.nonzero(rendering.instances == 0)
    # u = 100 - 140 y / x, from the near left edge to the far right one; v = 50 ± 140 × 0.5 / 3.5.
    assert (columns.min(), columns.max() + 1, rows.min(), rows.max() + 1) == (40, 84, 30, 70)
    assert rendering.frame.depth[50, 60] == pytest.approx(3.5, abs=1e-3)
    assert rendering.frame.color[50, 60].tolist() == [200, 10, 10]


@given(st.booleans(), st.floats(-4, 4))
def test_augmentation_keeps_left_and_right_true(refer, mirror, yaw):
    words = ["facing", "the", "window", "the", "chair", "on", "the", "right"]
    text = " ".join(mirrored_words(words) if mirror else words)
    assert refer.grounder.ground(augmented(lounge(), mirror, yaw), text).best.id == "right chair"


def test_right_as_in_exactly_is_not_mirrored():
    words = ["right", "above", "the", "desk", ",", "on", "the", "right", "next", "to", "the", "left", "chair"]
    assert " ".join(mirrored_words(words)) == "right above the desk , on the left next to the right chair"

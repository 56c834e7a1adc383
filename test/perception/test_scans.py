import json
import math
import runpy
from dataclasses import asdict

import numpy as np
import pytest
import torch
import trimesh
from safetensors.torch import save_file
from support import Stage

from refer_nodes.classes import priors
from refer_nodes.frame import Capture, Scan
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.fusion import add_scan
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.mapper import Mapper
from refer_nodes.mapping.sweeps import Sweeps
from refer_nodes.perception import scan_model
from refer_nodes.perception.cloud_views import CloudViews
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.findings import Finding, Findings
from refer_nodes.perception.instances import Detection, Instance, View
from refer_nodes.perception.pointgroup.ground import ground_of
from refer_nodes.perception.pointgroup.network import PointGroup, PointGroupConfig
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.pointgroup.superpoints import superpoints
from refer_nodes.perception.pointgroup.voting import Candidate, Reading, voted
from refer_nodes.perception.surface import surface_of
from refer_nodes.pipeline import Pipeline
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.sources.cloud_files import read_cloud
from training.cli import main

CLASSES = list(priors.classes())


@pytest.fixture(scope="module")
def room(demo_frames):
    clouds = [
        Cloud(apply(one.map_from_camera, one.camera.rays() * one.depth[..., None]), one.color)[one.depth > 0]
        for one in demo_frames
    ]
    return Cloud.joined(clouds).downsampled(0.03)


def couch_in(scene):
    return max((item for item in scene.things if item.label == "couch"), key=lambda item: item.score)


def block(low, high):
    axes = np.meshgrid(*(np.arange(start, end, 0.05) for start, end in zip(low, high, strict=True)))
    return Cloud(np.stack(axes, axis=-1).reshape(-1, 3))


def shaped(label, cloud, wholeness=0.95):
    classes = np.eye(len(CLASSES))[CLASSES.index(label)]
    return Finding(cloud, Candidate(cloud, classes, wholeness), classes)


def weighed(*findings):
    found = scan_model.shipped_model().instances(scan_model.testimonies(findings, 0.0))
    return [(one.detection.label, one.detection.score) for one in found]


def test_a_cell_is_cut_where_its_voxels_differ_and_only_there():
    points = torch.from_numpy(block((0.01, 0.01, 0.01), (0.8, 0.4, 0.05)).points)
    on_thing = (points[:, 0] < 0.15).float()
    groups = superpoints(points, torch.zeros(len(points), dtype=torch.long), on_thing[:, None])
    assert sorted(torch.bincount(groups).tolist()) == [24, 40, 64]
    assert len(groups[on_thing > 0].unique()) == 1


def test_masks_that_agree_outvote_a_surer_one_that_joins_two_objects():
    voxels, first = block((0, 0, 0), (3.0, 0.1, 0.05)), np.arange(6) < 3
    masks = np.array([first, first, np.ones(6), ~first, ~first, ~first], np.float32)
    merits = np.array([0.7, 0.7, 0.8, 0.7, 0.7, 0.7])
    reading = Reading(
        (voxels.points[:, 0] / 0.5 + 1e-6).astype(int), np.arange(6), masks, np.ones((6, 1)), merits, merits
    )
    found = voted(voxels, [reading])
    assert [(round(one.cloud.bounds[0][0], 1), len(one.cloud)) for one in found] == [(1.5, 60), (0.0, 60)]
    assert [one.support for one in found] == pytest.approx([1, 2 / 3])


def test_a_part_of_a_couch_is_no_second_couch_but_may_be_a_pillow():
    couch, part = block((0, 0, 0), (2, 0.9, 0.8)), block((0, 0, 0), (1.4, 0.9, 0.8))
    pillow = shaped("pillow", block((0, 0.5, 0.4), (0.5, 0.8, 0.8)))
    whole, second = weighed(shaped("couch", couch), shaped("couch", part, 0.8))
    assert whole[1] > 0.5 > second[1]
    assert dict(weighed(shaped("couch", couch), pillow))["pillow"] >= dict(weighed(pillow))["pillow"]


def test_what_could_be_either_is_named_by_its_company():
    either = np.array([name in ("toilet", "nightstand") for name in CLASSES]) / 2
    cloud, beside = block((0, 0, 0), (0.5, 0.5, 0.6)), block((0.6, 0, 0), (2.4, 0.9, 0.55))
    for neighbour, expected in (("bed", "nightstand"), ("bathtub", "toilet")):
        named = weighed(Finding(cloud, Candidate(cloud, either, 0.95), either), shaped(neighbour, beside))
        assert {label for label, _ in named} == {neighbour, expected}


def test_a_scan_is_searched_by_all_its_labels_and_less_strictly_for_what_it_seldom_shows(refer):
    def scanned(number, score, **shares):
        box = Box((2.0 * number, 0.0, 0.5), (0.6, 0.6, 1.0))
        return SceneObject(number, next(iter(shares)), box, score=score, label_evidence=shares)

    doubtful = scanned(1, 0.1, picture=1.0), scanned(2, 0.1, toilet=1.0)
    scene = Scene((scanned(0, 0.55, couch=0.6, bed=0.4),), doubtful=doubtful)
    answers = [refer.ground(scene, f"the {noun}") for noun in ("couch", "bed", "picture", "toilet")]
    assert [answer.status for answer in answers] == ["found", "ambiguous", "ambiguous", "not_found"]
    assert [answer.best.id for answer in answers[:3]] == [0, 0, 1]


def test_descriptions_of_lists_become_descriptions_of_scans(tmp_path, capsys):
    listed = {"objects": [{"id": 3, "label": "box", "center": [1, 1, 1], "size": [2, 1, 1]}]}
    (tmp_path / "room.json").write_text(json.dumps(listed))
    (tmp_path / "room.ply").touch()
    lines = [{"scene": f"{name}.json", "text": "the box", "target_id": 3} for name in ("room", "unscanned")]
    (queries := tmp_path / "said.jsonl").write_text("\n".join(map(json.dumps, lines)))
    command = ["scan-descriptions", str(queries), "--scans", str(tmp_path), "--out", str(tmp_path / "out.jsonl")]
    assert main(command) == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["target_box"] == [0, 0.5, 0.5, 2, 1.5, 1.5]
    queries.write_text(json.dumps(lines[0] | {"target_id": 4}))
    assert main(command) == 2
    assert "cannot read descriptions" in capsys.readouterr().err


def test_a_view_renames_a_doubtful_shape_and_adds_what_has_none():
    frame, detections = Stage(("table", "refrigerator")).view(masks=True)
    surface = surface_of(frame, frame.map_from_camera, 6.0)
    masks = [surface.sampled(one.mask) & surface.valid for one in detections]
    table, fridge = (Instance(one, surface.cloud(mask), mask) for one, mask in zip(detections, masks, strict=True))
    findings = Findings([Candidate(fridge.cloud, np.array([0.6, 0.4]), 0.9)], ("wardrobe", "refrigerator"))
    assert [label for label, _ in weighed(*findings.all)] == ["wardrobe"]
    for _ in range(2):
        findings.see(frame, View(surface, [table, fridge], ~surface.valid, 0.0, []))
    assert sorted(label for label, _ in weighed(*findings.all)) == ["refrigerator", "table"]


def test_few_views_show_most_of_a_room(room):
    frames = list(CloudViews(room, 0.0).chosen([]))
    seen = Cloud.joined(
        [Cloud(apply(f.map_from_camera, f.camera.rays() * f.depth[..., None])[::3, ::3].reshape(-1, 3)) for f in frames]
    )
    upright = room.points[(room.points[:, 2] > 0.2) & (room.points[:, 2] < 2.0)]
    assert len(frames) <= 12
    assert (seen.tree.query(upright)[0] < 0.1).mean() > 0.9


@pytest.mark.parametrize("colored", [True, False])
def test_a_scan_gives_objects_with_pictures_and_captions(refer, room, demo_scene, colored):
    pipeline, keyframes = Pipeline(), []
    pipeline.add(Capture.of(Scan(room if colored else Cloud(room.points), whole=True)), keyframes.append)
    couch = couch_in(scene := pipeline.scene())
    assert couch.box.center == pytest.approx(couch_in(demo_scene).box.center, abs=0.2)
    assert (couch.embedding is not None, couch.color is not None) == (colored, colored)
    assert any(couch.id in keyframe.regions for keyframe in keyframes)
    assert sum(array.tobytes()[:2] == b"\xff\xd8" for array in scene.evidence()[1].values()) >= len(scene.things)
    assert any("couch" in caption.text or "sofa" in caption.text for caption in refer.caption(scene))


@pytest.mark.slow
def test_the_office_by_its_shapes_alone(refer, real_data):
    pipeline = Pipeline(PerceptionConfig(cloud_views=False), only=lambda frame: [])
    pipeline.add(Capture.of(read_cloud(real_data / "office.ply")))
    judge, right = runpy.run_path(str(real_data.parent / "score.py"))["judge"], 0
    for query in map(json.loads, (real_data / "office_cloud.jsonl").read_text().splitlines()):
        answer = refer.ground(pipeline.scene(), query["text"])
        right += judge(query, {"status": answer.status, "matches": [asdict(one.box) for one in answer.matches]})["all"]
    assert right >= 13  # of 22; 14 were measured


def test_sweeps_too_sparse_to_read_gather_into_a_map(room):
    pipeline, order = Pipeline(only=lambda frame: []), np.random.default_rng(0).permutation(len(room))
    beliefs = []
    for stamp, part in enumerate(np.array_split(order, 24)[:4]):
        sweep = Scan(Cloud(room.points[part]), whole=False)
        pipeline.add(Capture(stamp, looking((0, 0, 1), 0, 0), lambda sweep=sweep: sweep))
        beliefs.append(sum(item.score for item in pipeline.scene().things))
    assert beliefs[-1] > beliefs[0] + 1
    assert {"table", "chair"} <= {priors.family_of(item.label) for item in pipeline.scene().things}


def test_a_scans_reading_replaces_those_before_it():
    evidence, cloud = Mapper("map", None).current, block((0, 0, 0), (2, 0.9, 0.8))
    for score in (0.1, 0.1, 0.8):
        add_scan(evidence, Scan(cloud, whole=True), [Instance(Detection("couch", score), cloud)], 0.0)
    assert [item.score for item in scene_of(evidence).things] == [pytest.approx(0.8)]


def test_a_bent_floor_is_followed_under_the_furniture():
    points = block((-3, -2, 0), (3, 2, 0.05)).points
    floor = 0.04 * points[:, 0] + 0.02 * points[:, 1] ** 2
    on_bed = (points[:, 0] > 1) & (points[:, 1] > 0)
    points[:, 2] = floor + 0.5 * on_bed
    assert ground_of(points)(points) == pytest.approx(floor, abs=0.02)


def test_sweeps_that_add_nothing_are_seldom_read():
    sweeps, surfaces, sweep = Sweeps(), VoxelCloud(0.05), Scan(block((0.01, 0.01, 0.01), (1, 1, 0.1)), whole=False)
    read = []
    for _ in range(21):
        read.append(sweeps.gathered(sweep, surfaces) is not None)
        surfaces.add(sweep.cloud)
    assert np.flatnonzero(read).tolist() == [0, 20]


def test_weights_from_before_the_grouper_still_cluster(tmp_path):
    config = PointGroupConfig(("table", "floor"), (4, 4))
    torch.manual_seed(0)
    state = PointGroup(config).state_dict()
    state["semantics.2.bias"][0], state["offsets.2.weight"][:] = 100, 0
    earlier = {name: value for name, value in asdict(config).items() if name != "grouping"}
    save_file(state, tmp_path / "old", {"model": "pointgroup", "version": "1", "config": json.dumps(earlier)})
    found = CloudSegmenter(tmp_path / "old")(top := block((0, 0, 0.7), (1, 1, 0.74)), 0.0)
    assert {one.classes.argmax() for one in found} == {0}
    assert sum(len(one.cloud) for one in found) > 0.5 * len(top)


def test_calibration_learns_what_is_right_and_refuses_bad_labels(room, demo_scene, tmp_path, capsys):
    trimesh.PointCloud(room.points).export(tmp_path / "room.ply")
    corners = couch_in(demo_scene).box.corners()
    line = {"scene": "room.ply", "label": "sofa", "target_boxes": [[*corners.min(axis=0), *corners.max(axis=0)]]}
    (tmp_path / "boxes.jsonl").write_text(json.dumps(line))
    command = ["calibrate-scans", str(tmp_path / "boxes.jsonl"), "--model", str(tmp_path / "model.json")]
    assert main(command) == 0
    assert "couch: 1, 1, 1" in capsys.readouterr().out
    assert all(map(math.isfinite, scan_model.ScanModel.read(tmp_path / "model.json").existence))
    (tmp_path / "boxes.jsonl").write_text(json.dumps(line | {"target_boxes": [[1, 2]]}))
    assert main(command) == 2
    assert "cannot read labelled boxes" in capsys.readouterr().err

"""A scan as the Scene that a grounder reads."""

from dataclasses import replace

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.scene import Scene, SceneObject
from training.scannet.labels import OTHER_PROP, STRUCTURE, benchmark_class
from training.scannet.scans import Instance, Scan

_OBJECT_POINTS, _SCENE_POINTS = 1024, 40_000


def _sampled(cloud: Cloud, count: int) -> Cloud:
    return cloud[np.random.default_rng(0).permutation(len(cloud))[:count]]


def _with_predicted_labels(scan: Scan) -> dict[int, Instance]:
    """The true masks, each with the class that is predicted for most of it."""
    classes = np.zeros(len(scan.cloud), int)
    for instance in sorted(scan.predicted.values(), key=lambda one: one.score):
        classes[instance.vertices] = instance.nyu40
    named = {}
    for number, instance in scan.objects.items():
        votes = np.bincount(classes[instance.vertices], minlength=2)[1:]
        nyu40 = int(votes.argmax()) + 1 if votes.any() else OTHER_PROP
        named[number] = replace(instance, label=benchmark_class(nyu40), nyu40=nyu40)
    return named | {number: one for number, one in scan.objects.items() if one.nyu40 in STRUCTURE}


def scene_of(scan: Scan, instances: str, open_vocabulary: bool) -> Scene:
    """A closed vocabulary gets the benchmark's 18 classes, and no walls or floor."""
    chosen = scan.predicted if instances == "predicted" else scan.objects
    if instances == "true-masks":
        chosen = _with_predicted_labels(scan)
    objects = []
    for number, instance in chosen.items():
        if open_vocabulary or instance.nyu40 not in STRUCTURE:
            label = instance.label if open_vocabulary else benchmark_class(instance.nyu40)
            cloud = scan.cloud[instance.vertices]
            color = vector3(cloud.colors_or_gray.mean(axis=0))
            objects.append(SceneObject(number, label, scan.box(instance), 1.0, color, _sampled(cloud, _OBJECT_POINTS)))
    return Scene(tuple(objects), _sampled(scan.cloud, _SCENE_POINTS))


def target_of(scan: Scan, name: str, object_id: int) -> Instance:
    if object_id not in scan.objects:
        raise InputError(f"a description is of object {object_id} in {name}, which its aggregation file lacks")
    return scan.objects[object_id]

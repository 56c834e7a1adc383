"""Training PointGroup and the RGB-D segmenter on scans, and writing PointGroup's outputs."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from tqdm import tqdm

from refer_nodes.errors import InputError
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import heading_of, looking
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception.planes import floor_of_cloud
from refer_nodes.perception.pointgroup.network import VOXEL
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.scan_model import by_shape
from training.cache import Tensors, cached
from training.pointgroup.data import scan_of
from training.scannet.dataset import ScanNet
from training.scannet.labels import CLASSES, OTHER_FURNITURE, kind_of
from training.scannet.rendering import ScanCaster
from training.scannet.scans import Instance, Scan, write_predictions
from training.segmenter.data import VIEWS, example_of, random_camera

_Examples = Callable[[Scan, list[str], random.Random], list[Tensors]]


def _examples(data: ScanNet, names: Sequence[str], make: _Examples, folder: Path) -> Iterator[Tensors]:
    def of_scan(name: str) -> list[Tensors]:
        scan = data.scan(name)
        if not scan.objects:
            raise InputError(f"{name} has no labels to train on")
        points = scan.cloud.points - np.array([0, 0, floor_of_cloud(scan.cloud.points)], np.float32)
        kinds = [kind_of(one.label, one.nyu40) for one in scan.objects.values()]
        return make(replace(scan, cloud=Cloud(points, scan.cloud.colors)), kinds, random.Random(name))

    data.prepare(names)
    for name in tqdm(names, "Scans", leave=False, mininterval=10):
        yield from cached(folder / "scans" / f"{data.key(name)}.pt", partial(of_scan, name))


def pointgroup_examples(data: ScanNet, names: Sequence[str], folder: Path) -> Iterator[Tensors]:
    def labelled(scan: Scan, kinds: list[str], _: random.Random) -> list[Tensors]:
        owners = scan.owners()
        return [scan_of(scan.cloud[owners >= 0], owners[owners >= 0], kinds)]

    return _examples(data, names, labelled, folder)


def segmenter_examples(data: ScanNet, names: Sequence[str], device: str, folder: Path) -> Iterator[Tensors]:
    encoder = PatchEncoder(device, exact=True)

    def rendered(scan: Scan, kinds: list[str], rng: random.Random) -> list[Tensors]:
        caster, middle, examples = ScanCaster(scan), np.mean(scan.cloud.bounds, axis=0), []
        for instance in rng.choices(list(scan.objects.values()), k=VIEWS):
            target = np.array(scan.box(instance).center)
            # From the room's side of it, as a robot would come.
            heading, distance = heading_of(target - middle) + rng.gauss(0, 0.4), rng.uniform(1.5, 3.0)
            x, y = target[:2] - distance * np.array([math.cos(heading), math.sin(heading)])
            pose = looking((x, y, height := rng.uniform(1.0, 1.7)), heading, math.atan2(height - target[2], distance))
            examples.append(example_of(caster.render(random_camera(rng), pose), kinds, encoder, rng))
        return examples

    return _examples(data, names, rendered, folder)


def segment_scans(data: ScanNet, names: Sequence[str], segment: CloudSegmenter, folder: Path) -> int:
    """A scan that has its output already is passed over. Returns how many were written."""
    data.prepare(names)
    nyu40 = data.labels | {name: number for number, name in CLASSES.items()}
    waiting = [name for name in names if not (folder / f"{name}.txt").exists()]
    for name in tqdm(waiting, "Scans", mininterval=10):
        cloud, instances = data.scan(name).cloud, []
        for found in by_shape(segment, cloud, floor_of_cloud(cloud.points)):
            near = KDTree(found.cloud.points).query(cloud.points, distance_upper_bound=0.8 * VOXEL)[0]
            label, score = found.detection.label, found.detection.score
            instances.append(Instance(label, nyu40.get(label, OTHER_FURNITURE), np.flatnonzero(near < np.inf), score))
        write_predictions(folder, name, instances, len(cloud))
    return len(waiting)

"""A ScanNet scan, and PointGroup's output for it, as their publishers ship them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from refer_nodes.errors import InputError, first_line
from refer_nodes.files import write_atomically
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply
from training.scannet.labels import OTHER_PROP, benchmark_class

MESH, SEGMENTS, GROUPS, INFO = "_vh_clean_2.ply", "_vh_clean_2.0.010000.segs.json", ".aggregation.json", ".txt"


@dataclass(frozen=True, eq=False)
class Instance:
    label: str
    nyu40: int
    vertices: np.ndarray  # indexes
    score: float = 1.0


@dataclass(frozen=True, eq=False)
class Scan:
    cloud: Cloud  # the mesh's vertices, axis-aligned
    faces: np.ndarray
    aligned_from_raw: np.ndarray
    objects: dict[int, Instance]  # by `objectId`; a test scan has none
    predicted: dict[int, Instance]

    def box(self, instance: Instance) -> Box:
        low, high = map(np.array, self.cloud[instance.vertices].bounds)
        return Box(vector3((low + high) / 2), vector3(high - low))

    def owners(self) -> np.ndarray:
        """For each vertex, its object's place in `objects`, or -1."""
        owners = np.full(len(self.cloud), -1)
        for place, instance in enumerate(self.objects.values()):
            owners[instance.vertices] = place
        return owners


def scan_files(root: Path, name: str) -> dict[str, Path]:
    """By suffix. A scan in `scans_test` has only its mesh."""
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"{name!r} is no scan's name")
    if (test := root / "scans_test" / name).is_dir():
        return {MESH: test / (name + MESH)}
    return {suffix: root / "scans" / name / (name + suffix) for suffix in (MESH, SEGMENTS, GROUPS, INFO)}


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from error
    except (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{path} is damaged: {problem}") from error


def _alignment(path: Path) -> np.ndarray:
    with reading(path):
        line = re.search(r"axisAlignment\s*=(.*)", path.read_text())
        return np.array(line[1].split(), float).reshape(4, 4) if line else np.eye(4)


def _objects(files: Mapping[str, Path], count: int, labels: Mapping[str, int]) -> dict[int, Instance]:
    with reading(files[SEGMENTS]) as path:
        segments = np.array(json.loads(path.read_bytes())["segIndices"], int)
        if segments.shape != (count,):
            raise ValueError(f"it has {len(segments)} segment indices for a mesh of {count} vertices")
    objects = {}
    with reading(files[GROUPS]) as path:
        for group in json.loads(path.read_bytes())["segGroups"]:
            if len(vertices := np.flatnonzero(np.isin(segments, group["segments"]))):
                label = group["label"]
                objects[int(group["objectId"])] = Instance(label, labels.get(label, OTHER_PROP), vertices)
    return objects


def listed_masks(path: Path) -> list[tuple[Path, int, float]]:
    """Each one's file, class and score."""
    with reading(path):
        lines = [line.rsplit(maxsplit=2) for line in path.read_text().splitlines() if line.strip()]
        return [(path.parent / mask, int(nyu40), float(score)) for mask, nyu40, score in lines]


def _predictions(path: Path, count: int) -> dict[int, Instance]:
    predicted = {}
    for number, (mask_path, nyu40, score) in enumerate(listed_masks(path)):
        with reading(mask_path):
            mask = np.loadtxt(mask_path, np.float32)
            if mask.shape != (count,):
                raise ValueError(f"it has {mask.size} values for a mesh of {count} vertices")
        if mask.any():
            predicted[number] = Instance(benchmark_class(nyu40), nyu40, np.flatnonzero(mask), score)
    return predicted


def read_scan(files: Mapping[str, Path], labels: Mapping[str, int], predictions: Path | None) -> Scan:
    with reading(files[MESH]) as path, path.open("rb") as file:
        # Not `trimesh.load`, which may merge vertices: every other file counts on their order.
        mesh = trimesh.exchange.ply.load_ply(file, fix_texture=False)
        points, faces, colors = mesh["vertices"], mesh["faces"], mesh["vertex_colors"][:, :3]
        if not np.isfinite(points).all() or not 0 <= faces.min() <= faces.max() < len(points):
            raise ValueError("its vertices or faces are out of range")
    alignment = _alignment(files[INFO]) if INFO in files else np.eye(4)
    return Scan(
        Cloud(apply(alignment, points).astype(np.float32), np.ascontiguousarray(colors, np.uint8)),
        faces.astype(np.int32),
        alignment,
        _objects(files, len(points), labels) if GROUPS in files else {},
        _predictions(predictions, len(points)) if predictions else {},
    )


def write_predictions(folder: Path, name: str, instances: Sequence[Instance], count: int) -> None:
    """The list comes last, so that a scan that has one is complete."""
    lines = []
    for number, instance in enumerate(instances):
        mask = np.tile(np.frombuffer(b"0\n", np.uint8), (count, 1))
        mask[instance.vertices, 0] = ord("1")
        write_atomically(folder / (relative := f"predicted_masks/{name}_{number:03d}.txt"), mask.tobytes())
        lines.append(f"{relative} {instance.nyu40} {instance.score:.4f}\n")
    write_atomically(folder / f"{name}.txt", "".join(lines).encode())

"""Generated rooms, written as ScanNet, ScanRefer, Nr3D and PointGroup write theirs. For trying a pipeline out."""

import csv
import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from tqdm import tqdm

from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import apply, rigid
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import split_words
from training.language.descriptions import describe
from training.rendering.library import MeshLibrary
from training.rooms.furnish import furnished_room
from training.rooms.kinds import kinds, kinds_named
from training.rooms.observe import Observation
from training.rooms.room import Room
from training.scannet.labels import CLASSES, OTHER_PROP, STRUCTURE, TABLE
from training.scannet.scans import GROUPS, INFO, MESH, SEGMENTS, Instance, write_predictions

_NYU40 = {kind: number for number, name in CLASSES.items() for kind in sorted(kinds_named(name))}
_NYU40 |= {name: number for number, name in (CLASSES | STRUCTURE).items()}


def _write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def _write_table(path: Path, rows: Iterable[dict[str, Any]], delimiter: str) -> None:
    rows = list(rows)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def _write_scan(
    root: Path, name: str, room: Room, meshes: list[trimesh.Trimesh], raw_from_aligned: np.ndarray, rng: random.Random
) -> None:
    stem, whole = root / "scans" / name / name, trimesh.util.concatenate(meshes)
    owners = np.repeat(np.arange(len(meshes)), [len(mesh.vertices) for mesh in meshes])
    # As in ScanNet, an object is several segments, whose numbers say nothing of it.
    segments = 7 * (2 * owners + (whole.vertices[:, 0] > np.array([one.box.center[0] for one in room.items])[owners]))
    _write_json(Path(f"{stem}{SEGMENTS}"), {"sceneId": name, "segIndices": segments.tolist()})
    groups = [
        {"id": n, "objectId": n, "segments": [14 * n, 14 * n + 7], "label": item.kind.name}
        for n, item in enumerate(room.items)
    ]
    _write_json(Path(f"{stem}{GROUPS}"), {"sceneId": f"scannet.{name}", "segGroups": groups})
    alignment = " ".join(f"{value:.6f}" for value in np.linalg.inv(raw_from_aligned).ravel())
    Path(f"{stem}{INFO}").write_text(f"axisAlignment = {alignment}\nsceneType = Misc.\n")
    whole.apply_transform(raw_from_aligned).export(f"{stem}{MESH}")
    found = [
        Instance("", _NYU40.get(item.kind.name, OTHER_PROP), np.flatnonzero(owners == n), rng.uniform(0.5, 1))
        for n, item in enumerate(room.items)
        if not item.is_structure and rng.random() < 0.9
    ]
    write_predictions(root / "pointgroup", name, rng.sample(found, len(found)), len(owners))


def _meshes(room: Room, library: MeshLibrary, edge: float, rng: random.Random) -> Iterator[trimesh.Trimesh]:
    for item in room.items:
        mesh = library.mesh(item.kind, item.outline, rng).placed(item.box)
        # Walls are most of a room's surface, and need few vertices.
        longest = edge * (3 if item.is_structure else 1)
        vertices, faces = trimesh.remesh.subdivide_to_size(mesh.vertices, mesh.faces, longest, max_iter=12)
        yield trimesh.Trimesh(
            vertices, faces, vertex_colors=np.tile(np.array(item.paint, np.uint8), (len(vertices), 1))
        )


def export_rooms(root: Path, rooms: int, descriptions: int, library: MeshLibrary, edge: float, seed: int) -> None:
    """Every fifth room is for validation."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise InputError(f"{root} is not empty: generated rooms must not land among real scans")
    splits: dict[str, list[dict[str, Any]]] = {"train": [], "val": []}
    nr3d = []
    for number in tqdm(range(rooms), "Rooms", leave=False, mininterval=5):
        rng, name = random.Random(f"export {seed} {number}"), f"scene{number:04d}_00"
        room, half_turn = furnished_room(rng, allowed=library.can_draw), rng.uniform(0, math.pi)
        raw_from_aligned = rigid(
            [rng.uniform(0, 5) for _ in range(3)], (0, 0, math.sin(half_turn), math.cos(half_turn))
        )
        _write_scan(root, name, room, list(_meshes(room, library, edge, rng)), raw_from_aligned, rng)
        scene = Scene(tuple(SceneObject(n, one.kind.name, one.box, 1.0, one.paint) for n, one in enumerate(room.items)))
        cameras, times = [], Counter[int]()
        for ann_id, said in enumerate(describe(Observation(room, scene, [], {}, None, False), descriptions, rng)):
            if said.target is None or said.fitting > 1:
                continue
            item = room.items[said.target]
            # As in ScanRefer: about five descriptions of an object, and most are of the benchmark's classes.
            times[said.target] += 1
            if times[said.target] > 5 or (item.kind.name not in _NYU40 and said.target % 5):
                continue
            kind, tokens = item.kind.name.replace(" ", "_"), split_words(said.text)
            entry = {"scene_id": name, "object_id": str(said.target), "object_name": kind, "ann_id": str(ann_id)}
            splits["val" if number % 5 == 4 else "train"].append(entry | {"description": said.text, "token": tokens})
            stand = [-0.3 * item.box.center[0] + 0.4, -0.3 * item.box.center[1], 1.6]
            position, lookat = apply(raw_from_aligned, np.array([stand, item.box.center])).tolist()
            cameras.append(entry | {"camera": {"position": position, "rotation": [0, 0, 0], "lookat": lookat}})
            others = [n for n, other in enumerate(room.items) if other.kind is item.kind and other is not item]
            stimulus = "-".join(map(str, [name, kind, len(others) + 1, said.target, *others]))
            nr3d.append(
                {"stimulus_id": stimulus, "utterance": said.text, "scan_id": name, "instance_type": item.kind.name}
                | {"target_id": said.target, "tokens": tokens, "dataset": "nr3d", "mentions_target_class": True}
            )
        _write_json(root / "annotated_cameras" / f"{name}.anns.json", cameras)
    for split, entries in splits.items():
        _write_json(root / f"ScanRefer_filtered_{split}.json", entries)
        names = sorted({one["scene_id"] for one in entries})
        (root / f"scannetv2_{split}.txt").write_text("".join(f"{name}\n" for name in names))
    _write_table(root / "nr3d.csv", nr3d, ",")
    table = (
        {"id": n, "raw_category": kind, "nyu40id": _NYU40.get(kind, OTHER_PROP)} for n, kind in enumerate(kinds(), 1)
    )
    _write_table(root / TABLE, table, "\t")

"""Saved maps: safetensors arrays with a JSON header, so that loading one can run no code.

Beside the evidence a file holds the scene laid out from it, so that it answers at once, and alike in every release.
"""

import json
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from refer_nodes.errors import InputError, first_line
from refer_nodes.files import write_atomically
from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.scene import LEVEL_FRAME, Anchor, Packed, Pose2D, Scene, SceneObject, Support
from refer_nodes.sources.object_list import ListedObject

FORMAT = "refer_nodes map"
VERSION = 2  # 1 held only the scene. Such a file still opens, and its objects then serve as its evidence.
_EVIDENCE = "evidence."


def is_saved_map(path: Path) -> bool:
    """By content, as users name their files freely: eight bytes of header length, then JSON."""
    with path.open("rb") as file:
        start = file.read(10)
    return start[4:] == b'\0\0\0\0{"'


def save_map(scene: Scene, path: str | Path) -> None:
    """Refuses a save that could only be a mistake."""
    _check_replacing(Path(path), scene)
    replace_map(scene, Path(path))


def replace_map(scene: Scene, path: Path) -> None:
    """A map that is there already is kept beside it, as NAME.previous."""
    content = encoded(scene)
    if path.is_file() and is_saved_map(path):
        write_atomically(path.with_name(f"{path.name}.previous"), path.read_bytes())
    write_atomically(path, content)


def check_is_map(path: Path) -> None:
    """If anything is there."""
    if path.exists() and not (path.is_file() and (is_saved_map(path) or not path.stat().st_size)):
        raise InputError(f"{path} is there already and is no map: choose another name")


def _check_replacing(path: Path, scene: Scene) -> None:
    check_is_map(path)
    try:
        old = load_map(path)
    except InputError:
        return  # there is none, or one that is damaged or newer and will be kept as the previous one
    # While TF is missing, the map is a single view or sweep, in a frame of its own.
    moved = scene.frame_id != old.frame_id and (scene.frame_id == LEVEL_FRAME or len(scene.things) < len(old.things))
    if old.things and (moved or not scene.things):
        what = f"{len(scene.things)} with no pose in {old.frame_id!r}" if scene.things else "a map with no objects"
        raise InputError(f"{path} holds {len(old.things)} objects, and is not replaced by {what}: choose another name")


def encoded(scene: Scene) -> bytes:
    arrays = _arrays("context", scene.cloud)
    for index, item in enumerate((*scene.objects, *scene.doubtful)):
        arrays |= _arrays(str(index), item.cloud)
        if item.embedding is not None:
            arrays[f"{index}.embedding"] = item.embedding.astype(np.float32)
    content: dict[str, object] = {
        "frame_id": scene.frame_id,
        "robot": scene.robot and asdict(scene.robot),
        "anchor": scene.anchor and anchor_entry(scene.anchor),
        "objects": list(map(object_entry, scene.objects)),
        "doubtful": list(map(object_entry, scene.doubtful)),
    }
    header = {"format": FORMAT, "version": str(VERSION), "scene": json.dumps(content)}
    if scene.evidence:
        entries, evidence = scene.evidence()
        header["evidence"] = json.dumps(entries)
        arrays |= {_EVIDENCE + name: np.ascontiguousarray(array) for name, array in evidence.items()}
    return save(arrays, header)


def load_map(path: Path) -> Scene:
    try:
        with safe_open(path, "np") as file:
            header = file.metadata() or {}
            if header.get("format") != FORMAT:
                raise ValueError("it is some other safetensors file")
            if int(header["version"]) > VERSION:
                raise ValueError(f"a newer refer_nodes wrote it, in format {header['version']}: upgrade to open it")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        content = json.loads(header["scene"])
        listed, anchor = content["objects"], content.get("anchor")
        entries = json.loads(header.get("evidence", "{}"))
        thumbnails = {
            track["id"]: bytes(arrays.get(f"{_EVIDENCE}{index}.thumbnail", b""))
            for index, track in enumerate(entries.get("tracks", []))
        }
        objects = tuple(
            replace(
                object_from(entry, _cloud(arrays, str(index))),
                embedding=arrays.get(f"{index}.embedding"),
                thumbnail=thumbnails.get(entry["id"], b""),
            )
            for index, entry in enumerate(listed + content.get("doubtful", []))
        )
        scene = Scene(
            objects[: len(listed)],
            _cloud(arrays, "context"),
            str(content["frame_id"]),
            content["robot"] and Pose2D(**content["robot"]),
            anchor and anchor_from(anchor),
            objects[len(listed) :],
        )
        if "evidence" not in header:
            return scene
        own = {name.removeprefix(_EVIDENCE): array for name, array in arrays.items() if name.startswith(_EVIDENCE)}
        return scene.backed_by(partial(Packed, entries, own))
    except (OSError, SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot open the map {path}: {first_line(error)}") from error


def _arrays(name: str, cloud: Cloud | None) -> dict[str, np.ndarray]:
    parts = {} if cloud is None else {"points": compact(cloud.points), "colors": cloud.colors_or_gray}
    return {f"{name}.{part}": np.ascontiguousarray(array) for part, array in parts.items()}


def _cloud(arrays: dict[str, np.ndarray], name: str) -> Cloud | None:
    if f"{name}.points" not in arrays:
        return None
    points, colors = arrays[f"{name}.points"], arrays[f"{name}.colors"]
    if points.shape[1:] != (3,) or colors.shape != points.shape or not np.isfinite(points).all():
        raise ValueError("its points are damaged")
    return Cloud(points, colors)


def anchor_entry(anchor: Anchor) -> dict[str, Any]:
    return {"frame_id": anchor.frame_id, "pose": anchor.pose.tolist()}


def anchor_from(entry: dict[str, Any]) -> Anchor:
    return Anchor(str(entry["frame_id"]), np.array(entry["pose"], float).reshape(4, 4))


def object_entry(item: SceneObject) -> dict[str, Any]:
    return {
        "id": item.id,
        "label": item.label,
        **asdict(item.box),
        "score": item.score,
        "color": item.color,
        "labels": dict(item.label_evidence),
        "place": item.place,
        "last_seen": item.last_seen,
        "blurred": item.is_blurred,
        "support": item.support,
        "arms": [asdict(arm) for arm in item.arms],
    }


def object_from(entry: dict[str, Any], cloud: Cloud | None) -> SceneObject:
    return replace(
        ListedObject.model_validate(entry).to_object(),
        cloud=cloud,
        label_evidence={str(label): float(share) for label, share in entry["labels"].items()},
        place=str(entry.get("place", "")),
        last_seen=float(entry.get("last_seen") or 0) or None,
        is_blurred=bool(entry.get("blurred")),
        support=Support(*entry["support"]) if entry.get("support") else None,
        arms=tuple(ListedObject.model_validate(entry | arm).to_object().box for arm in entry.get("arms", [])),
    )

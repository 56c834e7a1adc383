"""Evidence as JSON and arrays, for a map file of format 2. Fields may be added; none may change its meaning."""

from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.storage import anchor_entry, anchor_from, object_entry, object_from
from refer_nodes.mapping.structure import Structure
from refer_nodes.mapping.track import Track
from refer_nodes.scene import Packed, Pose2D, Scene, SceneObject

_TRACK_FIELDS = {
    "hits": float, "misses": float, "last_keyframe": int, "last_seen": float, "most_cells": int,
    "name": str, "place_name": str, "is_edited": bool, "is_removed": bool,
}  # fmt: skip


def _track_entry(track: Track) -> dict[str, Any]:
    appearance = track.appearance
    return {
        "id": track.id,
        **{name: kind(getattr(track, name)) for name, kind in _TRACK_FIELDS.items()},
        "looks": float(track.times_measured),
        "vacancies": track.vacancies,
        "recent_misses": float(track.recent_misses),
        "viewpoint": None if track.viewpoint is None else track.viewpoint.tolist(),
        "votes": track.votes,
        "apart_from": list(track.apart_from.items()),
        "toward_viewers": track.toward_viewers.tolist(),
        "given": track.given and object_entry(track.given),
        "colors": list(appearance.colors),
        "in_color": appearance.in_color,
        "thumbnail_area": appearance.thumbnail_area,
    }


def packed(evidence: Evidence) -> Packed:
    arrays, structure = {"surfaces": evidence.surfaces.table()}, evidence.structure
    for index, track in enumerate(evidence.tracks):
        own = {
            "voxels": track.voxels.table(),
            "embedding": track.appearance.embedding_sum,
            "thumbnail": np.frombuffer(track.appearance.thumbnail, np.uint8),
        }
        arrays |= {f"{index}.{name}": array for name, array in own.items() if array is not None and len(array)}
    entries = {
        "frame_id": evidence.frame_id,
        "anchor": evidence.anchor and anchor_entry(evidence.anchor),
        "is_reported_in_anchor": evidence.is_reported_in_anchor,
        "robot": evidence.robot and asdict(evidence.robot),
        "keyframes": evidence.keyframes,
        "next_id": evidence.next_id,
        "tracks": list(map(_track_entry, evidence.tracks)),
        "structure_is_given": structure.given is not None,
        "levels": structure.levels,
        "camera_heights": list(structure.camera_heights),
        "walls": [(asdict(wall), keyframe) for wall, keyframe in structure.stretches],
    }
    return Packed(entries, arrays)


def _track_from(entry: dict[str, Any], arrays: dict[str, np.ndarray | None], shown: SceneObject | None) -> Track:
    track = Track(entry["id"])
    for name, kind in _TRACK_FIELDS.items():
        setattr(track, name, kind(entry[name]))
    track.times_measured, track.vacancies = float(entry["looks"]), float(entry.get("vacancies", 0))
    track.recent_misses = float(entry.get("recent_misses", 0))
    track.viewpoint = np.array(vector3(entry["viewpoint"])) if entry.get("viewpoint") else None
    track.votes = {str(label): float(vote) for label, vote in entry["votes"].items()}
    track.apart_from = Counter({identity: int(count) for identity, count in entry["apart_from"]})
    track.toward_viewers = np.array(vector3(entry["toward_viewers"]))
    if arrays["voxels"] is not None:
        track.voxels = VoxelCloud.of_table(MAP.object_voxel, arrays["voxels"])
    if entry["given"]:
        track.given = object_from(entry["given"], shown.cloud if shown else None)
    appearance = track.appearance
    appearance.colors += [(vector3(color), int(weight)) for color, weight in entry["colors"]]
    appearance.in_color, appearance.thumbnail_area = bool(entry["in_color"]), float(entry["thumbnail_area"])
    appearance.embedding_sum = arrays["embedding"]
    appearance.thumbnail = b"" if arrays["thumbnail"] is None else arrays["thumbnail"].tobytes()
    return track


def _unpacked(scene: Scene, entries: dict[str, Any], arrays: dict[str, np.ndarray]) -> Evidence:
    shown, tracks, structure = {item.id: item for item in scene.objects}, [], Structure()
    for index, entry in enumerate(entries["tracks"]):
        own = {name: arrays.get(f"{index}.{name}") for name in ("voxels", "embedding", "thumbnail")}
        tracks.append(_track_from(entry, own, shown.get(entry["id"])))
    if entries["structure_is_given"]:
        structure.given = [item for item in scene.objects if item.is_structure]
    for height, keyframe in entries["levels"]:
        structure.add_level(float(height), int(keyframe))
    structure.camera_heights += map(float, entries["camera_heights"])
    structure.stretches = [
        (Box(vector3(box["center"]), vector3(box["size"]), float(box["yaw"])), int(keyframe))
        for box, keyframe in entries["walls"]
    ]
    evidence = Evidence(
        str(entries["frame_id"]),
        entries["anchor"] and anchor_from(entries["anchor"]),
        bool(entries["is_reported_in_anchor"]),
        entries["robot"] and Pose2D(**entries["robot"]),
        tracks,
        VoxelCloud.of_table(MAP.surface_voxel, arrays["surfaces"]),
        structure,
        int(entries["keyframes"]),
        int(entries["next_id"]),
    )
    return replace(evidence, loaded_at=evidence.keyframes, corrected_at=evidence.keyframes)


def evidence_of(scene: Scene) -> Evidence:
    """A copy of what the scene was laid out from; or, if it has none, the scene itself as evidence."""
    if scene.evidence is None:
        return Evidence.of_scene(scene)
    try:
        return _unpacked(scene, *scene.evidence())
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"the map's evidence is damaged: {error!r}") from error

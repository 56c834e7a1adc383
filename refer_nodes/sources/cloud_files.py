"""Point cloud and mesh files."""

import io
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from refer_nodes.errors import InputError, first_line
from refer_nodes.frame import Frame, Scan
from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.sources.cloud_units import CloudUnits
from refer_nodes.sources.clouds import frame_or_scan
from refer_nodes.sources.decoding import cloud_of, columns_of
from refer_nodes.sources.pictures import MAX_PIXELS
from refer_nodes.sources.ply_polygons import PLY_SIZES, as_triangles

CLOUD_SUFFIXES = (".ply", ".pcd", ".obj", ".glb", ".gltf", ".stl", ".off")
MAX_POINTS = MAX_PIXELS  # as for a message
MAX_MESH_BYTES = 2 << 30
_HEADER_BYTES = 10_000
_SAMPLES_ACROSS, _SAMPLES = 200, (200_000, 5_000_000)  # along a mesh's shortest side, which is a room's height; in all


def _sampled(meshes: list[Any]) -> Cloud:
    """Points all over the faces: a simplified mesh has a few vertices for a whole wall."""
    from trimesh.sample import sample_surface
    from trimesh.triangles import points_to_barycentric

    for mesh in meshes:
        mesh.update_faces(np.isfinite(mesh.triangles).all(axis=(1, 2)))
    area, corners = sum(mesh.area for mesh in meshes), np.vstack([mesh.bounds for mesh in meshes])
    total = np.clip(area * (_SAMPLES_ACROSS / max(np.ptp(corners, axis=0).min(), 1e-9)) ** 2, *_SAMPLES)
    parts = []
    for mesh in meshes:
        points, faces = sample_surface(mesh, max(1, round(total * mesh.area / area)), seed=0)
        visual, colors = mesh.visual, None
        if visual.kind == "face":
            colors = visual.face_colors[faces]
        elif visual.kind:
            weights = np.nan_to_num(points_to_barycentric(mesh.triangles[faces], points), nan=1 / 3)
            colors = _surface_colors(visual, mesh.faces[faces], weights[..., None])
        parts.append(Cloud(points, None if colors is None else colors[:, :3].round().astype(np.uint8)))
    joined = Cloud.joined(parts)
    return Cloud(compact(joined.points), joined.colors)


def _surface_colors(visual: Any, corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if visual.kind == "vertex":
        return (visual.vertex_colors[corners] * weights).sum(axis=1).clip(0, 255)
    if "color" in visual.vertex_attributes and getattr(visual.material, "baseColorTexture", None) is None:
        painted = visual.vertex_attributes["color"]  # glTF's, beside a plain material
        white = np.iinfo(painted.dtype).max if painted.dtype.kind == "u" else 1.0
        return (painted[corners] * weights * (255 / white)).sum(axis=1).clip(0, 255)
    textured = None if visual.uv is None else visual.material.to_color((visual.uv[corners] * weights).sum(axis=1))
    return np.broadcast_to(visual.material.main_color if textured is None else textured, (len(corners), 4))


def _declared(header: bytes, name: bytes) -> int:
    count = re.search(rb"^(?:%b) +(\d{1,30})" % name, header, re.MULTILINE)
    return int(count[1]) if count else 0


def _lower_case_properties(content: bytes) -> bytes:
    """trimesh knows x, but not X."""
    end = max(content.find(b"end_header"), 0)
    header = re.sub(rb"(?m)^property .*", lambda line: line[0].lower(), content[:end])
    return content if content.startswith(header) else b"".join([header, memoryview(content)[end:]])


def _only_vertices(content: bytes) -> io.BytesIO:
    """A binary PLY less its other elements. trimesh refuses PCL's empty ones, and any byte after the last."""
    header, end, body = re.split(rb"(end_header\r?\n)", content, maxsplit=1)
    opening, first, *_ = header.split(b"\nelement ")
    kinds = re.findall(rb"property +(\w+)", first)
    if b"binary" not in opening or not first.startswith(b"vertex") or not set(kinds) <= PLY_SIZES.keys():
        return io.BytesIO(content)
    size = _declared(first, b"vertex") * sum(PLY_SIZES[kind] for kind in kinds)
    return io.BytesIO(b"".join([opening, b"\nelement ", first.rstrip(), b"\n", end, memoryview(body)[:size]]))


def _read_ply(path: Path, faces: int) -> tuple[Cloud, int]:
    """With the count of vertices that it holds."""
    import trimesh

    load = partial(trimesh.exchange.ply.load_ply, resolver=trimesh.resolvers.FilePathResolver(str(path)))
    raw = _lower_case_properties(path.read_bytes())
    try:
        content = load((io.BytesIO if faces else _only_vertices)(raw))
    except ValueError:
        if not faces or b"format binary" not in raw[:_HEADER_BYTES]:
            raise
        content = load(io.BytesIO(as_triangles(raw)))
    fields = content["metadata"]["_ply_raw"]["vertex"]["data"]
    cloud = cloud_of(fields if isinstance(fields, dict) else columns_of(fields))
    if (held := 0 if content.get("faces") is None else len(content["faces"])) < faces:
        raise InputError(f"the mesh {path} is cut short: it holds {held} of its {faces} faces")
    if not faces or len(np.unique(content["faces"])) < len(cloud) / 2:  # a cloud with a few faces is a cloud
        return cloud, len(cloud)
    if cloud.colors is not None and len(cloud) == len(content["vertices"]):
        content |= {"vertex_colors": cloud.colors, "face_colors": None, "visual": None}
    return _sampled([trimesh.Trimesh(**content, process=False)]), len(cloud)


def _read_mesh(path: Path) -> Cloud:
    import trimesh

    parts = trimesh.load_scene(path, path.suffix[1:].lower(), process=False).dump()
    if meshes := [part for part in parts if isinstance(part, trimesh.Trimesh) and part.area > 0]:
        return _sampled(meshes)
    (points,) = parts
    return Cloud(compact(np.asarray(points.vertices)), points.colors[:, :3] if len(points.colors) else None)


def read_cloud(path: Path, units_per_metre: float | None = None) -> Frame | Scan:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if (declared := _declared(header, b"element vertex|POINTS")) > MAX_POINTS:
        raise InputError(f"{path} has {declared} points; the limit is {MAX_POINTS}")
    if not declared and path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path} is larger than the limit for a mesh, {MAX_MESH_BYTES >> 30} GB")
    height, held = 1, declared
    try:
        if path.suffix.lower() == ".ply":
            cloud, held = _read_ply(path, _declared(header, b"element face"))
        elif path.suffix.lower() == ".pcd":
            from pypcd4 import PointCloud

            content = PointCloud.from_path(path)
            cloud, height = cloud_of(columns_of(content.pc_data)), content.metadata.height
            held = len(cloud)
        else:
            cloud = _read_mesh(path)
    except InputError:
        raise
    except Exception as error:  # neither parser has an error type of its own
        reason = first_line(error)
        raise InputError(f"cannot read the cloud {path}: it is cut short or damaged ({reason})") from error
    if held < declared:
        raise InputError(f"the cloud {path} is cut short: it holds {held} of its {declared} points")
    return frame_or_scan(CloudUnits(units_per_metre).in_metres(cloud), height, None, in_map_frame=False)

"""`.ply` and `.pcd` files."""

import re
from pathlib import Path

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame, Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.sources.clouds import frame_or_scan
from refer_nodes.sources.decoding import MAX_PIXELS, cloud_of

CLOUD_SUFFIXES = (".ply", ".pcd")
MAX_POINTS = MAX_PIXELS  # as for a message
_HEADER_BYTES = 10_000


def _read_ply(path: Path) -> Cloud:
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        content = load_ply(file, skip_materials=True)
    colors = content.get("vertex_colors")
    if colors is not None and colors.dtype.kind == "f" and colors.max() <= 1:
        colors = colors * 255
    return Cloud(
        np.asarray(content["vertices"], np.float32), None if colors is None else colors[:, :3].astype(np.uint8)
    )


def read_cloud(path: Path) -> Frame | Scan:
    with path.open("rb") as file:
        declared = re.search(rb"^(?:element vertex|POINTS) +(\d{1,30})", file.read(_HEADER_BYTES), re.MULTILINE)
    if declared and int(declared[1]) > MAX_POINTS:
        raise InputError(f"{path} has {int(declared[1])} points; the limit is {MAX_POINTS}")
    try:
        if path.suffix.lower() == ".ply":
            cloud, height = _read_ply(path), 1
        else:
            from pypcd4 import PointCloud

            content = PointCloud.from_path(path)
            cloud, height = cloud_of(content.pc_data), content.metadata.height
    except Exception as error:  # neither parser has an error type of its own
        raise InputError(
            f"cannot read the cloud {path}: {str(error).splitlines()[0] if str(error) else 'it is damaged'}"
        ) from error
    return frame_or_scan(cloud, height, None, in_map_frame=False)

"""Examples as the mapper renders them from a coloured cloud: blurred, ragged and full of gaps."""

import math
import random
from itertools import islice

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, heading_of, looking
from refer_nodes.geometry.voxels import voxel_means
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception.cloud_views import CloudViews
from training.cache import Tensors
from training.rendering.library import MeshLibrary
from training.rendering.raycast import Rendering, camera_with, random_viewpoint
from training.rendering.varied import VariedCaster
from training.rooms.furnish import furnished_room
from training.segmenter.data import VIEWS, example_of

_CAMERA = camera_with(256, 192, 75)
_SWEEP = (-0.9, 0.0, 0.9)  # radians from a viewpoint's heading
_SAME_SURFACE = 0.08  # metres


def _fused(scans: list[Rendering], rng: random.Random) -> tuple[Cloud, np.ndarray]:
    """The cloud, with each scan's pose a little off, and each point's item."""
    points, colors, items, drift = [], [], [], rng.uniform(0, 0.015)
    for scan in scans:
        frame, measured = scan.frame, (scan.frame.depth > 0) & (scan.frame.depth < 6)
        assert frame.map_from_camera is not None
        placed = apply(frame.map_from_camera, frame.camera.rays() * frame.depth[..., None])[measured]
        points.append(placed + [rng.gauss(0, drift) for _ in range(3)])
        colors.append(frame.color[measured])
        items.append(scan.instances[measured])
    every = np.concatenate(points)
    first, means = voxel_means(every, rng.uniform(0.01, 0.03), np.hstack([every, np.concatenate(colors)]))
    return Cloud(means[:, :3], means[:, 3:].astype(np.uint8)), np.concatenate(items)[first]


def fused_examples(library: MeshLibrary, encoder: PatchEncoder, rng: random.Random) -> list[Tensors]:
    room = furnished_room(rng, allowed=library.can_draw)
    caster, names = VariedCaster(room, library, rng), [item.kind.name for item in room.items]
    poses = [random_viewpoint(room, rng, (1.3, 1.6)) for _ in range(3)]
    stands = [(pose[:3, 3], heading_of(pose[:3, 2])) for pose in poses]
    scans = [
        caster.render(_CAMERA, looking(position.tolist(), heading + turn, rng.uniform(0.15, 0.5)))
        for position, heading in stands
        for turn in _SWEEP
    ]
    cloud, items = _fused(scans, rng)
    if len(cloud) < 1000:
        return []
    views, tree, examples = CloudViews(cloud, 0.0), KDTree(cloud.points), []
    # Not from where it was scanned, or nothing would be missing.
    frames = (
        frame
        for position, heading in stands * 2
        for frame in views.from_stand(
            0.8 * position + [rng.gauss(0, 0.3), rng.gauss(0, 0.3), 0.3], [heading + rng.uniform(-1, 1) * math.pi / 4]
        )
    )
    for frame in islice(frames, VIEWS):
        assert frame.map_from_camera is not None
        points = apply(frame.map_from_camera, frame.camera.rays() * frame.depth[..., None])
        nearest = tree.query(points, distance_upper_bound=_SAME_SURFACE)[1]
        examples.append(example_of(Rendering(frame, np.append(items, -1)[nearest]), names, encoder, rng))
    return examples

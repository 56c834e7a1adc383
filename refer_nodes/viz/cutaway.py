"""The part of a map's cloud that lets a person see into its rooms."""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.scene import Scene

_CUT = 1.6  # metres above the floor
_UNDERGROUND = 0.3  # a shiny floor's reflections lie deeper
_MARGIN = 0.05  # round an object's box
_REACH, _COMPANY = 0.12, 12  # at the map's 5 cm, a point of a surface has about 20 others within that reach
_SPARSE = 0.6  # of the usual company, for a cloud that is thin everywhere
_SCRAP = 8  # times the company: an island of fewer points is noise
_BRIGHTEST = 150


def heights_above_floor(scene: Scene, points: np.ndarray) -> np.ndarray:
    """Of each point, on its own storey."""
    storeys = Storeys.of(scene.objects) if scene.objects else Storeys((float(np.quantile(points[:, 2], 0.02)),))
    return points[:, 2] - storeys.floors_under(points[:, 2])


def _surfaces(cloud: Cloud) -> tuple[np.ndarray, np.ndarray]:
    """Which points have company, and which of those also belong to a large piece."""
    pairs = cloud.tree.query_pairs(_REACH, output_type="ndarray")
    company = 1 + np.bincount(pairs.ravel(), minlength=len(cloud))
    needed = min(_COMPANY, _SPARSE * float(np.median(company)))
    dense = company >= needed
    first, second = pairs[dense[pairs].all(axis=1)].T
    _, pieces = connected_components(coo_array((np.ones(len(first), bool), (first, second)), (len(cloud),) * 2), False)
    return dense, dense & (np.bincount(pieces)[pieces] >= _SCRAP * needed if needed > 2 else True)


def cutaway(scene: Scene) -> Cloud:
    """With no ceiling, no upper walls and no stray points. Objects that rise above the cut stay whole."""
    if scene.cloud is None or not len(scene.cloud):
        return Cloud.joined([])
    heights = heights_above_floor(scene, scene.cloud.points)
    owned = np.zeros(len(heights), bool)
    for box in (box for item in scene.things for box in item.boxes):
        near = np.array(scene.cloud.tree.query_ball_point(box.center, math.hypot(*box.size) / 2 + _MARGIN), int)
        owned[near[box.contains(scene.cloud.points[near], _MARGIN)]] = True
    kept = owned | ((heights > -_UNDERGROUND) & (heights < _CUT))
    cloud = scene.cloud[kept]
    if not len(cloud):
        return cloud
    dense, large = _surfaces(cloud)
    return cloud[large | (dense & owned[kept])]


def shaded(cloud: Cloud) -> Cloud:
    """With shadows lifted and highlights held down, so that boxes and white letters stand out on any surface."""
    colors = cloud.colors_or_gray.astype(np.float32)
    brightest = colors.max(axis=1, keepdims=True, initial=1.0)
    return Cloud(cloud.points, (colors * _BRIGHTEST * (brightest / 255) ** 0.6 / brightest).astype(np.uint8))

"""Frames rendered from a cloud, as RGBD2Cap renders ScanNet (section 3.1), from the few poses that show most."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking
from refer_nodes.geometry.voxels import voxel_keys

MAX_STANDS = 400
_CAMERA = Camera(400, 300, 300.0, 300.0, 199.5, 149.5)
_EYE_HEIGHT = 1.5
_PITCH = math.radians(22)
_HEADINGS = 8
_STAND_SPACING = 1.7
# Metres behind the stand, and pitch. A small room shows better from behind its wall, which is then cut away.
_ATTITUDES = ((0.0, _PITCH), (0.0, 0.2 * _PITCH), (1.2, 0.6 * _PITCH))
_RANGE = 7.0
_TOO_CLOSE = 1.2  # metres; nearer, the points are too coarse to recognise anything by
_LEAST_COVER = 0.45  # of a view
_BACKGROUND = 170
_NEAR = 0.3  # metres before a stand, from which points are drawn
_PATCH = 0.15  # metres: the pieces of surface by which views are compared
_GLANCE = _CAMERA.resized(20, 15)
_BEST_RANGE = 3.0  # metres; what is farther counts less
_SEEN_AGAIN = 0.4  # what a patch is still worth after a view of it
_WALL_WORTH = 0.5  # beside an object's 1: flat things may lie in it
_LEAST_GAIN = 0.1  # of the room's best view
_AREA_A_VIEW, _LEAST_VIEWS = 4.0, 8  # m² of floor
_HOLLOW = 0.2  # metres below its surroundings, at which a surface with no colour is drawn black


def _without_strays(cloud: Cloud) -> Cloud:
    """A fused cloud has points in mid-air, from depth edges. Each would hide what is behind it."""
    _, voxel, counts = np.unique(voxel_keys(cloud.points, 0.08), return_inverse=True, return_counts=True)
    return cloud[counts[voxel] >= 0.25 * np.median(counts[voxel])]


def _nearest_depths(points: np.ndarray, spacing: float) -> np.ndarray:
    """(H, W). Nearer points are drawn larger, on a coarser grid, so that what is behind does not show between them."""
    depth = np.full((_CAMERA.height, _CAMERA.width), np.inf, np.float32)
    level = np.ceil(np.log2((spacing * _CAMERA.fx / points[:, 2]).clip(min=1)) * 2)
    for step in np.unique(level):
        part, shrink = points[level == step], 2 ** (step / 2)
        coarse = _CAMERA.resized(math.ceil(_CAMERA.width / shrink), math.ceil(_CAMERA.height / shrink))
        drawn = np.append(part[:, 2], np.inf)[coarse.nearest_points(part)].astype(np.float32)
        depth = np.minimum(depth, cv2.resize(drawn, depth.shape[::-1], interpolation=cv2.INTER_NEAREST))
    return depth


def _render(cloud: Cloud, spacing: float, map_from_camera: np.ndarray) -> Frame:
    """Colours are means over the front surface's points: any one of them is noisy."""
    points = apply(np.linalg.inv(map_from_camera), cloud.points)
    inside, rows, columns = _CAMERA.pixels(points)
    points, colors = points[inside], cloud.colors_or_gray[inside]
    nearest = _nearest_depths(points[points[:, 2] > _NEAR], spacing)
    front = np.abs(points[:, 2] - nearest[rows, columns]) < 0.1 + 0.02 * points[:, 2]
    pixel = (rows * _CAMERA.width + columns)[front]
    values = np.column_stack([np.ones(len(points)), colors])[front]
    sums = np.dstack([np.bincount(pixel, each, nearest.size).reshape(nearest.shape) for each in values.T])
    # A pixel takes the finest blur that gathers a few points.
    gathered = np.full(sums.shape, [1, *[_BACKGROUND] * 3], np.float32)
    for sigma in (8.0, 4.0, 2.0, 1.0):
        blurred = cv2.GaussianBlur(sums.astype(np.float32), (0, 0), sigma) * 2 * math.pi * sigma**2
        trust = (blurred[..., :1] / 2.5).clip(max=1) ** 2
        gathered = (1 - trust) * gathered + trust * blurred / blurred[..., :1].clip(min=1e-6)
    depth = cv2.medianBlur(np.where(np.isinf(nearest), 0, nearest).astype(np.float32), 5)
    color = gathered[..., 1:]
    if cloud.colors is None:
        color = color * (1.4 - ((depth - cv2.GaussianBlur(depth, (0, 0), 8)) / _HOLLOW).clip(-0.4, 1)[..., None])
    return Frame(
        color.clip(0, 255).astype(np.uint8), depth, _CAMERA, map_from_camera, has_color=cloud.colors is not None
    )


class CloudViews:
    """Looks from spots over the floor. The cloud's z must be up."""

    def __init__(self, cloud: Cloud, floor: float) -> None:
        cloud = _without_strays(cloud.downsampled(0.01) if len(cloud) > 2_000_000 else cloud)
        # In order along its longest side, so that a view need not go through a whole building.
        self._floor, self._axis = floor, int(np.ptp(cloud.points, axis=0).argmax())
        self._cloud = cloud[np.argsort(cloud.points[:, self._axis])]
        points, self._along = self._cloud.points, self._cloud.points[:, self._axis].astype(float)
        self._spacing = max(
            0.005, float(np.median(KDTree(points).query(points[:: len(points) // 1000 + 1], 5)[0][:, -1]))
        )
        coarse = self._cloud.downsampled(0.25).points
        spots = coarse[coarse[:, 2] < floor + 0.2] * [1, 1, 0] + [0, 0, floor + _EYE_HEIGHT]
        # Not by a wall, nor on a scrap of floor seen through a door.
        headroom = KDTree(coarse).query(spots)[0]
        merit = KDTree(spots).query_ball_point(spots, 1.5, return_length=True) * headroom.clip(max=1.0)
        self._stands: list[np.ndarray] = []
        for spot in spots[np.argsort(-merit)[: int((merit >= 0.4 * merit.max(initial=0)).sum())]]:
            if not self._stands or np.linalg.norm(self._stands - spot, axis=1).min() > _STAND_SPACING:
                self._stands.append(spot)
            if len(self._stands) > MAX_STANDS:
                raise InputError(
                    f"the cloud's floor is larger than {MAX_STANDS * _STAND_SPACING**2:.0f} m²: is it in metres?"
                )

    def chosen(self, things: Sequence[Cloud]) -> Iterator[Frame]:
        """Each shows most of what those before it did not: of these things first, and of what stands upright."""
        patches = self._cloud.downsampled(_PATCH)
        heights = patches.points[:, 2] - self._floor
        worth = _WALL_WORTH * ((heights > _PATCH) & (heights < 1.6 * _EYE_HEIGHT))
        for thing in things:
            worth[patches.tree.query(thing.points)[1]] = 1.0
        views = [view for stand in self._stands for view in self._glances(patches, stand)]
        waiting = sorted((-float(worth[seen] @ clarity), index) for index, (_, _, seen, clarity) in enumerate(views))
        least = -_LEAST_GAIN * waiting[0][0] if waiting else 0.0
        area = len(np.unique(voxel_keys(patches.points * [1, 1, 0], 2 * _PATCH))) * (2 * _PATCH) ** 2
        left = max(_LEAST_VIEWS, round(area / _AREA_A_VIEW))
        while waiting and left:  # gains only fall, so one that is still the best need not be compared anew
            pose, back, seen, clarity = views[index := heapq.heappop(waiting)[1]]
            if (gain := float(worth[seen] @ clarity)) <= least:
                continue
            if waiting and gain < -waiting[0][0]:
                heapq.heappush(waiting, (-gain, index))
                continue
            worth[seen] *= 1 - (1 - _SEEN_AGAIN) * clarity
            left -= 1
            yield self._rendered(pose, back)

    def _glances(self, patches: Cloud, stand: np.ndarray) -> Iterator[tuple[np.ndarray, float, np.ndarray, np.ndarray]]:
        """Poses, with how far behind the stand they are, the patches that they show, and how clearly."""
        near = np.array(patches.tree.query_ball_point(stand, _RANGE), int)
        for turn, (back, pitch) in itertools.product(range(_HEADINGS), _ATTITUDES):
            pose = looking(stand.tolist(), 2 * math.pi * (turn + (pitch != _PITCH) / 2) / _HEADINGS, pitch)
            pose[:2, 3] -= back * pose[:2, 2]
            points = apply(np.linalg.inv(pose), patches.points[near])
            points[points[:, 2] < back + _NEAR] = 0
            inside, rows, columns = _GLANCE.pixels(points)
            nearest = np.append(points[:, 2], 0)[_GLANCE.nearest_points(points)]
            seen = inside[points[inside, 2] < nearest[rows, columns] + 2 * _PATCH]
            clarity = (_BEST_RANGE / points[seen, 2]).clip(max=1) ** 2 * (nearest > _TOO_CLOSE).mean()
            yield pose, back, near[seen], clarity

    def _rendered(self, pose: np.ndarray, back: float = 0.0) -> Frame:
        along = pose[self._axis, 3] + np.array([-_RANGE, _RANGE])
        near = self._cloud[slice(*np.searchsorted(self._along, along))]
        depths = (near.points - pose[:3, 3]) @ pose[:3, 2]
        return _render(near[(depths > back + _NEAR) & (depths < _RANGE)], self._spacing, pose)

    def from_stand(self, stand: np.ndarray, headings: Iterable[float]) -> Iterator[Frame]:
        """Without the views that are mostly empty."""
        for heading in headings:
            frame = self._rendered(looking(stand.tolist(), heading, _PITCH))
            if (frame.depth > _TOO_CLOSE).mean() > _LEAST_COVER:
                yield frame

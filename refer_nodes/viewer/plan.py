"""A Scene, ready to be drawn and clicked on. Positions are from `origin`, as a browser has only 32 bits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from refer_nodes.geometry.boxes import BOX_EDGES, Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.scene import ObjectId, Scene, SceneObject
from refer_nodes.viz.cutaway import cutaway, shaded
from refer_nodes.viz.style import Rgb

_MOST_POINTS = 400_000
_OUTLINE_HEIGHT = 0.15  # metres; any lower, and the floor's points hide a place's outline
_FARTHEST = 100.0  # metres that a map may grow away from its origin; farther off, it is another map


class Place(NamedTuple):
    name: str
    outline: np.ndarray  # (N, 3)


def _crossing(box: Box, start: np.ndarray, direction: np.ndarray) -> tuple[float, float]:
    """How far along a ray it enters and leaves. It misses if it would leave first."""
    local = box.to_local(start)
    along = box.to_local(start + direction) - local
    faces = (np.outer([-0.5, 0.5], box.size) - local) / np.where(along == 0, 1e-12, along)
    return max(0.0, faces.min(axis=0).max()), faces.max(axis=0).min()


class Plan:
    def __init__(self, scene: Scene, before: "Plan | None" = None) -> None:
        """The origin stays that of the plan `before`, or the picture would jump as the map grows."""
        self.scene, self.storeys, cloud = scene, Storeys.of(scene.objects), shaded(cutaway(scene))
        self.objects: dict[ObjectId, SceneObject] = {item.id: item for item in (*scene.doubtful, *scene.objects)}
        self._cloud = cloud[:: 1 + len(cloud) // _MOST_POINTS]
        self._extent = np.vstack([self._cloud.points, *(item.box.corners() for item in scene.things)])
        self.is_empty = not len(self._extent)
        self.origin: np.ndarray = np.zeros(3) if self.is_empty else np.median(self._extent, axis=0)
        if before and not before.is_empty and before.scene.frame_id == scene.frame_id:
            self.origin = before.origin if np.linalg.norm(before.origin - self.origin) < _FARTHEST else self.origin

    def storey_of(self, item: SceneObject) -> int:
        return int(self.storeys.number(item.box.center[2]))

    def things(self, storey: int) -> list[SceneObject]:
        things = self.scene.things
        numbers = self.storeys.number([item.box.center[2] for item in things])
        return [item for item, number in zip(things, numbers, strict=True) if number == storey]

    def cloud(self, storey: int) -> Cloud:
        cloud = self._cloud[self.storeys.number(self._cloud.points[:, 2]) == storey]
        return Cloud(cloud.points - self.origin, cloud.colors)

    def bounds(self, storey: int) -> np.ndarray:
        """(2, 3), less a few stray points."""
        points = self._extent[self.storeys.number(self._extent[:, 2]) == storey] - self.origin
        return np.quantile(points, [0.01, 0.99], axis=0) if len(points) else np.zeros((2, 3))

    def edges(self, colors: Mapping[SceneObject, Rgb]) -> tuple[np.ndarray, np.ndarray]:
        """Of the objects' boxes: (N, 2, 3) ends, and their colours."""
        boxes = [(box, color) for item, color in colors.items() for box in item.boxes]
        ends = np.reshape([box.corners()[np.array(BOX_EDGES)] for box, _ in boxes], (-1, 2, 3)) - self.origin
        tints = np.repeat(np.array([color for _, color in boxes], np.uint8), 2 * len(BOX_EDGES), axis=0)
        return ends, tints.reshape(ends.shape)

    def tinted(self, colors: Mapping[SceneObject, Rgb]) -> Cloud:
        """The objects' own points, halfway to these colours."""
        own = ((item.cloud, color) for item, color in colors.items() if item.cloud)
        return Cloud.joined(
            [Cloud(one.points - self.origin, one.colors_or_gray // 2 + np.uint8(color) // 2) for one, color in own]
        )

    def places(self, storey: int) -> list[Place]:
        corners: dict[str, list[np.ndarray]] = defaultdict(list)
        floor = self.storeys.floors[storey] + _OUTLINE_HEIGHT - self.origin[2]
        for item in (item for item in self.things(storey) if item.place):
            corners[item.place] += [box.corners()[:, :2] - self.origin[:2] for box in item.boxes]
        hulls = {name: cv2.convexHull(np.vstack(own).astype(np.float32))[:, 0] for name, own in corners.items()}
        return [Place(name, np.column_stack([hull, np.full(len(hull), floor)])) for name, hull in hulls.items()]

    def picked(self, things: Iterable[SceneObject], start: np.ndarray, direction: np.ndarray) -> SceneObject | None:
        """The nearest that a ray meets; or a smaller one that it meets inside that, as a cushion on a couch."""
        crossings = ((*_crossing(box, start + self.origin, direction), item) for item in things for box in item.boxes)
        hits = sorted((one for one in crossings if one[0] <= one[1]), key=lambda one: one[0])
        nearest = (item for enters, _, item in hits if enters <= hits[0][1])
        return min(nearest, key=lambda item: item.box.volume, default=None)

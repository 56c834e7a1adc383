"""Objects that came from a list. They have boxes but no points, so views cannot be fused into them."""

from collections.abc import Sequence

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import grown_iou
from refer_nodes.mapping.config import MAP
from refer_nodes.scene import SceneObject

_MOSTLY, _SAME_BOX = 0.5, 0.5  # a share of the points; an IoU


class Listed:
    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self._objects = objects
        self._centers = np.reshape([item.box.center for item in objects], (-1, 3))
        self._radii = (
            np.linalg.norm(np.reshape([item.box.size for item in objects], (-1, 3)), axis=1) / 2 + MAP.listed_slack
        )

    def stand_for(self, seen: SceneObject) -> bool:
        """Whether what was seen is one of these, which then keeps the name and the box that its user gave it."""
        if not self._objects:
            return False
        near = np.linalg.norm(self._centers - seen.box.center, axis=1) < self._radii
        return any(_is_view_of(self._objects[index], seen) for index in np.flatnonzero(near).tolist())


def _is_view_of(listed: SceneObject, seen: SceneObject) -> bool:
    if priors.akin(listed.label, seen.label) and seen.cloud is not None:
        return bool(listed.box.contains(seen.cloud.points, MAP.listed_slack).mean() > _MOSTLY)
    return grown_iou(listed.box, seen.box, MAP.listed_slack / 2) > _SAME_BOX

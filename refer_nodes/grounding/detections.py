"""A detector's list, less what it says twice or hardly believes."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import aligned_iou
from refer_nodes.scene import Scene

_DOUBTFUL_BELOW = 0.3  # a score
_SAME_BOX, _SAME_THING = 0.7, 0.35  # IoUs: whatever the labels, and with labels of one kind
_NEIGHBOURS = 6


def tidied(scene: Scene) -> Scene:
    """A box that repeats a better-scored one is dropped, and a weak one is searched only when it is asked for.

    Our own map has settled both already.
    """
    objects = scene.objects
    scores = np.array([item.score for item in objects])
    if not len(objects) or scores.min() == 1 or any(item.label_evidence for item in objects):
        return scene
    centers, reach = np.array([item.box.center for item in objects]), np.array([max(one.box.size) for one in objects])
    apart, nearest = KDTree(centers).query(centers, list(range(1, 1 + min(_NEIGHBOURS, len(objects)))))
    rows, columns = np.nonzero((scores[nearest] > scores[:, None]) & (apart < reach[:, None] / 2))
    repeats = np.zeros(len(objects), bool)
    for own, better in sorted(zip(rows, nearest[rows, columns], strict=True), key=lambda pair: -scores[pair[0]]):
        if not (repeats[own] or repeats[better]):
            least = _SAME_THING if priors.akin(objects[own].label, objects[better].label) else _SAME_BOX
            repeats[own] = aligned_iou(objects[own].box, objects[better].box) > least
    kept = [item for item, repeat in zip(objects, repeats, strict=True) if not repeat]
    return replace(
        scene,
        objects=tuple(item for item in kept if item.score >= _DOUBTFUL_BELOW),
        doubtful=(*scene.doubtful, *(item for item in kept if item.score < _DOUBTFUL_BELOW)),
    )

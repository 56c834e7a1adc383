"""Making do with the simulator's truth, which lists some objects by their parts, and others not at all."""

from dataclasses import replace
from typing import Any

import numpy as np

from refer_nodes.captioning.truths import Truths
from refer_nodes.classes.priors import class_named
from refer_nodes.classes.thor import thor_types
from refer_nodes.geometry.boxes import grown_iou
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.scene import Scene, SceneObject
from training.captioner.judge import verdicts

_MARGIN, _SAME_IOU = 0.1, 0.25


def with_reachable_floor(truth: Scene, reachable: np.ndarray) -> Scene:
    """With no walls listed, only the (N, 2) positions, as floor that was seen, keep goals in the room."""
    return replace(truth, cloud=Cloud(np.column_stack([reachable, np.full(len(reachable), floor_at(truth))])))


class CaptionJudge:
    def __init__(self, truth: Scene) -> None:
        types = thor_types()
        self._truths = Truths(truth)
        self._objects = [replace(item, label=types.parts.get(item.label, item.label)) for item in truth.objects]
        # A scene that lists its walls, as a generated house does, lists all that it has.
        self._unlisted = () if any(item.label == "wall" for item in truth.objects) else types.unlisted

    def __call__(self, text: str, of: SceneObject) -> dict[str, Any]:
        """What it is of, and its verdicts. One of something that the truth would not list gets none."""
        overlaps = [grown_iou(of.box, item.box, _MARGIN) * (not item.is_structure) for item in self._objects]
        subject = int(np.argmax(overlaps))
        label, right = "nothing", {"class": False}
        if overlaps[subject] >= _SAME_IOU:
            label = self._objects[subject].label
            right = verdicts(text, subject, self._objects, None, self._truths, self._unlisted)
        if not right["class"] and class_named(of.label) in self._unlisted:
            label, right = "unlisted", {}
        return {"text": text, "is": label, **right}

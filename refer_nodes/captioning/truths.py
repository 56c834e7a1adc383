"""What a caption may truly say of a Scene. These rules label training data and verify captions."""

import numpy as np

from refer_nodes.classes.priors import nouns_for
from refer_nodes.geometry.object_layout import ObjectLayout
from refer_nodes.geometry.relations import spatial_relations
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_name

RANKS = ("closest", "second closest", "farthest", "second farthest")
SUPERLATIVES = ("largest", "smallest", "tallest", "shortest", "highest", "lowest")
_DARKEST = 12  # of 255; below it, a ratio of two levels is noise


def _sureness(item: SceneObject) -> float:
    """That it is there, and is what its label says."""
    return item.score * item.label_evidence.get(item.label, 1.0) ** 0.35 * (not item.is_structure)


def is_mottled(item: SceneObject) -> bool:
    """Whether most of its surface is far lighter or darker than its colour, as with a black seat on chrome legs."""
    if item.color is None or item.cloud is None or item.cloud.colors is None or not len(item.cloud):
        return False
    ratios = (item.cloud.colors.mean(axis=1) + _DARKEST) / (np.mean(item.color) + _DARKEST)
    return bool(np.median(np.abs(np.log(ratios))) > 0.5)


class Truths:
    """Arrays are over the scene's N objects; [i, j] says how i stands towards j."""

    def __init__(self, scene: Scene) -> None:
        layout = self.layout = ObjectLayout(scene.objects)
        names = [label_name(item.label) for item in scene.objects]
        nouns = [nouns_for(item.label) for item in scene.objects]
        # As in Nr3D, those that an object must be told from; each row holds the object itself too.
        self.distractors = np.array([[name in other for other in nouns] for name in names])
        self.only = self.distractors.sum(axis=1) == 1
        scores = self.sureness = np.array([_sureness(item) for item in scene.objects])
        # A good landmark is large, surely there, and the only one of its kind.
        self.landmark = layout.volume.clip(0.002, 1) ** 0.3 * scores**4 * np.where(self.only, 1, 0.4)

        distance = (np.linalg.norm(layout.offset, axis=-1) + layout.clearance) / 2
        nearer, farther = self._places(distance, 0.06 + 0.04 * distance)
        usable = self.only[None] & ~self.distractors & (scores > 0)[None]
        few = (self.distractors.sum(axis=1) < 4)[
            :, None
        ]  # of three, the second closest is better called the middle one
        ranks = (nearer == 0, (nearer == 1) & (farther > 0), farther == 0, (farther == 1) & ~few)
        self.relations = spatial_relations(layout) | {
            name: holds & usable for name, holds in zip(RANKS, ranks, strict=True)
        }

        face = layout.length * np.maximum(layout.width, layout.size[:, 2])
        keys = np.column_stack([np.log(face), np.log(layout.size[:, 2]), layout.center[:, 2]])
        below, above = self._places(keys, np.broadcast_to([0.3, 0.22, 0.3], keys.shape))
        extremes = np.stack([above == 0, below == 0], axis=-1).reshape(len(keys), -1)
        self.superlatives = dict(zip(SUPERLATIVES, extremes.T, strict=True))

    def _places(self, keys: np.ndarray, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (N, K) keys: how many distractors lie below each, and above; -1 with none, or one too close to call."""
        below, above = np.full((2, *keys.shape), -1)
        for index in np.flatnonzero(~self.only):
            others = self.distractors[index] & (np.arange(len(keys)) != index)
            differences = keys[others] - keys[index]
            clear = (np.abs(differences) > margins[index]).all(axis=0)
            below[index, clear], above[index, clear] = (
                (differences < 0).sum(axis=0)[clear],
                (differences > 0).sum(axis=0)[clear],
            )
        return below, above

    def holds(self, meaning: str, other: int | None) -> np.ndarray:
        """(N,): of which objects a claim is true."""
        return self.superlatives[meaning] if other is None else self.relations[meaning][:, other]

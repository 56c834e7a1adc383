"""True captions, as the tokens that RGBD2Cap learns to say."""

import random

import numpy as np

from refer_nodes.captioning.vocabulary import END, NAME, OTHER, RELATION_PHRASES, pointer
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.relations import spatial_relations
from refer_nodes.scene import Scene
from training.rooms.colors import SHADES

CAPTION_WORDS = tuple(
    sorted({*SHADES, *" ".join(phrase for phrases in RELATION_PHRASES.values() for phrase in phrases).split()}
           | {"this", "is", "a", "it", "the", "another", "and", "."})
)  # fmt: skip

# How much each relation tells a listener.
_INTEREST = {"on": 60.0, "above": 5.0, "under": 4.0, "carrying": 6.0, "next to": 5.0, "near": 0.3}


class CaptionWriter:
    """`colors` holds the true colour name of each of the scene's objects, or None if it should go unsaid."""

    def __init__(self, scene: Scene, layout: Layout, colors: list[str | None], rng: random.Random) -> None:
        self.scene, self.colors, self.rng = scene, colors, rng
        self.layout, self.relations = layout, spatial_relations(layout)
        labels = np.array([item.label for item in scene.objects])
        self.alike = labels[:, None] == labels[None]
        self.only = self.alike.sum(axis=1) == 1
        # A good landmark is large, surely there, and the only one of its kind.
        scores = np.array([item.score for item in scene.objects])
        self.landmark = layout.volume.clip(0.002, 1) ** 0.4 * scores**3 * np.where(self.only, 1, 0.4)

    def tokens(self, subject: int, neighbours: np.ndarray) -> list[str]:
        rng = self.rng
        tokens = ["this", "is", "a", *self._color(subject, 0.97), NAME, "."]
        appeal = self.landmark * np.exp(-self.layout.clearance[subject] / 0.4) * np.where(self.alike[subject], 0.1, 1)
        options = {
            (name, place): weight * appeal[index]
            for place, index in enumerate(neighbours)
            for name, weight in _INTEREST.items()
            if index >= 0
            and self.relations[name][subject, index]
            and not (name == "near" and self.relations["next to"][subject, index])
        }
        for sentence in range(2):
            if not options or (sentence and rng.random() < (0.85 if self.only[subject] else 0.6)):
                break
            name, place = rng.choices(list(options), np.square(list(options.values())).tolist())[0]
            options = {
                key: value
                for key, value in options.items()
                if self.scene.objects[neighbours[key[1]]].label != self.scene.objects[neighbours[place]].label
            }
            tokens += [pointer(place), *self._sentence(name, subject, int(neighbours[place]))]
        return [*tokens, END]

    def _color(self, index: int, chance: float) -> list[str]:
        color = self.colors[index]
        return [color] if color and self.rng.random() < chance else []

    def _sentence(self, relation: str, subject: int, other: int) -> list[str]:
        article = (
            "another" if self.alike[subject, other] else "the" if self.only[other] and relation != "carrying" else "a"
        )
        named = [article, *self._color(other, 0.9), OTHER]
        if relation == "carrying":
            return ["there", "is", *named, "on", "it", "."]
        phrases = RELATION_PHRASES[relation]
        return ["it", "is", *(phrases[0] if self.rng.random() < 0.85 else phrases[-1]).split(), *named, "."]

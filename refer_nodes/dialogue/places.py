"""The places of a scene, as people name them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.dialogue.request import Reference
from refer_nodes.geometry.boxes import fit_box
from refer_nodes.layout.place_model import shipped_model
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import content_words, number_in, split_words

Fits = Callable[[str, list[str]], np.ndarray]  # logits that a noun means each name

SAME_NAME = 3.0  # such a logit
_BORDER = 1.5  # metres from a place's things, within which an object may have been put on the wrong side
_NUMBERED = re.compile(r" \d+$")


def kind_of(place: str) -> str:
    """ "bedroom" for "bedroom 2"."""
    return _NUMBERED.sub("", place)


def _start_of(part: Sequence[str], words: Sequence[str]) -> int | None:
    return next((at for at in range(len(words)) if part and list(words[at : at + len(part)]) == part), None)


class Places:
    def __init__(self, scene: Scene, fits: Fits) -> None:
        self._fits, self._members = fits, defaultdict(list)
        for item in scene.objects:
            if item.place:
                self._members[item.place].append(item)
        self._words = {name: split_words(name) for name in self._members}
        self._own = [name for name in self._members if kind_of(name) not in shipped_model().places]

    def marked(self, reference: Reference) -> Reference:
        """The parser cannot know the names that users have given to places."""
        marks = list(reference.in_place)
        for name in self._own:
            if (start := _start_of(self._words[name], reference.words)) is not None:
                end = start + len(self._words[name])
                while start and not content_words(reference.words[start - 1 : start]):
                    start -= 1
                marks[start:end] = [True] * (end - start)
        return replace(reference, in_place=tuple(marks))

    def meant(self, words: Sequence[str]) -> list[str]:
        """ "The bedroom" is any of the bedrooms, and "bedroom two" only that."""
        spelled = [str(number_in(word) or word) for word in words]
        said = [name for name, own in self._words.items() if _start_of(own, spelled) is not None]
        if said:
            name = max(said, key=len)
            return [other for other in self._members if name in (other, kind_of(other))]
        kinds = sorted(set(map(kind_of, self._members)))
        if (
            not (kinds and (noun := " ".join(content_words(words))))
            or (fit := self._fits(noun, kinds)).max() < SAME_NAME
        ):
            return []
        return [name for name in self._members if kind_of(name) == kinds[fit.argmax()]]

    def borders(self, item: SceneObject, names: Sequence[str]) -> bool:
        """Whether it might be in one of them after all."""
        centers = [member.box.center[:2] for name in names for member in self._members[name]]
        return not item.place or KDTree(centers).query(item.box.center[:2])[0] < _BORDER

    def as_object(self, name: str) -> SceneObject:
        """The box round its things. Its id is its name."""
        box = fit_box(np.concatenate([member.box.corners() for member in self._members[name]]))
        return SceneObject(name, kind_of(name), box, place=name, belief=1.0)

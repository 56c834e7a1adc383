"""Asking which object is meant, by what a person can see of each and of none of the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from refer_nodes.dialogue.places import kind_of
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.room import unit, viewers_right
from refer_nodes.grounding.inputs import in_view
from refer_nodes.scene import ObjectId, Scene, SceneObject
from refer_nodes.words import label_name, plural

Way = list[str]  # for each rival, a phrase that is true of it alone, with _NOUN for its noun; or ""

_NOUN = "\N{OBJECT REPLACEMENT CHARACTER}"
_MOST_CHOICES = 3  # a listener keeps no more in mind
# As a camera measures them indoors.
_COLORS = {
    "black": (28, 28, 30), "gray": (115, 115, 115), "white": (215, 215, 212), "beige": (180, 162, 130),
    "brown": (105, 70, 45), "red": (165, 40, 40), "orange": (215, 115, 40), "yellow": (210, 190, 65),
    "green": (65, 115, 60), "blue": (55, 85, 150), "purple": (105, 65, 135), "pink": (215, 130, 160),
}  # fmt: skip
_OTHER_COLOR, _CLEAR_COLOR = 30.0, 1.3  # CIELAB units between rivals; how much farther the second-best name must be
_NEXT_TO, _APART = 0.6, 1.2  # metres from a landmark: of the one, and of the others
_SURE, _LARGE = 0.75, 0.3  # a landmark's belief, and its longest side in metres
_LANDMARKS = 8  # round each rival
_CLEAR_RATIO, _CLEAR_METRES, _CLEAR_BEARING = 0.25, 0.4, 0.1  # in a logarithm, a distance and a sine


class Choice(NamedTuple):
    id: ObjectId
    phrase: str


class Question(NamedTuple):
    text: str = ""
    choices: tuple[Choice, ...] = ()  # in the order spoken


def noun_of(item: SceneObject) -> str:
    """A name such as "Anna's chair" is kept as it was given."""
    return item.label if " " in item.label else label_name(item.label)


def _alone(phrases: Sequence[str]) -> Way:
    """What the others are not known to lack tells nothing apart."""
    return [phrase if all(phrases) and phrases.count(phrase) == 1 else "" for phrase in phrases]


def _extremes(key: np.ndarray, margin: float, least: str, most: str) -> Way:
    order, way = np.argsort(key), [""] * len(key)
    way[order[0]] = least * bool(key[order[1]] - key[order[0]] > margin)
    way[order[-1]] = most * bool(key[order[-1]] - key[order[-2]] > margin)
    return way


def _lab(colors: Sequence[Sequence[float]]) -> np.ndarray:
    return cv2.cvtColor(np.array([colors], np.float32) / 255, cv2.COLOR_RGB2Lab)[0]


def _by_color(rivals: Sequence[SceneObject]) -> Way:
    if not all(item.color for item in rivals):
        return [""] * len(rivals)
    own = _lab([item.color for item in rivals if item.color])
    to_names = np.linalg.norm(own[:, None] - _lab(list(_COLORS.values())), axis=-1)
    nearest, second = np.sort(to_names)[:, :2].T
    apart = np.sort(np.linalg.norm(own[:, None] - own, axis=-1))[:, 1]
    way = _alone([f"the {list(_COLORS)[at]} {_NOUN}" for at in to_names.argmin(axis=1)])
    return [
        phrase * bool(is_clear)
        for phrase, is_clear in zip(way, (apart > _OTHER_COLOR) & (second > _CLEAR_COLOR * nearest), strict=True)
    ]


def _place_of(item: SceneObject) -> str:
    return "the " * (kind_of(item.place) == item.place and "'s " not in item.place) + item.place


def _called(item: SceneObject) -> str:
    """With its article."""
    if item.is_place:
        return _place_of(item)
    noun = noun_of(item)
    return "the " * ("'s " not in noun.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")) + noun


class Asker:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @cached_property
    def _by_id(self) -> dict[ObjectId, SceneObject]:
        return {item.id: item for item in self._scene.objects}

    @cached_property
    def _landmarks(self) -> tuple[list[SceneObject], np.ndarray]:
        sure = [item for item in self._scene.things if item.score >= _SURE and max(item.box.size) >= _LARGE]
        return sure, np.reshape([item.box.center for item in sure], (-1, 3))

    @cached_property
    def _unique(self) -> set[str]:
        """ "Farthest from the plant" says nothing where there are several."""
        counts = Counter(item.label for item in self._scene.objects)
        return {_called(item) for item in self._scene.objects if counts[item.label] == 1}

    def _near(self, rivals: Sequence[SceneObject]) -> dict[str, np.ndarray]:
        """For each name of landmark, the largest first, each rival's distance from the nearest of that name."""
        landmarks, centers = self._landmarks
        nearest = (np.argsort(np.linalg.norm(centers - one.box.center, axis=1))[: _LANDMARKS + 1] for one in rivals)
        own = {item.label for item in rivals}
        around = [landmarks[at] for at in np.unique(np.concatenate(list(nearest))) if landmarks[at].label not in own]
        around.sort(key=lambda item: -item.box.volume)
        gaps = Layout([item.box for item in (*rivals, *around)]).clearance[: len(rivals), len(rivals) :]
        names = np.array([_called(item) for item in around])
        return {name: gaps[:, names == name].min(axis=1) for name in dict.fromkeys(names.tolist())}

    def _resting(self, item: SceneObject) -> str:
        holder = self._by_id.get(item.support.id) if item.support else None
        return f"the {_NOUN} {item.support.relation} {_called(holder)}" if item.support and holder else ""

    def _ways(self, rivals: Sequence[SceneObject]) -> Iterator[Way]:
        """The plainest first."""
        layout, robot, two = Layout([item.box for item in rivals]), self._scene.robot, len(rivals) == 2
        yield _alone([_called(item) for item in rivals])
        yield _by_color(rivals)
        yield _alone([f"the {_NOUN} in {_place_of(item)}" * bool(item.place) for item in rivals])
        yield _alone([self._resting(item) for item in rivals])
        near, beside = self._near(rivals), [""] * len(rivals)
        for name, gaps in near.items():
            if gaps.min() < _NEXT_TO and np.sort(gaps)[1] > _APART:
                beside[gaps.argmin()] = beside[gaps.argmin()] or f"the {_NOUN} next to {name}"
        yield beside
        short, tall, small, large = (
            ("shorter", "taller", "smaller", "larger") if two else ("shortest", "tallest", "smallest", "largest")
        )
        yield _extremes(np.log(layout.size[:, 2]), _CLEAR_RATIO, f"the {short} {_NOUN}", f"the {tall} {_NOUN}")
        yield _extremes(np.log(layout.length), _CLEAR_RATIO, f"the {small} {_NOUN}", f"the {large} {_NOUN}")
        yield _extremes(layout.center[:, 2], _CLEAR_METRES, f"the lowest {_NOUN}", f"the highest {_NOUN}")
        if robot:
            offset = layout.center[:, :2] - (robot.x, robot.y)
            if in_view(layout.center, robot).all():
                right = unit(offset) @ viewers_right(-np.array([np.cos(robot.yaw), np.sin(robot.yaw)]))
                yield _extremes(right, _CLEAR_BEARING, f"the {_NOUN} on my left", f"the {_NOUN} on my right")
            yield _extremes(
                np.linalg.norm(offset, axis=1),
                _CLEAR_METRES,
                f"the {_NOUN} nearest to me",
                f"the {_NOUN} farthest from me",
            )
        for name, gaps in sorted(near.items(), key=lambda pair: pair[1].min()):
            if name in self._unique:
                closest, farthest = f"the {_NOUN} closest to {name}", f"the {_NOUN} farthest from {name}"
                yield _extremes(gaps, _CLEAR_METRES, closest, farthest)

    def _whereabouts(self, item: SceneObject) -> str:
        beside = (f"the {_NOUN} next to {name}" for name, gaps in self._near([item]).items() if gaps[0] < _NEXT_TO)
        resting = self._resting(item)
        phrase = "" if resting.endswith(" floor") else resting
        within = f" in {_place_of(item)}" * bool(item.place and not item.is_place)
        return phrase or next(beside, "") or f"the {_NOUN}{within}"

    def __call__(self, rivals: Sequence[SceneObject]) -> Question:
        """The likeliest rival comes first."""
        if len(rivals) == 1:
            phrase = self._whereabouts(rivals[0]).replace(f"the {_NOUN}", _called(rivals[0]), 1)
            return Question(f"Do you mean {phrase}?", (Choice(rivals[0].id, phrase),))
        ways = list(self._ways(rivals))
        # One sort of difference is easiest to follow. Failing that, each has its own.
        way = next(filter(all, ways), None) or [next(filter(None, own), "") for own in zip(*ways, strict=True)]
        told = [(item, phrase) for item, phrase in zip(rivals, way, strict=True) if phrase][:_MOST_CHOICES]
        if not told:
            return Question(f"Which of the {len(rivals)} {plural(noun_of(rivals[0]))} do you mean?")
        # "The red mug, or the white one?"
        nouns = [
            noun_of(item) if not at or item.label != told[0][0].label else "one" for at, (item, _) in enumerate(told)
        ]
        choices = tuple(
            Choice(item.id, phrase.replace(_NOUN, noun, 1)) for (item, phrase), noun in zip(told, nouns, strict=True)
        )
        *firsts, last = [choice.phrase for choice in choices] + ["another one"] * (len(told) < len(rivals))
        text = f"{', '.join(firsts)}, or {last}?"
        return Question(text[0].upper() + text[1:], choices)

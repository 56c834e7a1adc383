"""True things to say of an object that name no other."""

import math
import random

import numpy as np

from refer_nodes.geometry.room import unit, viewers_right
from refer_nodes.grounding.inputs import IN_VIEW
from refer_nodes.scene import Pose2D
from training.language.facts import Facts
from training.language.meaning import Clause
from training.rooms.colors import CONFUSABLE, SHADES


def ranked(key: np.ndarray, subject: int, distractors: np.ndarray, margin: float) -> tuple[int, int] | None:
    """How many distractors lie below and above the subject; None if one is too close to call."""
    others = distractors.copy()
    others[subject] = False
    differences = key[others] - key[subject]
    if not len(differences) or (np.abs(differences) < margin).any():
        return None
    return int((differences < 0).sum()), int((differences > 0).sum())


class AttributeClauses:
    """Each method gives a clause that is true of `subject`, or None. `distractors` masks what it must be told from."""

    def __init__(self, facts: Facts, robot: Pose2D | None, rng: random.Random) -> None:
        self.facts, self.robot, self.rng = facts, robot, rng
        self.everything = np.ones(len(facts.kind), bool)

    def only(self, subject: int) -> np.ndarray:
        return np.arange(len(self.everything)) == subject

    def _pick(self, subject: int, masks: dict[str, np.ndarray]) -> Clause | None:
        true = [meaning for meaning, mask in masks.items() if mask[subject]]
        return Clause(meaning := self.rng.choice(true), masks[meaning]) if true else None

    def extreme(
        self, key: np.ndarray, subject: int, distractors: np.ndarray, margin: float, least: str | None, most: str | None
    ) -> Clause | None:
        below, above = ranked(key, subject, distractors, margin) or (-1, -1)
        meaning = least if below == 0 else most if above == 0 else None
        return Clause(meaning, key <= key[subject] if below == 0 else key >= key[subject]) if meaning else None

    def unverifiable(self, subject: int, distractors: np.ndarray) -> Clause:
        return Clause("unverifiable", self.everything)

    def color(self, subject: int, distractors: np.ndarray) -> Clause:
        rng, items = self.rng, self.facts.items
        name = items[subject].color
        holds = np.array([item.color == name for item in items])
        others = [items[index].color for index in np.flatnonzero(distractors & ~holds)]
        if others and rng.random() < 0.06:
            name = rng.choice(others)
            return Clause("not color", np.array([item.color != name for item in items]), color=name)
        if rng.random() < 0.1:  # people disagree about colours
            name = rng.choice([other for pair in CONFUSABLE if name in pair for other in sorted(pair)])
        middle = sum(map(sum, SHADES[name])) / 1530
        shade = "dark" if self.facts.lightness[subject] < middle else "light"
        return Clause(
            "color", holds, color=name, shade=shade if name not in ("black", "white") and rng.random() < 0.12 else ""
        )

    def brightness(self, subject: int, distractors: np.ndarray) -> Clause | None:
        light = self.facts.lightness
        compared = self.extreme(light, subject, distractors, 0.12, "dark", "light")
        return compared or self._pick(
            subject, {"dark": light < 0.25, "light": light > 0.7} if distractors.sum() == 1 else {}
        )

    def size(self, subject: int, distractors: np.ndarray) -> Clause | None:
        layout = self.facts.layout
        face = layout.length * np.maximum(layout.width, layout.size[:, 2])
        key, margin, least, most = self.rng.choices(
            [
                (face, 0.2, "small", "large"),
                (layout.size[:, 2], 0.15, "short", "tall"),
                (layout.length, 0.18, "narrow", "long"),
            ],
            [5, 2, 2],
        )[0]
        if distractors.sum() == 1:  # nothing to compare with but what is usual for the kind
            usual = self.facts.items[subject].kind.size
            bigger = layout.size[subject, 2] > usual[2] if most == "tall" else layout.length[subject] > max(usual[:2])
            return Clause(most if bigger else least, self.everything)
        if most == "large" and distractors.sum() == 3 and ranked(np.log(key), subject, distractors, margin) == (1, 1):
            return Clause("medium", self.only(subject))
        return self.extreme(np.log(key), subject, distractors, margin, least, most)

    def elevation(self, subject: int, distractors: np.ndarray) -> Clause | None:
        return self.extreme(self.facts.layout.center[:, 2], subject, distractors, 0.22, "low", "high")

    def outline(self, subject: int, distractors: np.ndarray) -> Clause | None:
        layout = self.facts.layout
        outlines = np.array([item.outline or "" for item in self.facts.items])
        boxy = (outlines == "rectangular") | np.array(
            [item.kind.shape in ("slab", "cabinet") for item in self.facts.items]
        )
        upright = layout.width < 0.25 * layout.size[:, 2]
        aspect = np.abs(np.log(layout.length / np.where(upright, layout.size[:, 2], layout.width)))
        masks = {"rectangular": boxy & (aspect > 0.15), "square": boxy & (aspect < 0.22)}
        return self._pick(subject, masks | {name: outlines == name for name in ("round", "l-shaped")})

    def place(self, subject: int, distractors: np.ndarray) -> Clause | None:
        facts, bottom = self.facts, self.facts.layout.bottom
        unsupported = ~facts.relations["on"].any(axis=1)
        masks = {
            "corner": facts.corner_gap < 0.55,
            "wall": facts.wall_gap < 0.3,
            "central": facts.off_center < 0.5,
            "grounded": (bottom < 0.05) & (facts.layout.volume < 0.3),
            "mounted": (bottom > 0.4) & (facts.wall_gap < 0.05) & unsupported,
        }
        denials = {
            "not corner": ("corner", facts.corner_gap > 1),
            "not wall": ("wall", facts.wall_gap > 0.5),
            "raised": ("grounded", bottom > 0.3),
        }
        if self.rng.random() < 0.3:
            masks |= {name: mask for name, (denied, mask) in denials.items() if (masks[denied] & distractors).any()}
        return self._pick(subject, masks)

    def company(self, subject: int, distractors: np.ndarray) -> Clause | None:
        if distractors.sum() < 3:
            return None
        companions = (self.facts.layout.gap[:, distractors] < 0.7).sum(axis=1)
        count = int(companions[subject])
        return Clause("alone" if count == 1 else "grouped", companions == count, number=count) if count < 6 else None

    def order(self, subject: int, distractors: np.ndarray) -> Clause | None:
        facts = self.facts
        middle, common = facts.position[distractors].mean(axis=0), facts.seen_from[distractors].mean(axis=0)
        if np.linalg.norm(common) < 0.55:
            # They face no one way, so they are seen from the middle of the room.
            if np.linalg.norm(middle) < 0.6:
                return None
            common = -middle
        right = facts.position @ viewers_right(unit(common))
        if self.robot and (np.cos(self._bearing()[distractors]) > IN_VIEW).all():
            right = -self._bearing() * np.linalg.norm(middle - (self.robot.x, self.robot.y))
        elif self.rng.random() < 0.08:
            return self.extreme(facts.position @ unit(common), subject, distractors, 0.25, "rearmost", "foremost")
        elif distractors.sum() > 2 and self.rng.random() < 0.25:
            return self._quadrant(subject, distractors, right, facts.position @ unit(common))
        places = ranked(right, subject, distractors, 0.12)
        if places is None:
            return None
        on_left, on_right = places
        if min(places) == 0:
            if sum(places) > 1 and self.rng.random() < 0.05:
                return Clause(
                    "end", distractors & ((right == right[distractors].min()) | (right == right[distractors].max()))
                )
            return self.extreme(right, subject, distractors, 0.12, "leftmost", "rightmost")
        if on_left == on_right and self.rng.random() < 0.85:
            return Clause("middle", self.only(subject))
        meaning, skipped = ("from left", on_left) if on_left <= on_right else ("from right", on_right)
        return Clause(meaning, self.only(subject), number=skipped + 1) if skipped < 3 else None

    def _quadrant(self, subject: int, distractors: np.ndarray, right: np.ndarray, forward: np.ndarray) -> Clause | None:
        height = self.facts.layout.center[:, 2]
        for row, key in (("top", height), ("bottom", -height), ("front", forward), ("back", -forward)):
            in_row = distractors & (key > key[distractors].max() - 0.15)
            if in_row[subject] and key[subject] > key[distractors].min() + 0.25:
                return self.extreme(right, subject, in_row, 0.12, f"{row} left", f"{row} right")
        return None

    def _bearing(self) -> np.ndarray:
        assert self.robot
        offset = self.facts.position - (self.robot.x, self.robot.y)
        return (np.arctan2(offset[:, 1], offset[:, 0]) - self.robot.yaw + math.pi) % (2 * math.pi) - math.pi

    def from_robot(self, subject: int, distractors: np.ndarray) -> Clause | None:
        if self.robot is None:
            return None
        if self.rng.random() < 0.4:
            distance = np.linalg.norm(self.facts.position - (self.robot.x, self.robot.y), axis=1)
            return self.extreme(distance, subject, distractors, 0.25, "nearest", "remotest")
        ahead, left = np.cos(self._bearing()), np.sin(self._bearing())
        return self._pick(
            subject,
            {"your left": left > 0.45, "your right": left < -0.45, "ahead": ahead > 0.75, "astern": ahead < -0.55},
        )

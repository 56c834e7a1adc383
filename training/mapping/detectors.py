"""A tour's views, as our perception and other people's detectors would give them."""

import random
from dataclasses import replace

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.transforms import apply
from refer_nodes.perception.cutting import cut_out
from refer_nodes.perception.instances import Detection, Instance, View
from refer_nodes.perception.perceiver import Perceiver
from refer_nodes.perception.surface import Surface, surface_of
from training.mapping.tours import Tour
from training.mapping.truth import hidden_name
from training.rendering.raycast import Rendering

_LEAST_PIXELS, _LEAST_CELLS = 60, 10
_RANGE = 6.0  # metres


def _any_label(rng: random.Random) -> str:
    return rng.choice([name for name, known in priors.classes().items() if known.family != "structure"])


def _label_of_size(box: Box, rng: random.Random) -> str:
    """Mostly one that a thing of this size and height could have."""
    labels = [_any_label(rng) for _ in range(10)]
    return next((label for label in labels if priors.could_be_whole(label, box, 0.0)), labels[0])


def _detection(label: str, score: float, mask: np.ndarray, masked: bool) -> Detection:
    rows, columns = np.nonzero(mask)
    box = (columns.min() - 1.0, rows.min() - 1.0, columns.max() + 2.0, rows.max() + 2.0)
    return Detection(label, score, box, mask if masked else None)


class _MadeUpDetector:
    """It knows the true masks, and overlooks, misnames, splits and invents things, some of them again and again."""

    def __init__(self, tour: Tour, rng: random.Random) -> None:
        self._rng, self._masked, self._faults = rng, rng.random() < 0.5, rng.uniform(0.1, 1)
        names = {index: item.kind.name for index, item in enumerate(tour.items) if not item.is_structure}
        own_words = rng.random() < 0.2  # as a user's own classes are, with nothing known of them
        self._names = {index: hidden_name(name) if own_words else name for index, name in names.items()}
        self._ease = {index: 1 - self._faults * rng.random() ** 2 for index in names}
        # Some, such as a coat on a chair, are taken for an object only for a while.
        self._passing = {index: rng.randint(1, 3) for index in names if rng.random() < 0.15 * self._faults}
        self._mistaken = {index: _label_of_size(tour.items[index].box, rng) for index in names}

    def __call__(self, rendering: Rendering) -> list[Detection]:
        rng, found = self._rng, []
        rows, columns = np.mgrid[tuple(map(slice, rendering.instances.shape))]
        for index in sorted(set(np.unique(rendering.instances).tolist()) & set(self._names)):
            mask, ease = rendering.instances == index, self._ease[index]
            if mask.sum() < _LEAST_PIXELS or rng.random() > ease:
                continue
            if index in self._passing:
                self._passing[index] -= 1
                if self._passing[index] >= 0:
                    found.append(_detection(self._mistaken[index], self._score(rng.random() < 0.5), mask, self._masked))
                continue
            wrong = rng.random() < 0.05 * self._faults + 0.4 * (1 - ease)
            label, along = (self._mistaken if wrong else self._names)[index], rng.choice([rows, columns])
            cut = along < np.quantile(along[mask], rng.uniform(0.2, 0.8))
            for part in [mask & cut, mask & ~cut] if rng.random() < 0.1 * self._faults else [mask]:
                if part.any():
                    found.append(_detection(label, self._score(not wrong), part, self._masked))
        while rng.random() < 0.4 * self._faults:
            reach = rng.uniform(0.03, 0.2) * len(rows)
            patch = np.hypot(rows - rng.choice(rows[:, 0]), columns - rng.choice(columns[0])) < reach
            found.append(_detection(_any_label(rng), self._score(False), patch, self._masked))
        return found

    def _score(self, right: bool) -> float:
        return 0.6 + 0.4 * self._rng.betavariate(*((2.0, 0.7) if right else (1.0, 1.8)))


def made_up_views(tour: Tour, rng: random.Random) -> list[View]:
    detect, views = _MadeUpDetector(tour, rng), []
    for rendering in tour.views:
        pose = rendering.frame.map_from_camera
        assert pose is not None
        views.append(cut_out(surface_of(rendering.frame, pose, _RANGE), detect(rendering), frozenset(), 0.0, []))
    return views


def perceived_views(tour: Tour, perceiver: Perceiver) -> list[View]:
    return [perceiver(rendering.frame, 0.0, []) for rendering in tour.views]


def with_depicted(tour: Tour, views: list[View], rng: random.Random) -> list[View]:
    """Real posters and screens show things that detectors find, in view after view. Rendered ones show patterns."""
    views = [replace(view, instances=list(view.instances)) for view in views]
    for index, item in enumerate(tour.items):
        if priors.has(item.kind.name, "depicts") and rng.random() < 0.4:
            middle, half = (np.multiply(item.box.size, rng.uniform(*span)) for span in ((-0.2, 0.2), (0.08, 0.3)))
            for rendering, view in zip(tour.views, views, strict=True):
                label, surface = _any_label(random.Random(str(item.box))), view.surface
                within = (np.abs(item.box.to_local(surface.points) - middle) < half)[..., ::2].all(axis=-1)
                cells = within & surface.valid & (surface.sampled(rendering.instances) == index)
                if cells.sum() > 10 and rng.random() < 0.8:
                    looks = next((one.embedding for one in view.instances if one.cells[cells].any()), None)
                    detection = Detection(label, rng.uniform(0.6, 1), surface.box_of(cells))
                    view.instances.append(Instance(detection, surface.cloud(cells), cells, embedding=looks))
    return views


def _piece(instance: Instance, surface: Surface, keep: np.ndarray, scale: np.ndarray) -> Instance | None:
    """Its part within the (h, w) mask, with its depth times the (h, w) scale."""
    eye, cloud = surface.map_from_camera[:3, 3], instance.cloud
    inside, rows, columns = surface.camera.pixels(apply(np.linalg.inv(surface.map_from_camera), cloud.points))
    kept = keep[rows, columns]
    if kept.sum() < _LEAST_CELLS or not (cells := instance.cells & keep).any():
        return None
    part = cloud[inside[kept]]
    points = eye + (part.points - eye) * scale[rows, columns][kept, None]
    return replace(instance, cloud=replace(part, points=points), cells=cells)


def _cuts(cells: np.ndarray, roughness: float, rng: random.Random) -> list[np.ndarray]:
    """Masks of what a detector makes of an object: all of it, nothing, a part, or two."""
    along = np.tensordot([rng.gauss(0, 1), rng.gauss(0, 1)], np.indices(cells.shape), 1)
    part = along < np.quantile(along[cells], rng.uniform(0.25, 0.85))
    choices = [[np.ones_like(cells)], [], [part], [part, ~part]]
    return rng.choices(choices, [1, 0.4 * roughness, 0.6 * roughness, 0.2 * roughness])[0]


def roughened(tour: Tour, views: list[View], rng: random.Random) -> list[View]:
    """As in a real room: depth that differs from view to view, things found in part or overlooked, lower scores."""
    roughness, noise, result = rng.uniform(0.3, 1), np.random.default_rng(rng.getrandbits(32)), []
    doubts = np.append(1 - 0.3 * roughness * noise.random(len(tour.items)), 1.0)
    for rendering, view in zip(tour.views, views, strict=True):
        surface, items = view.surface, view.surface.sampled(rendering.instances)
        scale = 1 + roughness * (noise.normal(0, 0.008) + noise.normal(0, 0.015, len(doubts))[items])
        instances: list[Instance] = []
        for found in view.instances:
            doubt = float(np.median(doubts[items[found.cells]])) * rng.uniform(0.9, 1)
            found = replace(found, detection=replace(found.detection, score=found.detection.score * doubt))
            pieces = [_piece(found, surface, keep, scale) for keep in _cuts(found.cells, roughness, rng)]
            if rng.random() < 0.06 * roughness:  # its mask was given the depth of what lies behind it
                pieces = [_piece(found, surface, found.cells, np.full_like(scale, rng.uniform(1.15, 1.6)))]
            instances += filter(None, pieces)
        depth = surface.depth * scale
        points = surface.map_from_camera[:3, 3] + surface.rays * depth[..., None]
        result.append(replace(view, surface=replace(surface, depth=depth, points=points), instances=instances))
    return result

"""Fitting `refer_nodes/weights/mapping.safetensors`."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from tqdm import trange

from refer_nodes.files import write_atomically
from refer_nodes.layout import existence
from refer_nodes.mapping.association import Judge, Pairs
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.fusion import add_view
from refer_nodes.mapping.models import Model
from refer_nodes.nn.perceptron import probability
from refer_nodes.perception.instances import View
from refer_nodes.perception.perceiver import Perceiver
from training.mapping.detectors import made_up_views, perceived_views, roughened, with_depicted
from training.mapping.tours import Tour, tour
from training.mapping.truth import Truth
from training.perceptron import fit_perceptron
from training.rendering.library import MeshLibrary

_WIDTH = 480  # pixels
_GUIDED = 0.25  # the share of the rooms
_MADE_UP_WEIGHT = 0.5
_REFUSED = 0.08  # the share of matches, at random, so that both models meet objects that were mapped twice
_JUDGED_AFTER = (2, 4, 7, 11, 14, 18)  # views


@dataclass(frozen=True)
class Run:
    """One detector's views of a tour."""

    tour: Tour
    views: list[View]
    weight: float = 1.0

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.tour, self.views)

    def mapped(self, judge: Judge, first: int = 0, last: int | None = None) -> Iterator[tuple[int, Evidence]]:
        """After each view, how far into the tour it is, and the map."""
        evidence = Evidence()
        evidence.structure.add(0.0, [])
        for number in range(first, last or len(self.views)):
            add_view(evidence, self.tour.views[number].frame, self.views[number], judge=judge)
            yield number + 1, evidence


def perceived_run(library: MeshLibrary, perceiver: Perceiver, name: str) -> Run:
    one = tour(library, random.Random(name), _WIDTH)
    return Run(one, perceived_views(one, perceiver))


def training_runs(run: Run, library: MeshLibrary, name: str) -> list[Run]:
    """Perception is slow, so its views serve three times. A made-up detector is quick, and gets a room of its own."""
    rng = random.Random(f"faults {name}")
    other = tour(library, rng, _WIDTH // 2)
    runs = [run, *(Run(run.tour, roughened(run.tour, run.views, rng)) for _ in range(2))]
    runs.append(Run(other, made_up_views(other, rng), _MADE_UP_WEIGHT))
    return [replace(one, views=with_depicted(one.tour, one.views, rng)) for one in runs]


def _labelled(features: np.ndarray, truth: np.ndarray, weight: float) -> np.ndarray:
    return np.column_stack([features, truth, np.full(len(truth), weight)])[np.isfinite(truth)].astype(np.float32)


def existence_rows(run: Run, judge: Judge) -> Iterator[np.ndarray]:
    """Of the map as it grows, and of each view alone."""
    growing = ((count, one) for count, one in run.mapped(judge) if count in _JUDGED_AFTER)
    alone = (next(run.mapped(judge, first, first + 1)) for first in range(1, run.tour.changed_at, 3))
    for stages in (growing, alone):
        for count, evidence in stages:
            if tracks := [track for track in evidence.tracks if len(track.voxels)]:
                yield _labelled(existence.features(tracks, evidence), run.truth.real(tracks, count), run.weight)


def mapped_rows(runs: Sequence[Run], association: Model | None) -> tuple[np.ndarray, np.ndarray]:
    """Of pairs, and of tracks. With no model, the truth guides the merges."""
    of_pairs: list[np.ndarray] = []
    of_tracks: list[np.ndarray] = []
    rng = np.random.default_rng(0)

    def judge(run: Run, pairs: Pairs) -> np.ndarray:
        same = run.truth.same(pairs)
        of_pairs.append(_labelled(pairs.features, same, run.weight))
        answers = association(pairs.features) if association else np.nan_to_num(same, nan=0.4)
        return answers * (rng.random(len(same)) > _REFUSED)

    for run in runs:
        of_tracks += existence_rows(run, partial(judge, run))
    return np.concatenate(of_pairs), np.concatenate(of_tracks)


def fit(of_pairs: np.ndarray, of_tracks: np.ndarray, seed: int, steps: int = 2000) -> dict[str, list[np.ndarray]]:
    """The noise keeps them smooth, as real rooms lie beside the generated ones and not among them."""
    return {
        "association": fit_perceptron(of_pairs, (32, 16), steps, seed, decay=0.1, noise=0.35),
        "existence": fit_perceptron(of_tracks, (16,), steps, seed, decay=1.0, noise=0.35),
    }


def write(models: dict[str, list[np.ndarray]], path: Path) -> None:
    layers = {f"{name}.{depth}": layer for name, own in models.items() for depth, layer in enumerate(own)}
    write_atomically(path, save({key: np.ascontiguousarray(layer, np.float32) for key, layer in layers.items()}))


def fit_on_rooms(library: MeshLibrary, perceiver: Perceiver, rooms: int, seed: int) -> dict[str, list[np.ndarray]]:
    """The truth guides the merges in the first rooms. In the rest, the model that those gave makes its own mistakes."""
    rows: list[tuple[np.ndarray, np.ndarray]] = []
    association: Model | None = None
    for number in trange(rooms, desc="Rooms"):
        if number == math.ceil(rooms * _GUIDED):
            association = partial(probability, fit(*_joined(rows), seed)["association"])
        name = f"fit {seed} {number}"
        rows.append(mapped_rows(training_runs(perceived_run(library, perceiver, name), library, name), association))
    return fit(*_joined(rows), seed)


def _joined(rows: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([pairs for pairs, _ in rows]), np.concatenate([tracks for _, tracks in rows])

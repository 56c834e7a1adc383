"""Fitting `refer_nodes/layout/places.json`."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from refer_nodes.classes.priors import class_among, prior
from refer_nodes.files import write_atomically
from refer_nodes.layout.grouping import Pairs, grouped
from refer_nodes.layout.place_model import PlaceModel
from refer_nodes.layout.places import LinkedStorey, linked_storeys
from refer_nodes.scene import STRUCTURE_LABELS
from refer_nodes.words import label_name
from training.perceptron import fit_perceptron
from training.places.reports import SETTINGS, Report, reported, thor_reports
from training.rooms.flats import generated_flat, single_room
from training.rooms.kinds import kinds

_BUILDINGS = {"flat": 0.5, "workplace": 0.2, "room": 0.3}
_THOR_REPEATS = 2
_LEAST_ROOMS = 10  # of iTHOR's that must hold a class which the generator lacks
_PARTS = 3  # of each place, beside the whole: a map that grows, and the first rounds of merging, hold only parts
_WEIGHT_DECAY = 2.0  # of the classes' weights
_HIDDEN = (32, 16)
_PASSES = 3  # of grouping every example, each with the network that the passes before gave
_PAIRS_A_ROUND = 120  # kept for training, at most
_STEPS = 12000


@dataclass(frozen=True)
class _Example:
    storey: LinkedStorey
    names: list[str]
    member: np.ndarray  # (objects, true places), 1 where it belongs; a false object belongs nowhere


def fit(buildings: int, seed: int, thor_layouts: Path | None) -> PlaceModel:
    thor = thor_reports(thor_layouts, held_out=False) if thor_layouts else []
    examples = [example for report in _generated(buildings, seed) for example in _examples(report)]
    examples += [example for report in thor for example in _examples(report)] * _THOR_REPEATS
    model = _fit_names(examples, _vocabulary(thor), random.Random(seed))
    return _fit_merging(examples, model, seed)


def write(model: PlaceModel, path: Path) -> None:
    """A line for each class, synonym and unit, so that a new fit can be read as a diff."""

    def lines(entries: dict) -> str:
        return ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(entries.items()))

    layers = ",\n".join("[\n" + ",\n".join(map(json.dumps, layer.tolist())) + "\n]" for layer in model.layers)
    text = (
        f'{{\n"places": {json.dumps(model.places)},\n"bias": {json.dumps(model.bias)},\n'
        f'"classes": {{\n{lines(dict(model.classes))}\n}},\n"synonyms": {{\n{lines(dict(model.synonyms))}\n}},\n'
        f'"layers": [\n{layers}\n]\n}}\n'
    )
    write_atomically(path, text.encode())


def _generated(count: int, seed: int) -> Iterator[Report]:
    for number in range(count):
        rng = random.Random(f"fit places {seed} {number}")
        building = rng.choices(list(_BUILDINGS), list(_BUILDINGS.values()))[0]
        flat = single_room(rng) if building == "room" else generated_flat(rng, building)
        yield reported(flat, rng.choice(SETTINGS), rng)


def _examples(report: Report) -> Iterator[_Example]:
    for storey in linked_storeys(report.scene):
        member = np.zeros((len(storey.things), len(report.names)))
        for row, item in zip(member, storey.things, strict=True):
            row[list(report.places.get(item.id, ()))] = 1
        yield _Example(storey, report.names, member)


def _vocabulary(thor: list[Report]) -> PlaceModel:
    """A model that knows its classes and their other names, and no weights yet."""
    things = [kind for kind in kinds().values() if kind.name not in STRUCTURE_LABELS]
    classes = {prior(kind.name).name for kind in things} - STRUCTURE_LABELS
    meanings = Counter(word for kind in things for word in set(kind.words))
    synonyms = {
        word: kind.name
        for kind in things
        for word in kind.words
        if meanings[word] == 1 and prior(word).name not in classes and prior(kind.name).name in classes
    }
    rooms = Counter(label for report in thor for label in {item.label for item in report.scene.objects})
    classes |= {
        prior(label_name(label)).name
        for label, count in rooms.items()
        if count >= _LEAST_ROOMS and not class_among(label, classes, synonyms)
    }
    return PlaceModel([], [], dict.fromkeys(sorted(classes), ()), synonyms, [])


def _parts(example: _Example, rng: random.Random) -> Iterator[tuple[str, np.ndarray]]:
    """Each place's objects, and some sets of those nearest to one of them."""
    for name, member in zip(example.names, example.member.T, strict=True):
        if len(inside := np.flatnonzero(member)):
            yield name, inside
            center = example.storey.links.things.center[inside]
            for _ in range(_PARTS):
                distance = np.linalg.norm(center - center[rng.randrange(len(center))], axis=1)
                yield name, inside[np.argsort(distance)[: round(math.exp(rng.random() * math.log(len(inside))))]]


def _fit_names(examples: list[_Example], model: PlaceModel, rng: random.Random) -> PlaceModel:
    """Multinomial logistic regression from a group's classes to its place."""
    places = sorted({name for example in examples for name in example.names})
    columns = {name: column for column, name in enumerate(["", *model.classes])}
    labels = {item.label for example in examples for item in example.storey.things}
    column_of = {label: columns[class_among(label, model.classes, model.synonyms)] for label in labels}
    rows, truth = [], []
    for example in examples:
        index = np.array([column_of[item.label] for item in example.storey.things])
        belief = np.array([item.score for item in example.storey.things])
        for name, part in _parts(example, rng):
            rows.append(np.log1p(np.bincount(index[part], belief[part], len(columns))))
            rows[-1][0] = 1  # unknown labels say nothing, so their column serves the bias
            truth.append(places.index(name))
    counts, target = sparse.csr_array(np.array(rows)), np.eye(len(places))[truth]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(columns), -1)
        log_probability = special.log_softmax(counts @ weights, axis=1)
        gradient = counts.T @ (np.exp(log_probability) - target) + _WEIGHT_DECAY * weights
        return -(log_probability * target).sum() + _WEIGHT_DECAY / 2 * flat @ flat, gradient.ravel()

    best = optimize.minimize(loss, np.zeros(len(columns) * len(places)), jac=True, method="L-BFGS-B", tol=1e-7)
    bias, *weights = best.x.reshape(len(columns), -1).round(2).tolist()
    return replace(model, places=places, bias=bias, classes=dict(zip(model.classes, weights, strict=True)))


def _fit_merging(examples: list[_Example], model: PlaceModel, seed: int) -> PlaceModel:
    """The network learns from the pairs that its own merges lead to, mistakes included."""
    rng = np.random.default_rng(seed)
    rows: list[np.ndarray] = []
    for _ in range(_PASSES):
        rows += [_judged_pairs(example, model, rng) for example in examples]
        model = replace(
            model, layers=[layer.round(3) for layer in fit_perceptron(np.concatenate(rows), _HIDDEN, _STEPS, seed)]
        )
    return model


def _judged_pairs(example: _Example, model: PlaceModel, rng: np.random.Generator) -> np.ndarray:
    """(pairs, F + 2): features, whether the two are one place, and a weight. At first the truth guides the merges."""
    rows = []

    def same_place(pairs: Pairs) -> np.ndarray:
        votes = np.zeros((pairs.group.max() + 1, len(example.names)))
        np.add.at(votes, pairs.group, example.member)
        most = votes.max(axis=1)
        main = votes == most[:, None]
        same = (main[pairs.small] & main[pairs.large]).any(axis=1)
        # A mistake costs the smaller group's objects.
        weight = np.minimum(most[pairs.small], most[pairs.large]) * np.sqrt(max(1, len(same) / _PAIRS_A_ROUND))
        kept = rng.permutation(len(same))[:_PAIRS_A_ROUND]
        rows.append(np.column_stack([pairs.features, same, weight])[kept].astype(np.float32))
        return model.same_place(pairs.features) if model.layers else same * rng.uniform(0.5, 1, len(same))

    grouped(example.storey.links, model.contents(example.storey.things), same_place)
    return np.concatenate(rows)

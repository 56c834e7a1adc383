"""Fitting `refer_nodes/grounding/search.json`. Each frame is mapped alone, and asked for each of NYU's classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from refer_nodes.api import Refer
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn.linear import Features, Weights
from refer_nodes.scene import STRUCTURE_LABELS, Scene, SceneObject
from training.finding.frames import as_nyu, nyu_classes
from training.finding.linear import logistic, stacked

_MARGIN, _LEAST_POINTS = 0.03, 10  # metres round a box, and labelled points in it


@dataclass(frozen=True)
class _Asked:
    known: Features
    unknown: Features  # as if no class of ours were the noun's
    right: np.ndarray  # (M,)


def _labels_in(item: SceneObject, points: np.ndarray) -> np.ndarray:
    """The share of each of NYU's classes among the (x, y, z, label) points in its box."""
    labels = points[item.box.contains(points[:, :3], _MARGIN), 3].astype(int)
    return np.bincount(labels, minlength=len(nyu_classes()))[: len(nyu_classes())] / max(len(labels), _LEAST_POINTS)


def _asked(grounder: Grounder, scene: Scene, points: np.ndarray) -> Iterator[_Asked]:
    catalogue = grounder.prepare(scene).catalogue
    if not catalogue or not catalogue.is_judged.any():
        return
    judged, classes = catalogue.is_judged, as_nyu(catalogue.labels).T
    shares = np.array([_labels_in(item, points) for item in catalogue.objects])
    for number, noun in enumerate(nyu_classes()):
        if noun in STRUCTURE_LABELS or not classes[number].any():
            continue
        matches = grounder.matches(grounder.read(["the", *noun.split()]), catalogue)[0]
        matches = catalogue.vocabulary.informed(noun, matches)
        meant = catalogue.meant(matches)
        # Annotators draw lines that speakers do not: to them a desk is no table. Those cases count neither way.
        near = classes[:-1, : len(meant)][:, meant].any(axis=1)
        right = shares[:, number] > 0.5
        kept = judged & (right | (shares[:, near].sum(axis=1) < 0.5))
        known, unknown = (
            {name: np.broadcast_to(values, len(kept))[kept] for name, values in features.items()}
            for features in (catalogue.as_known(noun, matches), catalogue.looks.as_unknown(noun, ~meant))
        )
        if kept.any():
            yield _Asked(known, unknown, right[kept])


def fit_on(grounder: Grounder, scenes: Iterator[tuple[Scene, Path]]) -> dict[str, Weights]:
    asked = [
        one for scene, folder in scenes for one in _asked(grounder, scene, np.load(folder / "points.npy").astype(float))
    ]
    right, models = np.concatenate([one.right for one in asked]), {}
    for name in ("known", "unknown"):
        features = [getattr(one, name) for one in asked]
        models[name] = logistic(list(features[0]), np.concatenate([stacked(one) for one in features]), right)
    return models


def fit(folders: Sequence[Path], device: str) -> dict[str, Weights]:
    refer = Refer(device)
    return fit_on(refer.grounder, ((refer.map(folder), folder) for folder in tqdm(folders, "Frames", leave=False)))

"""Fitting and scoring the scan model on real scans, whose objects are known by their boxes alone."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_expit
from tqdm import tqdm

from refer_nodes.classes import priors
from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.frame import Scan
from refer_nodes.geometry.boxes import Box, aligned_iou, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.config import MAP
from refer_nodes.perception.perceiver import Perceiver
from refer_nodes.perception.planes import floor_of_cloud
from refer_nodes.perception.scan_model import ScanModel, Testimony, testimonies
from refer_nodes.sources.cloud_files import read_cloud
from training.report import percent

_OVERLAP, _GROWTH = 0.25, 0.05  # IoU; metres on each side of both boxes, or a door could hardly match
_NAMING_PRIOR = np.array([0.45, 0.6, 0.4, 0.3, 0.2, 0.3, 3.0])  # what the weights are drawn towards
_NAMING_RIDGE, _EXISTENCE_RIDGE = 10.0, 1.0
# A dense scan's small things are known by their detections alone, which sparse scans cannot teach.
_DETECTED, _LEAST_DETECTED = -2, 1.3  # that trait's place, and its least weight


def _box(low: np.ndarray, high: np.ndarray) -> Box:
    return Box(vector3((low + high) / 2), vector3(high - low + 2 * _GROWTH))


@dataclass(frozen=True)
class LabelledScan:
    objects: list[tuple[str, Box]]
    testimonies: list[Testimony]

    def overlapping(self, cloud: Cloud) -> list[int]:
        box = _box(*np.array(cloud.bounds))
        return [index for index, (_, true) in enumerate(self.objects) if aligned_iou(box, true) >= _OVERLAP]

    def shown_by(self, cloud: Cloud, label: str) -> list[int]:
        return [index for index in self.overlapping(cloud) if priors.akin(label, self.objects[index][0])]


def read_objects(queries: Sequence[Path]) -> dict[Path, list[tuple[str, Box]]]:
    """From lines with a `scene`, a `label`, and `target_boxes` for every object of it, as low and high corners."""
    objects = defaultdict(list)
    for path in queries:
        try:
            for line in map(json.loads, path.read_text().splitlines()):
                for corners in line.get("target_boxes", []):
                    label = priors.class_among(line["label"], priors.classes(), {"shelves": "shelf"}) or line["label"]
                    objects[path.parent / line["scene"]].append((label, _box(*np.reshape(corners, (2, 3)))))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"cannot read labelled boxes from {path}: {error!r}") from error
    return objects


def perceived(objects: dict[Path, list[tuple[str, Box]]], perceiver: Perceiver) -> list[LabelledScan]:
    if not objects:
        raise InputError("there are no labelled scans")
    scans = []
    for path in tqdm(objects, "Scans", leave=False):
        if not isinstance(scan := read_cloud(path), Scan):
            raise InputError(f"{path} is one camera's view, and no scan")
        cloud, floor = scan.cloud, floor_of_cloud(scan.cloud.points)
        scans.append(LabelledScan(objects[path], testimonies(perceiver.findings(cloud, floor).all, floor)))
    return scans


def _is_labelled(label: str, labelled: set[str]) -> bool:
    """Nothing is known of a class that nobody was asked to mark."""
    return bool(priors.class_among(label, labelled))


def fit(scans: Sequence[LabelledScan]) -> ScanModel:
    named = []
    for scan in scans:
        for one in scan.testimonies:
            if true := {scan.objects[index][0] for index in scan.overlapping(one.finding.cloud)}:
                exact = [_is_labelled(label, true) for label in one.labels]
                named.append(
                    (one, np.mean([exact, [any(priors.akin(a, b) for b in true) for a in one.labels]], axis=0))
                )

    def surprise(weights: np.ndarray) -> float:
        chances = np.array([one.shares(weights.tolist()) @ right for one, right in named])
        # The floor allows for boxes that overlap by chance.
        return -np.log(chances + 0.02).sum() + _NAMING_RIDGE * np.square(weights - _NAMING_PRIOR).sum()

    naming = minimize(surprise, _NAMING_PRIOR, bounds=[(0, None)] * len(_NAMING_PRIOR)).x.round(3).tolist()
    labelled, rows = {label for scan in scans for label, _ in scan.objects}, []
    for scan in scans:
        for one in scan.testimonies:
            best, traits = one.named(naming)
            if _is_labelled(label := next(iter(best)), labelled):
                rows.append(np.multiply(traits, 1 if scan.shown_by(one.finding.cloud, label) else -1))
    if not rows:
        raise InputError("nothing of the labelled classes was found in these scans")
    signed = np.array(rows)
    start = np.zeros(signed.shape[1])
    bounds = Bounds(np.full(len(start), -np.inf))
    bounds.lb[_DETECTED] = _LEAST_DETECTED
    fitted = minimize(
        lambda weights: _EXISTENCE_RIDGE * weights @ weights - log_expit(signed @ weights).sum(), start, bounds=bounds
    )
    return ScanModel(naming, fitted.x.round(3).tolist())


def write(model: ScanModel, path: Path) -> None:
    write_atomically(path, (json.dumps(asdict(model)) + "\n").encode())


def report(scans: Sequence[LabelledScan], model: ScanModel) -> Iterator[str]:
    labelled = {label for scan in scans for label, _ in scan.objects}
    recalls, verdicts, by_views = defaultdict(list), [], []
    for scan in scans:
        shapeless = {one.finding.cloud for one in scan.testimonies if one.finding.shape is None}
        scores: dict[int, float] = {}
        for found in sorted(model.instances(scan.testimonies), key=lambda one: -one.detection.score):
            label, score = found.detection.label, found.detection.score
            new = [index for index in scan.shown_by(found.cloud, label) if index not in scores][:1]
            scores |= dict.fromkeys(new, score)
            by_views += [found.cloud in shapeless] * len(new)
            verdicts += [(score, bool(new))] * _is_labelled(label, labelled)
        for index, (label, _) in enumerate(scan.objects):
            recalls[label].append((scores.get(index, 0) >= MAP.scanned_shown_at, index in scores))
    recalls["all"] = [one for each in recalls.values() for one in each]
    yield "Class: objects, shown, shown or doubtful"
    for label, each in sorted(recalls.items(), key=lambda entry: -len(entry[1])):
        yield f"{label}: {len(each)}, {', '.join(map(str, np.sum(each, axis=0)))}"
    yield f"Found by views alone: {sum(by_views)} of {len(by_views)}"
    for low in (0.0, 0.25, 0.5, 0.75):
        if right := [right for score, right in verdicts if low < score <= low + 0.25]:
            yield f"Scores of {low} to {low + 0.25}: {percent(right)}% of {len(right)} are right"

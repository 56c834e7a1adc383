"""Weighing a cloud's findings into instances, by the numbers that `python -m training calibrate-scans` fitted."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, logit, softmax

from refer_nodes.classes import priors
from refer_nodes.geometry.boxes import fit_box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.perception.company import at_home
from refer_nodes.perception.findings import Finding, Findings
from refer_nodes.perception.instances import Detection, Instance
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter

SHIPPED = Path(__file__).with_name("scans.json")
_RARE = 0.003  # the least that any one witness can say for a class
_UNSEEN = 0.3  # views that say nothing, which a glimpse is averaged with
_FIRST_WEIGHTS = 0.45, 0.6, 0.4, 0.2, 0.2, 0.3  # of the witnesses, for the labels that neighbours go by
_LABELS = 10  # that an instance keeps
_LEAST_SCORE = 0.03
_TOUCH = 0.06  # metres
_MOSTLY = 0.5
_LEAST_SUPPORT, _USUAL_POINTS = 0.05, 100


def _odds(probability: float) -> float:
    return float(logit(np.clip(probability, 0.02, 0.98)))


def _of_families(shares: np.ndarray, labels: Sequence[str]) -> np.ndarray:
    """For each label, the share of its whole family."""
    family = np.unique([priors.family_of(label) for label in labels], return_inverse=True)[1]
    return np.bincount(family, shares)[family]


@dataclass(frozen=True)
class Testimony:
    """What is said of one finding, as numbers to be weighted."""

    labels: Sequence[str]
    naming: np.ndarray  # (witnesses, labels) log probabilities
    finding: Finding

    @staticmethod
    def of(finding: Finding, floor: float) -> "Testimony":
        classes = priors.classes()
        labels = list(dict.fromkeys([*classes, *(name for found, _ in finding.detections for name in found.evidence)]))
        shape, segmented, named, detected = np.zeros((4, len(labels)))
        if finding.classes is not None:  # what it takes for no class of ours could be any
            shape[: len(finding.classes)] = finding.classes
            shape += (1 - shape.sum()) / len(labels)
        for found, overlap in finding.detections:
            detected[[labels.index(name) for name in found.evidence]] += overlap * np.array([*found.evidence.values()])
        if finding.views:
            segmented[: len(classes)] = (finding.segmented + _UNSEEN / len(classes)) / (finding.views + _UNSEEN)
        if finding.embedding is not None:
            named[: len(classes)] = softmax(finding.names / (finding.views + 1))
        box = fit_box(finding.cloud.points, trim=0.02)
        fits = [priors.could_be_whole(label, box, floor) for label in labels]
        said = [shape, _of_families(shape, labels), segmented, named, detected, fits]
        return Testimony(labels, np.log(np.array(said) + _RARE), finding)

    def shares(self, weights: Sequence[float]) -> np.ndarray:
        return softmax(np.array(weights) @ self.naming)

    def named(self, weights: Sequence[float]) -> tuple[dict[str, float], list[float]]:
        """Its likeliest labels, best first; and what speaks for its being a whole object of the first's family."""
        finding, shape, shares = self.finding, self.finding.shape, self.shares(weights)
        kin = _of_families(shares, self.labels)
        ranked = (index for index in np.argsort(-shares) if priors.prior(self.labels[index]).family != "structure")
        best = {self.labels[index]: float(shares[index]) for index, _ in zip(ranked, range(_LABELS), strict=False)}
        label = max(best, key=lambda name: kin[self.labels.index(name)])
        best = {label: best[label]} | best
        scores = [
            overlap * one.detection.score
            for one, overlap in finding.detections
            if priors.akin(one.detection.label, label)
        ]
        of_shape = [_odds(shape.wholeness), np.log(shape.support + _LEAST_SUPPORT), shape.taken] if shape else [0.0] * 3
        return best, [
            1.0,
            np.log(kin[self.labels.index(label)] + _RARE),
            np.log(len(finding.cloud) / _USUAL_POINTS),
            *(float(priors.has(label, trait)) for trait in ("flat", "bulky")),
            float(shape is None),
            *of_shape,
            np.log1p(sum(scores)),
            np.log1p(finding.views),
        ]


def testimonies(findings: Sequence[Finding], floor: float) -> list[Testimony]:
    """What is said of each alone, and then by the company that it keeps."""
    if not (alone := [Testimony.of(one, floor) for one in findings]):
        return []
    things = np.array([known.family != "structure" for known in priors.classes().values()])
    shares = np.array([one.shares(_FIRST_WEIGHTS)[: len(things)] for one in alone]) * things + 1e-9
    wholes = np.array([one.shape.wholeness * one.shape.support if one.shape else 0.0 for one in findings])
    places = np.array([np.mean(one.cloud.bounds, axis=0)[:2] for one in findings])
    company = at_home(places, shares / shares.sum(axis=1, keepdims=True), wholes * shares.sum(axis=1))
    return [
        replace(one, naming=np.vstack([one.naming, np.pad(odds, (0, len(one.labels) - len(odds)))]))
        for one, odds in zip(alone, company, strict=True)
    ]


@dataclass(frozen=True)
class ScanModel:
    naming: Sequence[float]  # the weight of each witness
    existence: Sequence[float]  # of a logistic regression

    @staticmethod
    def read(path: Path) -> "ScanModel":
        return ScanModel(**json.loads(path.read_text()))

    def instances(self, testimonies: Sequence[Testimony], ignored: Container[str] = ()) -> list[Instance]:
        """The likeliest first. A score is the probability of a whole object of the label's family."""
        found = sorted(map(self._instance, testimonies), key=lambda one: -one.detection.score)
        found = [one for one in found if one.detection.score > _LEAST_SCORE and one.detection.label not in ignored]
        return [one for one in _with_rivals(found) if one.detection.score > _LEAST_SCORE]

    def _instance(self, testimony: Testimony) -> Instance:
        finding, (best, traits) = testimony.finding, testimony.named(self.naming)
        label, score = next(iter(best)), float(expit(np.dot(self.existence, traits)))
        _, frame, box = finding.picture or (0, None, Detection.box)
        return Instance(
            Detection(label, score, box),
            finding.cloud,
            shares={name: share / sum(best.values()) for name, share in best.items()},
            embedding=None if finding.embedding is None else finding.embedding / np.linalg.norm(finding.embedding),
            picture=frame,
        )


def _share_within(first: Instance, second: Instance) -> float:
    return float(np.isfinite(second.cloud.tree.query(first.cloud.points, distance_upper_bound=_TOUCH)[0]).mean())


def _with_rivals(ranked: list[Instance]) -> list[Instance]:
    """Of two readings of one surface, the less likely holds only if the other does not."""
    lows, highs = np.reshape([one.cloud.bounds for one in ranked], (-1, 2, 3)).swapaxes(0, 1)
    result: list[Instance] = []
    for index, one in enumerate(ranked):
        score = one.detection.score
        for other in np.flatnonzero(((lows[:index] < highs[index]) & (highs[:index] > lows[index])).all(axis=1)):
            rival = result[other].detection
            # Part of a chair is no second chair, but part of a couch may be a bag on it.
            either = max if priors.akin(rival.label, one.detection.label) else min
            if either(_share_within(one, ranked[other]), _share_within(ranked[other], one)) > _MOSTLY:
                score *= 1 - rival.score
        result.append(replace(one, detection=replace(one.detection, score=score)))
    return result


@cache
def shipped_model() -> ScanModel:
    return ScanModel.read(SHIPPED)


def by_shape(segment: CloudSegmenter, cloud: Cloud, floor: float) -> list[Instance]:
    """With no views of the cloud."""
    findings = Findings(segment(cloud, floor), segment.config.classes)
    return shipped_model().instances(testimonies(findings.all, floor))

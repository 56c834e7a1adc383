"""Fitting `refer_nodes/perception/labelling.json`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax
from skimage.measure import label as connected
from tqdm import tqdm

from refer_nodes.api import Refer
from refer_nodes.nn.linear import Features, Weights, logits
from refer_nodes.perception.instances import Instance
from refer_nodes.perception.labelling import Labeller
from refer_nodes.perception.naming import ClassEvidence
from refer_nodes.perception.regions import Regions
from training.finding.frames import as_nyu, labels_of, nyu_classes
from training.finding.linear import fitted, logistic, stacked

_PURE = 0.6  # the share of a region's cells that have its commonest label
_WHOLE = (0.2, 0.5)  # mask IoU, between which a region comes to count as whole. Like things that touch share a patch.
_ROWS = 8000
_COMMONNESS = 0.3  # the power by which common classes are sampled less, so that one data set's rooms matter less
_LEAST_SHARE = 0.03
_MISLABELLED = 1e-3


@dataclass(frozen=True)
class _Recorder(Labeller):
    seen: list[tuple[Regions, Features, float | None]] = field(default_factory=list)

    def __call__(
        self, regions: Regions, named: tuple[np.ndarray, np.ndarray] | None, floor: float | None
    ) -> list[Instance]:
        self.seen.append((regions, self.evidence.of_labels(regions, named and named[0], floor), floor))
        return []


@dataclass(frozen=True)
class _Labelled:
    regions: Regions
    features: Features
    floor: float | None
    shares: np.ndarray  # (R, NYU's classes) of each region's cells
    overlaps: np.ndarray  # (R, NYU's classes): its best IoU with a connected patch


def _truth(regions: Regions, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = regions.view.surface.sampled(labels).astype(int)
    patches = connected(labels + 1) - 1
    sizes = np.bincount(patches.ravel())
    is_of = np.eye(len(nyu_classes()) + 1)[labels.ravel()[np.unique(patches, return_index=True)[1]]]
    shared = np.array([np.bincount(patches[mask], minlength=len(sizes)) for mask in regions.masks])
    overlaps = shared / (sizes + regions.cells[:, None] - shared)
    return shared @ is_of / regions.cells[:, None], (overlaps[..., None] * is_of).max(axis=1)


def _fit_labels(frames: Sequence[_Labelled], evidence: ClassEvidence) -> Weights:
    shares = np.concatenate([frame.shares for frame in frames])
    truth, pure = shares.argmax(axis=1), shares.max(axis=1) > _PURE
    cells = np.concatenate([frame.regions.cells for frame in frames])
    weight = pure * np.sqrt(cells) / np.bincount(truth)[truth] ** _COMMONNESS
    chosen = np.random.default_rng(0).choice(len(truth), _ROWS, p=weight / weight.sum())
    rows = np.concatenate([stacked(frame.features) for frame in frames])[chosen]
    right = torch.from_numpy(as_nyu(evidence.names).T[truth[chosen]])
    return fitted(
        list(frames[0].features),
        rows,
        lambda scores: -((scores.softmax(dim=1) * right).sum(dim=1) + _MISLABELLED).log().mean(),
    )


def _fit_wholes(frames: Sequence[_Labelled], evidence: ClassEvidence, labels: Weights) -> Weights:
    nyu = as_nyu(evidence.names)
    checkable = ~nyu[:, -1] & ~evidence.is_structure
    akin = evidence.kin @ nyu[:, :-1] > 0
    rows, truth = [], []
    for frame in frames:
        shares = softmax(logits(labels, frame.features), axis=1)
        features, kept = evidence.of_wholes(frame.regions, shares, frame.floor), checkable & (shares > _LEAST_SHARE)
        kept &= evidence.leads(shares)
        whole = np.interp((frame.overlaps[:, None, :-1] * akin).max(axis=2), _WHOLE, (0, 1))
        rows.append(stacked(features)[kept])
        truth.append((whole * (frame.shares[:, :-1] @ akin.T > 0.5))[kept])
    return logistic(list(features), np.concatenate(rows), np.concatenate(truth))


def fit(folders: Sequence[Path], device: str) -> dict[str, Weights]:
    refer = Refer(device)
    perceiver, frames = refer.pipeline.perceiver, []
    recorder = perceiver.labeller = _Recorder(perceiver.labeller.evidence, {})
    for folder in tqdm(folders, "Frames", leave=False):
        refer.map(folder)
        frames += [_Labelled(*seen, *_truth(seen[0], labels_of(folder))) for seen in recorder.seen]
        recorder.seen.clear()
    labels = _fit_labels(frames, recorder.evidence)
    return {"labels": labels, "wholes": _fit_wholes(frames, recorder.evidence, labels)}

"""Real frames with a class for each pixel: one-frame TUM folders, named by their numbers, each with a `labels.png`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import yaml

from refer_nodes.errors import InputError

_BLOCK = 100  # frames with near numbers show the same rooms


@cache
def nyu_classes() -> dict[str, list[str]]:
    """A pixel's label is a place in this, or beyond its end for any other thing."""
    return yaml.safe_load(Path(__file__).with_name("nyu40.yaml").read_text())


def as_nyu(names: Sequence[str]) -> np.ndarray:
    """(names, NYU's classes and "other") mask."""
    known = np.array([[name in ours for ours in nyu_classes().values()] for name in names])
    return np.column_stack([known, ~known.any(axis=1)])


def is_held_out(frame: Path) -> bool:
    """Every third block."""
    return int(frame.name) // _BLOCK % 3 == 2


def fitting_frames(folder: Path, most: int | None = None) -> list[Path]:
    frames = [path.parent for path in sorted(folder.glob("*/labels.png")) if path.parent.name.isdecimal()]
    if not (frames := [frame for frame in frames if not is_held_out(frame)]):
        raise InputError(f"{folder} holds no numbered folder with a labels.png")
    return frames[:most]


def labels_of(frame: Path) -> np.ndarray:
    labels = cv2.imread(str(frame / "labels.png"), cv2.IMREAD_UNCHANGED)
    if labels is None or labels.ndim != 2:
        raise InputError(f"{frame / 'labels.png'} is no picture of one channel")
    return labels.clip(max=len(nyu_classes()))

"""How often objects of each belief are real, in generated rooms with held-out furniture."""

import random
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from refer_nodes.mapping.association import fitted
from refer_nodes.mapping.models import shipped_models
from training.mapping.detectors import roughened
from training.mapping.fit import Run, existence_rows

_BELIEFS = (0.0, 0.3, 0.5, 0.7, 0.9, 1.0)


def real_by_belief(runs: Iterable[Run]) -> list[tuple[float, int]]:
    """For each band of beliefs, the share that is real and the count."""
    rows = np.concatenate([part for run in runs for part in existence_rows(run, fitted)])
    band = np.digitize(shipped_models().existence(rows[:, :-2]), _BELIEFS[1:-1])
    counts = np.bincount(band, minlength=len(_BELIEFS) - 1)
    return list(
        zip((np.bincount(band, rows[:, -2], len(counts)) / counts.clip(min=1)).tolist(), counts.tolist(), strict=True)
    )


def table(runs: list[Run]) -> str:
    rough = [Run(run.tour, roughened(run.tour, run.views, random.Random(number))) for number, run in enumerate(runs)]
    lines = [["Belief", *(f"{low} to {high}" for low, high in pairwise(_BELIEFS))], ["---"] * len(_BELIEFS)]
    for name, own in (("As rendered", runs), ("With a real camera's faults", rough)):
        lines.append([name, *(f"{share:.0%} of {count}" for share, count in real_by_belief(own))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

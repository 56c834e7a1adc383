"""Timing work, and printing the rows of one Markdown table."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.inputs import RandomWords


@dataclass(frozen=True)
class Setup:
    device: str
    words: RandomWords | None
    recording: Path | None
    queries: Path | None  # JSON lines, each with a "text"
    scan: Path | None = None
    checkout: Path | None = None  # of another commit, to compare with


def each_ms(work: Callable[[Any], object], items: Iterable[Any]) -> list[float]:
    """Results reach the CPU, so a GPU has finished too."""
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - start))
    return times


def median_ms(work: Callable[[], object], repeats: int = 9) -> float:
    """After one call to warm up."""
    return statistics.median(each_ms(lambda _: work(), range(repeats + 1))[1:])


def p95(times: Sequence[float]) -> float:
    return float(np.quantile(times, 0.95))


def process_ms(*command: object) -> float:
    return each_ms(lambda _: subprocess.run(list(map(str, command)), check=True, capture_output=True), [None])[0]


def row(name: str, ours: float, baseline: float | None = None, unit: str = "ms") -> None:
    against = f"{baseline:,.1f} {unit} | {baseline / ours:.1f}×" if baseline else " | "
    print(f"| {name} | {ours:,.1f} {unit} | {against} |", flush=True)

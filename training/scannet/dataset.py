"""A downloaded ScanNet, checked and prepared once into a cache."""

import hashlib
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save
from tqdm import tqdm

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.geometry.cloud import Cloud
from training.scannet.labels import TABLE, read_labels
from training.scannet.scans import GROUPS, Instance, Scan, listed_masks, read_scan, scan_files

_MOST_NAMED = 20


@dataclass(frozen=True)
class ScanNet:
    root: Path  # holds scans/, perhaps scans_test/, and the label table
    cache: Path | None  # with none, every scan is read anew
    predictions: Path | None = None  # a folder of PointGroup's outputs
    workers: int = 0

    @cached_property
    def labels(self) -> dict[str, int]:
        return read_labels(self.root / TABLE)

    def _prediction_list(self, name: str) -> Path | None:
        return self.predictions and self.predictions / f"{name}.txt"

    def is_test(self, name: str) -> bool:
        return GROUPS not in scan_files(self.root, name)

    def sources(self, name: str) -> list[Path]:
        return [*scan_files(self.root, name).values(), self.root / TABLE, *filter(None, [self._prediction_list(name)])]

    def key(self, name: str, *more: Path) -> str:
        """Changes with any of the scan's files."""
        listing = self._prediction_list(name)
        masks = [mask for mask, _, _ in listed_masks(listing) if mask.is_file()] if listing else []
        files = (*self.sources(name), *masks, *more)
        stats = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime) for path in files]
        return f"{name}-{hashlib.sha256(repr(stats).encode()).hexdigest()[:12]}"

    def scan(self, name: str) -> Scan:
        path = self.cache and self.cache / "scans" / f"{self.key(name)}.safetensors"
        if path and path.exists():
            return _load(path)
        scan = read_scan(scan_files(self.root, name), self.labels, self._prediction_list(name))
        if path:
            _save(scan, path)
        return scan

    def prepare(self, names: Iterable[str], work: Callable[[str], object] | None = None) -> None:
        """Reads each scan, or does other `work` on it, and names all the files that are missing or damaged."""
        names = list(dict.fromkeys(names))
        missing = {path: None for name in names for path in self.sources(name) if not path.is_file()}
        _refuse([f"{path} is missing" for path in missing])
        attempt = partial(_problem, work or self.scan)
        with ProcessPoolExecutor(max(1, self.workers)) as pool:
            problems = (pool.map if self.workers > 1 else map)(attempt, names)
            _refuse(list(filter(None, tqdm(problems, "Preparing scans", len(names), leave=False, mininterval=5))))


def _problem(work: Callable[[str], object], name: str) -> str:
    try:
        work(name)
    except InputError as error:
        return str(error)
    return ""


def _refuse(problems: list[str]) -> None:
    if problems:
        more = [f"and {len(problems) - _MOST_NAMED} more"] * (len(problems) > _MOST_NAMED)
        raise InputError("\n  ".join(["the data set cannot be used:", *problems[:_MOST_NAMED], *more]))


def _save(scan: Scan, path: Path) -> None:
    arrays = {"points": scan.cloud.points, "colors": scan.cloud.colors_or_gray, "faces": scan.faces}
    header = {"alignment": json.dumps(scan.aligned_from_raw.tolist())}
    for part, instances in (("objects", scan.objects), ("predicted", scan.predicted)):
        arrays |= {f"{part} {number}": one.vertices.astype(np.int32) for number, one in instances.items()}
        header[part] = json.dumps([(number, one.label, one.nyu40, one.score) for number, one in instances.items()])
    write_atomically(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, header))


def _load(path: Path) -> Scan:
    with safe_open(path, "np") as file:
        header, read = {name: json.loads(value) for name, value in file.metadata().items()}, file.get_tensor
        objects, predicted = (
            {n: Instance(label, nyu40, read(f"{part} {n}"), score) for n, label, nyu40, score in header[part]}
            for part in ("objects", "predicted")
        )
        cloud = Cloud(read("points"), read("colors"))
        return Scan(cloud, read("faces"), np.array(header["alignment"]), objects, predicted)

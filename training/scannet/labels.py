"""ScanNet's label table, and the classes that the benchmarks make of it."""

import csv
from pathlib import Path

from refer_nodes.classes.priors import prior
from refer_nodes.errors import InputError
from refer_nodes.grounding.config import SCANREFER_CLASSES
from training.rooms.kinds import kinds, kinds_named

TABLE = "scannetv2-labels.combined.tsv"
OTHER_FURNITURE, OTHER_PROP = 39, 40
# By NYU40 id.
STRUCTURE = {1: "wall", 2: "floor", 22: "ceiling"}
OTHERS = SCANREFER_CLASSES[-1]
CLASSES = dict(zip((3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 24, 28, 33, 34, 36), SCANREFER_CLASSES, strict=False))


def benchmark_class(nyu40: int) -> str:
    return CLASSES.get(nyu40, OTHERS)


def kind_of(label: str, nyu40: int) -> str:
    """The generator's kind for a ScanNet label, so that networks trained on either have the same classes."""
    for name in (STRUCTURE.get(nyu40, label), prior(label).name, CLASSES.get(nyu40, "")):
        if name in kinds() or kinds_named(name):
            return name if name in kinds() else min(kinds_named(name))
    return "object"


def read_labels(path: Path) -> dict[str, int]:
    """Each raw label's NYU40 id."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            return {row["raw_category"]: int(row["nyu40id"]) for row in csv.DictReader(lines, delimiter="\t")}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is not ScanNet's label table, with raw_category and nyu40id: {error}") from error

"""Options that several commands share."""

from __future__ import annotations

import argparse
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from training.rendering.furniture import DEBIAN_FOLDER
from training.rendering.library import MeshLibrary
from training.schedule import Schedule

if TYPE_CHECKING:
    from training.scannet.dataset import ScanNet

Args = argparse.Namespace
# A run may be resumed with other values of these.
_FREE = frozenset({"run", "out", "export", "device", "workers", "steps", "epochs", "cache", "precision"})
_OF_SCANNET = ("scenes", "descriptions", "predictions", "viewpoints")


def path(text: str) -> Path:
    return Path(text).expanduser()


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def positive(text: str) -> int:
    return count(str(int(text) - 1)) + 1


def rate(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def mapping(text: str) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(text))
    except yaml.YAMLError as error:
        raise ValueError(text) from error


@dataclass(frozen=True)
class Commands:
    parsers: Any  # argparse's sub-parsers

    def add(self, name: str, run: Callable[[Args], object], summary: str) -> argparse.ArgumentParser:
        """What `run` returns is printed."""
        sub = self.parsers.add_parser(
            name, help=summary, description=summary, formatter_class=argparse.ArgumentDefaultsHelpFormatter
        )
        sub.set_defaults(run=run)
        sub.add_argument("--device", default="auto", help="auto, cpu or cuda")
        sub.add_argument("--furniture", type=path, default=DEBIAN_FOLDER, help="folder of Sweet Home 3D libraries")
        return sub

    def add_run(
        self, name: str, train: Callable[[Args], Path], summary: str, steps: int, learning_rate: float = 3e-3
    ) -> argparse.ArgumentParser:
        def run(args: Args) -> Path:
            if not getattr(args, "scannet", None) and (given := next(filter(vars(args).get, _OF_SCANNET), None)):
                raise InputError(f"--{given} needs --scannet")
            _claim_folder(args)
            result = train(args)
            if args.export:
                write_atomically(args.export, result.read_bytes())
            return args.export or result

        sub = self.add(name, run, summary)
        option = sub.add_argument
        option(
            "--out", type=path, default=Path("runs", name), help="for logs, weights and the checkpoint to resume from"
        )
        option("--export", type=path, help="where to put a copy of the finished weights")
        add_schedule(sub, steps, learning_rate)
        option("--epochs", type=count, default=0, help="passes over a data set, in place of --steps")
        option("--checkpoint-steps", type=positive, default=250, help="between checkpoints")
        optimizers = "adamw", "muon", "adam"
        option("--optimizer", choices=optimizers, default="adamw", help="adam has no warm-up, and takes --decay")
        option("--weight-decay", type=rate, default=0.02, help="the optimizer's")
        option("--decay", type=rate, default=1.0, help="of adam's learning rate, each --decay-epochs")
        option("--decay-epochs", type=positive, default=10, help="see --decay")
        option("--workers", type=count, default=0, help="processes that prepare data and make batches")
        option("--devices", type=positive, default=1, help="GPUs, or CPU processes, on each machine")
        option("--machines", type=positive, default=1, help="each runs the same command; see docs/training.md")
        option("--precision", choices=("auto", "32-true", "bf16-mixed"), default="auto", help="auto: mixed on a GPU")
        option("--network", type=mapping, default={}, help="changes to the preset, as YAML: '{dim: 256}'")
        return sub


class _Steps(argparse.Action):
    """Of --steps and --epochs the later counts, so that a command line overrides a configuration."""

    def __call__(self, parser: argparse.ArgumentParser, args: Args, value: Any, option: str | None = None) -> None:
        args.steps, args.epochs = value, 0


def add_schedule(sub: argparse.ArgumentParser, steps: int, learning_rate: float) -> None:
    sub.add_argument("--steps", type=positive, default=steps, action=_Steps, help="batches to train on")
    sub.add_argument("--batch", type=count, default=0, help="size, in each process; 0 for the model's usual one")
    sub.add_argument("--learning-rate", type=rate, default=learning_rate, help="at its peak")
    sub.add_argument("--seed", type=int, default=0, help="of the data and the first weights")


def held_out(args: Args) -> MeshLibrary:
    return MeshLibrary(args.furniture, lambda model: model.held_out)


def schedule(args: Args) -> Schedule:
    return Schedule(**{field.name: getattr(args, field.name) for field in fields(Schedule) if field.name in args})


def _claim_folder(args: Args) -> None:
    """A checkpoint that other options made would be resumed as if it were this run's."""
    options = json.loads(json.dumps({key: value for key, value in vars(args).items() if key not in _FREE}, default=str))
    record = args.out / "options.json"
    if record.exists() and (args.out / "last.ckpt").exists():
        before = json.loads(record.read_text())
        if changed := [f"{key} was {value}" for key, value in before.items() if options.get(key, value) != value]:
            raise InputError(f"{args.out} holds a run in which {', '.join(changed)}: give another --out")
    write_atomically(record, json.dumps(options, indent=1).encode())


def add_scannet(sub: argparse.ArgumentParser, *parts: str, required: bool = False) -> None:
    """`parts` may hold "descriptions", "instances" and "viewpoints"."""
    option = sub.add_argument_group("ScanNet").add_argument
    option("--scannet", type=path, required=required, help="the folder that holds scans/ and the label table")
    option("--scenes", type=path, help="a split: a text file with a scan's name on each line")
    option("--cache", type=path, default=Path("runs/scannet"), help="for what is prepared")
    if "descriptions" in parts:
        option("--descriptions", type=path, help="ScanRefer's JSON, or the CSV of Nr3D or Sr3D")
    if "instances" in parts:
        option("--predictions", type=path, help="folder of PointGroup's outputs")
        choices = ("true", "true-masks", "predicted")
        option("--instances", choices=choices, default="true", help="true-masks have predicted labels")
    if "viewpoints" in parts:
        option("--viewpoints", type=path, help="ScanRefer's annotated_cameras folder")
    if required:
        option("--workers", type=count, default=0, help="processes that prepare scans")


def needed(args: Args, name: str) -> Path:
    if not getattr(args, name):
        raise InputError(f"with --scannet, this also needs --{name}")
    return getattr(args, name)


def scannet(args: Args) -> ScanNet:
    from training.scannet.dataset import ScanNet

    predictions = args.predictions if getattr(args, "instances", "true") != "true" else None
    return ScanNet(args.scannet, args.cache, predictions, args.workers)

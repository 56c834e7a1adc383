"""The commands that fit and score how a cloud's findings are weighed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from refer_nodes.perception.scan_model import SHIPPED, ScanModel
from training.commands.options import Args, Commands, path

if TYPE_CHECKING:
    from training.pointgroup.calibrate import LabelledScan


def _scans(args: Args) -> list[LabelledScan]:
    from refer_nodes.perception.config import PerceptionConfig
    from refer_nodes.perception.perceiver import Perceiver
    from training.pointgroup.calibrate import perceived, read_objects

    objects = {
        scan: boxes
        for scan, boxes in read_objects(args.queries).items()
        if scan.name.startswith(tuple(args.only or [""])) and not scan.name.startswith(tuple(args.without))
    }
    config = PerceptionConfig(pointgroup_weights=str(args.weights or ""), cloud_views=not args.no_views)
    return perceived(objects, Perceiver(config, args.device))


def _calibrate(args: Args) -> str:
    from training.pointgroup.calibrate import fit, report, write

    write(model := fit(scans := _scans(args)), args.model)
    return "\n".join(report(scans, model))


def _evaluate(args: Args) -> str:
    from training.pointgroup.calibrate import report

    return "\n".join(report(_scans(args), ScanModel.read(args.model)))


def add_commands(commands: Commands) -> None:
    fit = commands.add("calibrate-scans", _calibrate, "Fit the names and scores of objects in clouds, on real scans.")
    judge = commands.add("evaluate-scans", _evaluate, "Count the objects of each class that are found in real scans.")
    for option in (fit.add_argument, judge.add_argument):
        option("queries", type=path, nargs="+", help='JSON lines of {"scene", "label", "target_boxes"}')
        option("--only", nargs="+", default=[], metavar="NAME", help="scans whose files' names begin so")
        option("--without", nargs="+", default=[], metavar="NAME", help="scans to leave out, likewise")
        option("--model", type=path, default=SHIPPED, help="the file of fitted numbers")
        option("--weights", type=path, help="PointGroup's; the shipped ones if not given")
        option("--no-views", action="store_true", help="geometry alone")

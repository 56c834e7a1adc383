"""The commands that fit and score how a cloud's findings are weighed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from refer_nodes.nn.weights import SHIPPED as WEIGHTS
from refer_nodes.perception.scan_model import SHIPPED, ScanModel
from training.commands.options import Args, Commands, path, positive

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


def _descriptions(args: Args) -> str:
    from training.pointgroup.descriptions import write_descriptions

    return f"Wrote {write_descriptions(args.queries, args.scans, args.suffix, args.out)} descriptions to {args.out}"


def _company(args: Args) -> Path:
    from training.pointgroup.company import count_company

    return count_company(args.rooms, args.out)


def add_commands(commands: Commands) -> None:
    company = commands.add("company", _company, "Count which classes stand near each other in generated rooms.")
    company.add_argument("--rooms", type=positive, default=1200, help="rooms to generate")
    company.add_argument("--out", type=path, default=WEIGHTS / "company.safetensors", help="the file to write")
    said = commands.add("scan-descriptions", _descriptions, "Turn queries of object lists into queries of scans.")
    said.add_argument("queries", type=path, nargs="+", help='JSON lines of {"scene", "text", "target_id"}')
    said.add_argument("--scans", type=path, required=True, help="a folder of clouds, named as the lists are")
    said.add_argument("--suffix", default=".ply", help="of the clouds' names")
    said.add_argument("--out", type=path, default=Path("runs/scan-descriptions.jsonl"), help="the file to write")
    fit = commands.add("calibrate-scans", _calibrate, "Fit the names and scores of objects in clouds, on real scans.")
    judge = commands.add("evaluate-scans", _evaluate, "Count the objects of each class that are found in real scans.")
    for option in (fit.add_argument, judge.add_argument):
        option("queries", type=path, nargs="+", help='JSON lines of {"scene", "label", "target_boxes"}')
        option("--only", nargs="+", default=[], metavar="NAME", help="scans whose files' names begin so")
        option("--without", nargs="+", default=[], metavar="NAME", help="scans to leave out, likewise")
        option("--model", type=path, default=SHIPPED, help="the file of fitted numbers")
        option("--weights", type=path, help="PointGroup's; the shipped ones if not given")
        option("--no-views", action="store_true", help="geometry alone")

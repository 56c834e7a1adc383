"""The commands that work on ScanNet."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from refer_nodes.errors import InputError
from refer_nodes.grounding.config import GrounderConfig
from training.commands.options import Args, Commands, add_scannet, count, needed, path, positive, scannet, schedule
from training.rendering.library import MeshLibrary

if TYPE_CHECKING:
    from training.scannet.dataset import ScanNet
    from training.scannet.descriptions import Utterance
    from training.scannet.grounding import Task
    from training.scannet.views import View


def split(args: Args) -> tuple[ScanNet, list[str]]:
    from training.scannet.descriptions import read_scene_list

    if not (names := read_scene_list(needed(args, "scenes"))):
        raise InputError(f"{args.scenes} names no scans")
    return scannet(args), names


def _utterances(args: Args) -> list[Utterance]:
    from training.scannet.descriptions import read_utterances

    if needed(args, "descriptions").suffix.lower() == ".csv" and not args.scenes:
        raise InputError("Nr3D and Sr3D hold training and validation scans in one file: name the split with --scenes")
    return read_utterances(args.descriptions, args.scenes)


def views(args: Args, size: tuple[int, int], utterances: list[Utterance] | None = None) -> list[View]:
    from training.scannet.views import Views

    utterances = utterances or _utterances(args)
    found = Views(scannet(args), needed(args, "viewpoints"), size).of(utterances)
    if lacking := len(utterances) - len(found):
        print(f"{lacking} of {len(utterances)} descriptions have no viewpoint, and get no view.")
    return found


def _task(args: Args) -> Task:
    from training.scannet.grounding import Task

    return Task(scannet(args), _utterances(args), args.instances)


def train_grounder(args: Args, config: GrounderConfig) -> Path:
    from refer_nodes.grounding.grounder import word_vectors
    from training.grounder.train import first_network, fit_grounder
    from training.scannet.grounding import scan_batches

    task, network = _task(args), first_network(config, args.seed, args.start_from)
    if network.ap and config.open_vocabulary:
        if not args.start_from:
            raise InputError(
                "the robot presets are fine-tuned: give --start-from refer_nodes/weights/grounder.safetensors"
            )
        network.ap.encoder.requires_grad_(False)
    batches = scan_batches(task, network, word_vectors(config, args.glove), schedule(args), args.per_scan, args.out)
    return fit_grounder(network, batches, schedule(args).over(len(batches)), args.out)


def _prepare(args: Args) -> str:
    args.instances = "predicted" if args.predictions else args.instances  # so that what is given is checked
    if args.viewpoints:
        return f"{len(views(args, (args.height, args.width)))} views are ready under {args.cache}"
    data, names = (scannet(args), [one.scene for one in _utterances(args)]) if args.descriptions else split(args)
    data.prepare(names)
    return f"{len(set(names))} scans are ready under {args.cache}"


def _segment(args: Args) -> str:
    from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
    from training.scannet.perception import segment_scans

    data, names = split(args)
    written = segment_scans(data, names, CloudSegmenter(args.weights, args.device), args.out)
    kept = f" {len(names) - written} had outputs there already, which stay: for other weights, give another --out."
    return f"Wrote {written} scans' instances to {args.out}." + kept * (written < len(names))


def _benchmark_grounder(args: Args) -> str:
    from refer_nodes.grounding.grounder import Grounder
    from training.scannet.benchmark import report

    return report(_task(args), Grounder(args.weights, args.device, args.glove), args.out, args.cases)


def _benchmark_captioner(args: Args) -> str:
    from refer_nodes.captioning.paper.captioner import PaperCaptioner
    from training.scannet.captioning import report

    captioner = PaperCaptioner(args.weights, args.device)
    utterances = _utterances(args)
    seen = views(args, captioner.config.image_size, utterances)
    return report(captioner, seen, utterances, args.true_boxes, args.out, args.cases)


def _export(args: Args) -> Path:
    from training.scannet.export import export_rooms

    library = MeshLibrary(args.furniture if args.with_furniture else None)
    export_rooms(args.folder, args.rooms, args.descriptions, library, args.edge, args.seed)
    return args.folder


def add_commands(commands: Commands) -> None:
    prepare = commands.add("prepare", _prepare, "Check and cache scans; with --viewpoints, also render them.")
    add_scannet(prepare, "descriptions", "instances", "viewpoints", required=True)
    prepare.add_argument("--height", type=positive, default=480, help="of the views")
    prepare.add_argument("--width", type=positive, default=640, help="of the views")

    segment = commands.add("segment-scans", _segment, "Write our PointGroup's instances, in its authors' format.")
    add_scannet(segment, required=True)
    segment.add_argument("--out", type=path, default=Path("runs/predictions"), help="the folder to write")
    grounder = commands.add("benchmark-grounder", _benchmark_grounder, "Score a grounder on ScanRefer, Nr3D or Sr3D.")
    add_scannet(grounder, "descriptions", "instances", required=True)
    grounder.add_argument("--glove", type=path, help="GloVe text file, for the paper presets")
    for sub in (segment, grounder):
        sub.add_argument("--weights", type=path, help="the shipped ones if not given")
    captioner = commands.add("benchmark-captioner", _benchmark_captioner, "Score RGBD2Cap on ScanRefer's viewpoints.")
    add_scannet(captioner, "descriptions", "viewpoints", required=True)
    captioner.add_argument("--weights", type=path, required=True, help="of a paper preset")
    captioner.add_argument("--true-boxes", action="store_true", help="caption the true boxes, not detections")
    for name, sub in (("grounder", grounder), ("captioner", captioner)):
        sub.add_argument("--out", type=path, default=Path(f"runs/benchmark-{name}"), help="the folder to write")
        sub.add_argument("--cases", type=count, default=12, help="right cases to draw, and as many wrong ones")

    export = commands.add("export-rooms", _export, "Write generated rooms in the data sets' formats.")
    export.add_argument("folder", type=path, help="a new or empty one")
    export.add_argument("--rooms", type=positive, default=50, help="every fifth is for validation")
    export.add_argument("--descriptions", type=positive, default=200, help="to try in each room")
    export.add_argument("--edge", type=float, choices=(0.05, 0.1, 0.2, 0.4), default=0.1, help="longest, in metres")
    export.add_argument("--with-furniture", action="store_true", help="use the library's models, not plain shapes")
    export.add_argument("--seed", type=int, default=0, help="of the rooms")

"""The commands that make weights."""

from pathlib import Path

from refer_nodes.captioning.paper.config import PRESETS as CAPTIONER_PRESETS
from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.grounding.config import PRESETS
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.weights import SHIPPED
from training.commands import scannet as on_scans
from training.commands.options import Args, Commands, add_scannet, add_schedule, path, positive, rate, schedule
from training.rendering.library import MeshLibrary
from training.report import percent
from training.schedule import Schedule


def _endless(args: Args) -> Schedule:
    if args.epochs:
        raise InputError("this run generates its batches as it goes, and has no epochs: give --steps")
    return schedule(args)


def _shapes(args: Args) -> Path:
    from training.grounder.shapes import train_shapes

    if args.network:
        raise InputError("shapes takes no --network: its encoder is the robot preset's")
    train_shapes(MeshLibrary(args.furniture), _endless(args), args.out).save(args.out / "bank.pt")
    return args.out / "bank.pt"


def _grounder(args: Args) -> Path:
    from training.grounder.shapes import ShapeBank
    from training.grounder.train import train_grounder

    config = schedule(args).configured(PRESETS[args.preset], InstanceRefer)
    if args.scannet:
        return on_scans.train_grounder(args, config)
    if not args.shapes.is_file():
        raise InputError(f"there is no {args.shapes}: run `python -m training shapes` first")
    more = args.glove, args.thor_layouts, args.start_from, args.drills
    return train_grounder(config, _endless(args), ShapeBank.load(args.shapes), args.out, *more)


def _average(args: Args) -> Path:
    from training.grounder.average import average_weights

    average_weights([args.first, args.second], args.out)
    return args.out


def _parser(args: Args) -> Path:
    from training.dialogue.train import train_parser

    return train_parser(_endless(args), args.utterances, args.out)


def _captioner(args: Args) -> Path:
    from training.captioner.train import train_captioner

    return train_captioner(MeshLibrary(args.furniture), _endless(args), args.rooms, args.out)


def _paper_captioner(args: Args) -> Path:
    from training.captioner.paper import train_paper_captioner
    from training.scannet.captioning import train_on_views

    config = schedule(args).configured(CAPTIONER_PRESETS[args.preset])
    if args.scannet:
        return train_on_views(config, on_scans.views(args, config.image_size), schedule(args), args.out)
    return train_paper_captioner(config, MeshLibrary(args.furniture), schedule(args), args.rooms, args.out)


def _segmenter(args: Args) -> Path:
    from training.scannet.perception import segmenter_examples
    from training.segmenter.train import fit_segmenter, train_segmenter

    if args.scannet:
        return fit_segmenter(segmenter_examples(*on_scans.split(args), args.device, args.out), schedule(args), args.out)
    return train_segmenter(MeshLibrary(args.furniture), schedule(args), args.rooms, args.out)


def _pointgroup(args: Args) -> Path:
    from training.pointgroup.train import fit_pointgroup, train_pointgroup
    from training.scannet.perception import pointgroup_examples

    if args.scannet:
        scans = pointgroup_examples(*on_scans.split(args), args.out)
        return fit_pointgroup(scans, schedule(args), args.out, args.start_from)
    return train_pointgroup(MeshLibrary(args.furniture), schedule(args), args.rooms, args.out, args.start_from)


def _scan_up(args: Args) -> Path:
    from training.scan_up import train_scan_up

    return train_scan_up(MeshLibrary(args.furniture), _endless(args), args.rooms, args.out)


def _names(args: Args) -> Path:
    from safetensors.numpy import save

    from refer_nodes.classes.priors import classes
    from refer_nodes.nn.phrases import PhraseVectors
    from refer_nodes.nn.pins import NAMER

    tower, names = PhraseVectors(exact=True), [name for one in classes().values() for name in (one.name, *one.also)]
    write_atomically(args.out, save({name: tower.read(name).astype("float16") for name in names}, {"model": NAMER}))
    return args.out


def _adapt(args: Args) -> str:
    from refer_nodes.inputs import InputOptions, open_input
    from refer_nodes.scene import Scene
    from training.grounder.adapt import adapt
    from training.grounder.notes import read_notes

    if not isinstance(scene := open_input(args.map, InputOptions()), Scene):
        raise InputError(f"{args.map} is no saved map or object list: make one with `refer3d map`")
    result = adapt(scene, read_notes(args.descriptions, scene), args.start_from, schedule(args), args.out)
    worse = " That is worse: more descriptions may help." * (sum(result.after) < sum(result.before))
    return (
        f"Trained on {result.trained} descriptions, and held out {len(result.before)}.\n"
        f"Of those, {percent(result.before)}% were right before, and {percent(result.after)}% after.{worse}\n"
    ) + (f"Load {args.out} as the grounder's `weights`." if result.written else f"{args.out} is left as it was.")


def _demo_recording(args: Args) -> None:
    from training.demo_recording import write_demo

    write_demo(args.furniture, args.out)


def add_commands(commands: Commands) -> None:
    commands.add_run(
        "shapes", _shapes, "Train AP's sparse encoder, and cache its outputs for the grounder.", 1000, 4e-3
    )

    grounder = commands.add_run("grounder", _grounder, "Train InstanceRefer on generated rooms or on ScanNet.", 9000)
    option = grounder.add_argument
    option("--preset", choices=PRESETS, default="robot", metavar="NAME", help=", ".join(PRESETS))
    option("--shapes", type=path, default=Path("runs/shapes/bank.pt"), help="what the shapes command wrote")
    option("--thor-layouts", type=path, help="folder of iTHOR layouts, to train on beside generated rooms")
    option("--drills", type=rate, default=0.0, help="share of bare shape and bearing descriptions")
    option("--start-from", type=path, help="weights to continue from")
    option("--glove", type=path, help="GloVe text file, for the paper presets")
    option("--per-scan", type=positive, default=8, help="descriptions of a batch that share one scan's encoding")
    add_scannet(grounder, "descriptions", "instances")

    average = commands.add("average", _average, "Write the mean of two stages of a grounder's training.")
    for name in ("--first", "--second", "--out"):
        average.add_argument(name, type=path, required=True, help="a weight file")

    parser = commands.add_run("parser", _parser, "Train the parser of requests on generated ones.", 4000)
    parser.add_argument("--utterances", type=positive, default=70_000, help="to generate")

    captioner = commands.add_run("captioner", _captioner, "Render rooms, and train RGBD2Cap on them.", 2500)
    paper = commands.add_run("paper-captioner", _paper_captioner, "Train RGBD2Cap as published.", 700, 2e-3)
    paper.add_argument("--preset", choices=CAPTIONER_PRESETS, default="paper-small", help="the sizes, or an ablation")
    add_scannet(paper, "descriptions", "viewpoints")
    segmenter = commands.add_run("segmenter", _segmenter, "Train the RGB-D segmenter on rendered rooms or scans.", 4000)
    pointgroup = commands.add_run("pointgroup", _pointgroup, "Train PointGroup. Its --batch is in points.", 10000)
    pointgroup.add_argument("--start-from", type=path, help="weights to continue from")
    for sub in (segmenter, pointgroup):
        add_scannet(sub)
    for sub, rooms in ((captioner, 200), (paper, 120), (segmenter, 600), (pointgroup, 300)):
        sub.add_argument("--rooms", type=positive, default=rooms, help="rooms to generate")

    scan_up = commands.add_run("scan-up", _scan_up, "Train the network that finds a scan's up.", 3000, 2e-3)
    scan_up.add_argument("--rooms", type=positive, default=240, help="rooms to generate")

    names = commands.add("names", _names, "Encode the names in classes.yaml for the namer.")
    names.add_argument("--out", type=path, default=SHIPPED / "names.safetensors", help="the file to write")
    adapt = commands.add("adapt", _adapt, "Fine-tune the grounder on your own descriptions of a saved map.")
    adapt.add_argument("map", type=path, help="a saved map, or an object list")
    adapt.add_argument("descriptions", type=path, help="CSV or JSON Lines, with `text` and `id`")
    adapt.add_argument("--out", type=path, default=Path("runs/adapted.safetensors"), help="the weights to write")
    adapt.add_argument("--start-from", type=path, help="the shipped weights if not given")
    add_schedule(adapt, 200, 1e-3)
    demo = commands.add("demo-recording", _demo_recording, "Render the recording that `refer3d demo` replays.")
    demo.add_argument("--out", type=path, default=Path("refer_nodes/demo/room.mcap"), help="the bag to write")

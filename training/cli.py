"""`python -m training`."""

import argparse
import sys
from pathlib import Path

from refer_nodes.captioning.paper.config import PRESETS as CAPTIONER_PRESETS
from refer_nodes.errors import InputError
from refer_nodes.grounding.config import PRESETS
from refer_nodes.nn.weights import SHIPPED
from training.fit import Schedule
from training.rendering.furniture import DEBIAN_FOLDER
from training.rendering.library import MeshLibrary


def _schedule(args: argparse.Namespace) -> Schedule:
    return Schedule(args.steps, args.learning_rate, args.seed, args.device, args.workers)


def _shapes(args: argparse.Namespace) -> None:
    from training.grounder.shapes import train_shapes

    train_shapes(MeshLibrary(args.furniture), _schedule(args), args.out).save(args.out / "bank.pt")
    print(args.out / "bank.pt")


def _grounder(args: argparse.Namespace) -> None:
    from training.grounder.shapes import ShapeBank
    from training.grounder.train import train_grounder

    if not args.shapes.is_file():
        raise InputError(f"there is no {args.shapes}: run `python -m training shapes` first")
    bank = ShapeBank.load(args.shapes)
    print(
        train_grounder(
            PRESETS[args.preset],
            _schedule(args),
            bank,
            args.out,
            args.glove,
            args.thor_layouts,
            args.start_from,
            args.drills,
        )
    )


def _captioner(args: argparse.Namespace) -> None:
    from training.captioner.train import train_captioner

    print(train_captioner(MeshLibrary(args.furniture), _schedule(args), args.rooms, args.out))


def _paper_captioner(args: argparse.Namespace) -> None:
    from training.captioner.paper import train_paper_captioner

    library = MeshLibrary(args.furniture)
    print(train_paper_captioner(CAPTIONER_PRESETS[args.preset], library, _schedule(args), args.rooms, args.out))


def _segmenter(args: argparse.Namespace) -> None:
    from training.segmenter.train import train_segmenter

    print(train_segmenter(MeshLibrary(args.furniture), _schedule(args), args.rooms, args.out))


def _pointgroup(args: argparse.Namespace) -> None:
    from training.pointgroup.train import train_pointgroup

    print(train_pointgroup(MeshLibrary(args.furniture), _schedule(args), args.rooms, args.out))


def _names(args: argparse.Namespace) -> None:
    from safetensors.torch import save

    from refer_nodes.files import write_atomically
    from refer_nodes.perception.config import PerceptionConfig
    from refer_nodes.perception.namer import name_vectors
    from refer_nodes.perception.priors import classes

    model = PerceptionConfig().namer
    vectors = name_vectors(model, [name for known in classes().values() for name in (known.name, *known.also)])
    write_atomically(args.out, save({name: vector.half() for name, vector in vectors.items()}, {"model": model}))


def _evaluate_grounder(args: argparse.Namespace) -> None:
    from training.grounder.evaluate import report

    report(args.queries, args.weights, args.device, args.glove, args.rooms, args.disturb)


def _evaluate_captioner(args: argparse.Namespace) -> None:
    from training.captioner.evaluate import report

    report(
        MeshLibrary(args.furniture, lambda model: model.held_out),
        args.weights,
        args.device,
        args.rooms,
        args.true_boxes,
    )


def _evaluate_perception(args: argparse.Namespace) -> None:
    from training.evaluate_perception import report

    report(MeshLibrary(args.furniture, lambda model: model.held_out), args.device, args.rooms, args.input, args.seed)


def _demo_recording(args: argparse.Namespace) -> None:
    from training.demo_recording import write_demo

    write_demo(args.furniture, args.out)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training", description="Train and evaluate the models of refer_nodes."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: object, summary: str, steps: int = 0, learning_rate: float = 3e-3
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary, formatter_class=argparse.ArgumentDefaultsHelpFormatter
        )
        sub.set_defaults(run=run)
        sub.add_argument("--device", default="auto", help="auto, cpu or cuda")
        sub.add_argument("--furniture", type=Path, default=DEBIAN_FOLDER, help="folder of Sweet Home 3D libraries")
        if steps:
            sub.add_argument(
                "--out",
                type=Path,
                default=Path("runs") / name,
                help="for logs, weights and the checkpoint that a rerun resumes from",
            )
            sub.add_argument("--steps", type=int, default=steps, help="batches to train on")
            sub.add_argument("--learning-rate", type=float, default=learning_rate, help="at its peak")
            sub.add_argument("--seed", type=int, default=0, help="of the data and the first weights")
            sub.add_argument("--workers", type=int, default=0, help="processes that generate batches")
        return sub

    command("shapes", _shapes, "Train AP's sparse encoder, and cache its outputs for the grounder.", 1000, 4e-3)
    grounder = command("grounder", _grounder, "Train InstanceRefer on generated rooms.", 9000)
    grounder.add_argument("--preset", choices=PRESETS, default="robot", metavar="NAME", help=", ".join(PRESETS))
    grounder.add_argument(
        "--shapes", type=Path, default=Path("runs/shapes/bank.pt"), help="what the shapes command wrote"
    )
    grounder.add_argument(
        "--thor-layouts", type=Path, help="folder of iTHOR layouts, to train on beside generated rooms"
    )
    grounder.add_argument("--drills", type=float, default=0.0, help="share of bare shape and bearing descriptions")
    grounder.add_argument("--start-from", type=Path, help="weights to continue from")
    captioner = command("captioner", _captioner, "Render rooms, and train RGBD2Cap on them.", 2500)
    captioner.add_argument("--rooms", type=int, default=200, help="rooms to render")
    paper = command("paper-captioner", _paper_captioner, "Train RGBD2Cap as published, detector and all.", 700, 2e-3)
    paper.add_argument("--preset", choices=CAPTIONER_PRESETS, default="paper-small", help="the sizes, or an ablation")
    paper.add_argument("--rooms", type=int, default=120, help="rooms to render")
    segmenter = command("segmenter", _segmenter, "Render varied rooms, and train the RGB-D segmenter on them.", 4000)
    segmenter.add_argument("--rooms", type=int, default=600, help="rooms to render")
    pointgroup = command("pointgroup", _pointgroup, "Scan generated rooms, and train PointGroup on them.", 10000)
    pointgroup.add_argument("--rooms", type=int, default=300, help="rooms to scan")
    names = command("names", _names, "Encode the names in classes.yaml for the namer.")
    names.add_argument("--out", type=Path, default=SHIPPED / "names.safetensors", help="the file to write")

    judge = command(
        "evaluate-grounder", _evaluate_grounder, "Score a grounder on labelled descriptions of object lists."
    )
    judge.add_argument("queries", type=Path, nargs="+", help='JSON lines of {"scene", "text", "target_id"}')
    judge.add_argument("--rooms", choices=("all", "read", "unread"), default="all", help="see docs/results.md")
    judge.add_argument(
        "--disturb",
        choices=("none", "move", "relabel"),
        default="none",
        help="turn and shift each room, or swap a fifth of its labels",
    )
    reader = command(
        "evaluate-captioner", _evaluate_captioner, "Judge captions of rendered rooms with held-out furniture."
    )
    reader.add_argument("--rooms", type=int, default=30, help="rooms to render, with two frames of each")
    reader.add_argument("--true-boxes", action="store_true", help="caption the true objects, not those perceived")
    for sub in (grounder, judge):
        sub.add_argument("--glove", type=Path, help="GloVe text file, for the paper presets")
    for sub in (judge, reader):
        sub.add_argument("--weights", type=Path, help="the shipped ones if not given")
    looker = command("evaluate-perception", _evaluate_perception, "Map rendered rooms with held-out furniture.")
    looker.add_argument("--rooms", type=int, default=8, help="rooms to render")
    looker.add_argument("--seed", type=int, default=0, help="of the rooms")
    looker.add_argument("--input", choices=("rgbd", "cloud-views", "cloud-pointgroup", "colourless"), default="rgbd")
    demo = command("demo-recording", _demo_recording, "Render the recording that `refer3d demo` replays.")
    demo.add_argument("--out", type=Path, default=Path("refer_nodes/demo/room.mcap"), help="the bag to write")
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except InputError as error:
        print(f"training: {error}", file=sys.stderr)
        return 2
    return 0

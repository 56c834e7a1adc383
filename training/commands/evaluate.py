"""The commands that score weights on object lists, in generated rooms and in AI2-THOR."""

from pathlib import Path

from refer_nodes.errors import InputError
from training.commands.options import Args, Commands, held_out, path, positive

_ITHOR_SCENES = [f"FloorPlan{kind + number}" for kind in (0, 200, 300, 400) for number in (26, 27, 28)]


def _grounder(args: Args) -> None:
    from refer_nodes.grounding.grounder import Grounder
    from training.grounder.evaluate import report, silence

    grounder = Grounder(args.weights, args.device, args.glove, eager=bool(args.without))
    if args.without:
        try:
            silence(grounder.network, args.without)
        except AttributeError as error:
            raise InputError(f"these weights have no {args.without} to go without") from error
    report(args.queries, grounder, args.rooms, args.disturb)


def _captioner(args: Args) -> None:
    from training.captioner.evaluate import report

    report(held_out(args), args.weights, args.device, args.rooms, args.true_boxes)


def _perception(args: Args) -> None:
    from training.evaluate_perception import report

    report(held_out(args), args.device, args.rooms, args.input, args.seed)


def _thor(args: Args) -> str:
    from training.thor.evaluate import Evaluation
    from training.thor.stand_in import write_executable
    from training.thor.summary import write_report

    if malformed := [word for word in args.launch if ":=" not in word]:
        raise InputError(f"--launch takes name:=value, not {malformed[0]!r}")
    launch = {"device": args.device} | dict(word.split(":=", 1) for word in args.launch)
    if args.stand_in:
        furniture = args.furniture if args.furniture.is_dir() else None
        launch |= {"executable": str(write_executable(args.out / "stand-in", furniture)), "x_display": ":0"}
    scenes = args.scenes or ([f"Generated{number}" for number in range(10)] if args.stand_in else _ITHOR_SCENES)
    episodes = Evaluation(launch, args.questions, args.seed, args.true_instances, args.record).run(scenes, args.out)
    world = "generated rooms in the stand-in" if args.stand_in else "AI2-THOR"
    return write_report(episodes, f"{world}, {'true' if args.true_instances else 'perceived'} objects", args.out)


def add_commands(commands: Commands) -> None:
    judge = commands.add("evaluate-grounder", _grounder, "Score a grounder on labelled descriptions of object lists.")
    judge.add_argument("queries", type=path, nargs="+", help='JSON lines of {"scene", "text", "target_id"}')
    judge.add_argument("--rooms", choices=("all", "read", "unread"), default="all", help="see docs/results.md")
    judge.add_argument(
        "--disturb",
        choices=("none", "move", "relabel", "detect"),
        default="none",
        help="turn and shift each room, swap a fifth of its labels, or list it as a detector would",
    )
    modules = "ap", "rp", "anchors", "glp", "co-attention"
    judge.add_argument("--without", choices=modules, help="a module to silence")
    judge.add_argument("--glove", type=path, help="GloVe text file, for the paper presets")
    reader = commands.add("evaluate-captioner", _captioner, "Judge captions of rendered rooms with held-out furniture.")
    reader.add_argument("--rooms", type=positive, default=30, help="rooms to render, with two frames of each")
    reader.add_argument("--true-boxes", action="store_true", help="caption the true objects, not those perceived")
    for sub in (judge, reader):
        sub.add_argument("--weights", type=path, help="the shipped ones if not given")
    looker = commands.add("evaluate-perception", _perception, "Map rendered rooms with held-out furniture.")
    looker.add_argument("--rooms", type=positive, default=8, help="rooms to render")
    looker.add_argument("--seed", type=int, default=0, help="of the rooms")
    looker.add_argument("--input", choices=("rgbd", "cloud-views", "cloud-pointgroup", "colourless"), default="rgbd")

    option = commands.add("thor-eval", _thor, "Explore scenes in AI2-THOR, ask, and drive to each answer.").add_argument
    option("scenes", nargs="*", help="names or ProcTHOR files; by default twelve of iTHOR's, or ten of the stand-in's")
    option("--stand-in", action="store_true", help="generated rooms, in place of the Unity build")
    option("--questions", type=positive, default=8, help="in each scene, at most")
    option("--seed", type=int, default=0, help="of the questions")
    option("--true-instances", action="store_true", help="feed the true objects in, in the mapper's place")
    option("--record", action="store_true", help="write each exploration as a bag")
    option("--launch", nargs="+", default=[], metavar="NAME:=VALUE", help="arguments of thor.launch.py")
    option("--out", type=path, default=Path("runs/thor-eval"), help="for the report; a rerun skips finished scenes")

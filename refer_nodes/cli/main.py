"""Arguments and exit statuses. Commands are imported only when they run, so `--help` is instant."""

import argparse
import gc
import importlib
import os
import sys
from pathlib import Path

from refer_nodes.cli.log import start_log
from refer_nodes.collector import skip_last_collection
from refer_nodes.errors import InputError

_INPUT_HELP = "a ROS bag, a folder of frames, a colour and depth pair, a cloud or mesh, a map or an object list"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="refer3d", description="Map a room's objects, describe them, and find what people describe."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, parents=list(parents))
        sub.set_defaults(module=module, function=f"{name}_command")
        return sub

    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("--json", action="store_true", help="print only JSON lines")
    output.add_argument("--png", type=Path, metavar="FILE", help="draw the result")
    models = argparse.ArgumentParser(add_help=False)
    models.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")
    models.add_argument("--classes-folder", default="", metavar="DIR", help="where taught classes are kept")
    reading = argparse.ArgumentParser(add_help=False, parents=[models])
    frames = reading.add_argument_group("mapping from frames")
    frames.add_argument("--detector", metavar="NAME", help="a Hugging Face detector or segmenter, or its folder")
    frames.add_argument("--extra-labels", default="", metavar="A,B", help="more classes to look for, by name")
    for model in ("segmenter", "pointgroup"):
        frames.add_argument(f"--{model}-weights", default="", metavar="FILE", help="in place of the shipped ones")
    frames.add_argument("--map-frame", default="map", metavar="FRAME", help="a bag's fixed frame (default: map)")
    for topic in ("color", "depth", "camera-info", "points"):
        frames.add_argument(
            f"--{topic}-topic", default="", metavar="TOPIC", help="if a bag has several; commas join cameras"
        )
    frames.add_argument("--tf-topic", default="", metavar="TOPIC", help="if a bag has several robots' TF")
    frames.add_argument(
        "--depth-scale", type=float, metavar="UNITS", help="of depth or of a cloud, in a metre (default: by the format)"
    )

    demo = command("demo", "demo", "Run the real nodes on a bundled rendered recording.")
    demo.add_argument(
        "--png", type=Path, default=Path("demo.png"), metavar="FILE", help="where to draw (default: demo.png)"
    )
    build = command("map", "offline", "Build and save a map.", output, reading)
    build.add_argument("input", type=Path, metavar="INPUT", help=_INPUT_HELP)
    build.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the map to write")
    ground = command(
        "ground", "offline", "Find an object. Exit status: 0 answered, 1 not found, 2 bad input.", output, reading
    )
    ground.add_argument("input", type=Path, nargs="?", metavar="INPUT", help=_INPUT_HELP)
    ground.add_argument("text", nargs="*", metavar="TEXT", help="the description")
    ground.add_argument(
        "--batch",
        type=Path,
        metavar="FILE",
        help='lines of {"scene": INPUT, "text": TEXT, "after"?}, answered in order',
    )
    ground.add_argument("--glove", type=Path, metavar="FILE", help="the GloVe file of paper-preset weights")
    caption = command("caption", "offline", "Describe every object.", output, reading)
    caption.add_argument("input", type=Path, metavar="INPUT", help=_INPUT_HELP)
    for sub in (ground, caption):
        sub.add_argument("--weights", type=Path, metavar="FILE", help="in place of the shipped ones")
    view = command("view", "view", "Look through a map in a browser: ask it, and correct it.", reading)
    view.add_argument("input", type=Path, nargs="?", metavar="INPUT", help=f"{_INPUT_HELP} (default: the nodes' map)")
    view.add_argument("--namespace", default="", help="the robot's, as given at launch")
    view.add_argument("--port", type=int, default=8080, help="on 127.0.0.1; if taken, the next free (default: 8080)")
    edit = command("edit", "offline", "Correct a saved map, by the ids that `refer3d caption MAP` prints.")
    edit.add_argument("map", type=Path, metavar="MAP")
    edit.add_argument("action", choices=("rename", "merge", "remove", "name-place"))
    edit.add_argument("words", nargs="+", metavar="ID", help="ids to merge or remove; or one id, and then the name")
    run = command("run", "live", "Start robot.launch.py's nodes, or with scene:= thor.launch.py's, without ROS tools.")
    run.add_argument("arguments", nargs="*", metavar="name:=value", help="launch arguments, such as bag:=FOLDER")
    ask = command("ask", "live", "Ask the running nodes. Exit status as for ground.", output)
    ask.add_argument(
        "text", nargs="*", metavar="TEXT", help="what to say; without it, a conversation on standard input"
    )
    ask.add_argument("--namespace", default="", help="the robot's, as given at launch")
    ask.add_argument(
        "--timeout", type=float, default=30.0, metavar="SECONDS", help="to wait for the grounder (default: 30)"
    )
    teach = command("teach", "offline", "Add a class from a few pictures, each cropped to the object.", models)
    teach.add_argument("name", metavar="NAME")
    teach.add_argument("images", type=Path, nargs="+", metavar="IMAGE")
    teach.add_argument("--map", type=Path, metavar="FILE", help="a saved map, to say how many of its objects match")
    doctor = command("doctor", "doctor", "Check the install, the device and the camera; print the line to launch.")
    doctor.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")
    doctor.add_argument("--map-frame", default="map", metavar="FRAME", help="the fixed frame (default: map)")
    doctor.add_argument("--timeout", type=float, default=5.0, metavar="SECONDS", help="to wait for frames (default: 5)")
    return parser


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    # argparse gives up on optional positionals that follow an option, as in `ground map --json the sofa`.
    if rest and (not hasattr(args, "text") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if hasattr(args, "text"):
        args.text = " ".join([*args.text, *rest])
    start_log()
    # PyTorch's import makes half a million objects that live for ever. Going over them costs most of a second.
    gc.set_threshold(100_000)
    skip_last_collection()
    try:
        return getattr(importlib.import_module(f"refer_nodes.cli.{args.module}"), args.function)(args)
    except InputError as error:
        print(f"refer3d: {error}", file=sys.stderr)
        return 2
    except ImportError as error:
        print(f"refer3d: {error}. Run install.sh in a ROS workspace, or install refer_nodes with pip.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141

"""The commands that fit and score the map's association and existence models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from refer_nodes.errors import InputError
from refer_nodes.mapping.models import SHIPPED
from training.commands.options import Args, Commands, held_out, path, positive
from training.rendering.library import MeshLibrary

if TYPE_CHECKING:
    from refer_nodes.perception.perceiver import Perceiver


def _perceiver(args: Args) -> Perceiver:
    from refer_nodes.perception.config import PerceptionConfig
    from refer_nodes.perception.perceiver import Perceiver

    return Perceiver(PerceptionConfig(), args.device)


def _fit(args: Args) -> None:
    from training.mapping.fit import fit_on_rooms, write

    write(fit_on_rooms(MeshLibrary(args.furniture), _perceiver(args), args.rooms, args.seed), args.out)


def _evaluate(args: Args) -> str:
    from training.mapping.evaluate import table
    from training.mapping.fit import perceived_run

    library, perceiver = held_out(args), _perceiver(args)
    return table([perceived_run(library, perceiver, f"held out {args.seed} {number}") for number in range(args.rooms)])


def _steadiness(args: Args) -> str:
    from refer_nodes.api import Frame, InputOptions, Refer, Scene
    from refer_nodes.inputs import open_input
    from training.mapping.steadiness import report

    opened = open_input(args.recording, InputOptions())
    seen = [] if isinstance(opened, Scene) else [capture.decode() for capture in opened]
    if not (frames := [one for one in seen if isinstance(one, Frame) and one.map_from_camera is not None]):
        raise InputError(f"{args.recording} holds no camera frames with poses")
    return report(Refer(args.device), frames)


def add_commands(commands: Commands) -> None:
    fit = commands.add("mapping", _fit, "Fit the map's association and existence models, on generated rooms.")
    fit.add_argument("--out", type=path, default=SHIPPED, help="the file to write")
    judge = commands.add("evaluate-beliefs", _evaluate, "Count how often objects of each belief are real.")
    for sub, rooms in ((fit, 32), (judge, 8)):
        sub.add_argument("--rooms", type=positive, default=rooms, help="rooms to render")
        sub.add_argument("--seed", type=int, default=0, help="of the rooms")
    steady = commands.add("evaluate-steadiness", _steadiness, "Map a recording again with slight changes, and compare.")
    steady.add_argument("recording", type=path, help="a bag or a folder of frames, with poses")

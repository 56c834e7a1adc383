"""The commands that calibrate names and searches on labelled real frames."""

from pathlib import Path

from training.commands.options import Args, Commands, path, positive


def _labelling(args: Args) -> Path:
    from refer_nodes.perception.labelling import SHIPPED_WEIGHTS
    from training.finding import frames, labelling, linear

    out = args.out or SHIPPED_WEIGHTS
    linear.write(labelling.fit(frames.fitting_frames(args.frames, args.most), args.device), out)
    return out


def _search(args: Args) -> Path:
    from refer_nodes.grounding.search import SHIPPED_WEIGHTS
    from training.finding import frames, linear, search

    out = args.out or SHIPPED_WEIGHTS
    linear.write(search.fit(frames.fitting_frames(args.frames, args.most), args.device), out)
    return out


def add_commands(commands: Commands) -> None:
    for sub in (
        commands.add("labelling", _labelling, "Fit the weights that name a frame's regions and score them."),
        commands.add("search", _search, "Fit the weights that say whether a mapped object is what a noun names."),
    ):
        sub.add_argument("frames", type=path, help="a folder of numbered NYU frames; a third of them is held out")
        sub.add_argument("--most", type=positive, help="frames to use; all by default")
        sub.add_argument("--out", type=path, help="the file to write; the shipped one by default")

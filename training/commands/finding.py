"""The commands that calibrate names and searches on labelled real frames."""

from pathlib import Path

from refer_nodes.files import write_atomically
from training.commands.options import Args, Commands, path, positive
from training.rendering.library import MeshLibrary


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


def _former_namer(args: Args) -> Path:
    import numpy as np
    from safetensors.numpy import save

    from refer_nodes.nn.former_namer import SHIPPED_TRANSLATION
    from training.finding.former_namer import fit, pictured, worded

    library, out = MeshLibrary(args.furniture), args.out or SHIPPED_TRANSLATION
    arrays = fit(np.hstack(list(pictured(library, args.rooms, args.device))), worded(library, args.device))
    write_atomically(out, save({name: np.ascontiguousarray(one, np.float16) for name, one in arrays.items()}))
    return out


def add_commands(commands: Commands) -> None:
    former = commands.add("former-namer", _former_namer, "Fit the map from older maps' embeddings to the namer's.")
    former.add_argument("--rooms", type=positive, default=15, help="rooms to render")
    former.add_argument("--out", type=path, help="the file to write; the shipped one by default")
    for sub in (
        commands.add("labelling", _labelling, "Fit the weights that name a frame's regions and score them."),
        commands.add("search", _search, "Fit the weights that say whether a mapped object is what a noun names."),
    ):
        sub.add_argument("frames", type=path, help="a folder of numbered NYU frames; a third of them is held out")
        sub.add_argument("--most", type=positive, help="frames to use; all by default")
        sub.add_argument("--out", type=path, help="the file to write; the shipped one by default")

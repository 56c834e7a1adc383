"""Each row times the product's way and, where it has one, a baseline's in the same run."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

import torch

from bench.inputs import RandomWords, write_random_models
from bench.timing import Setup
from refer_nodes.nn.devices import resolve_device

# By module. Only `models` runs on a bare host, so the others are imported when they are asked for.
GROUPS = {
    **dict.fromkeys(("query", "captions", "sparse", "perception"), "models"),
    **dict.fromkeys(("start", "recording"), "commands"),
    "service": "service",
    **dict.fromkeys(("length", "clouds"), "scale"),
    "scans": "scans",
    "training": "training",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all if none is named")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--recording", type=Path, help="a bag; without one, made-up frames and the demo's")
    parser.add_argument("--queries", type=Path, help='for the recording: JSON lines, each with a "text"')
    parser.add_argument("--scan", type=Path, help="a coloured cloud of one room; without one, the demo's room")
    parser.add_argument("--checkout", type=Path, help="another commit's files, as the baseline for the scan")
    parser.add_argument("--offline", action="store_true", help="random pretrained models; only the first four groups")
    args = parser.parse_args()
    usable = [name for name, module in GROUPS.items() if module == "models" or not args.offline]
    if unknown := set(args.groups) - set(usable):
        parser.error(f"there is no group {min(unknown)} to run; there are {', '.join(usable)}")
    groups = args.groups or usable
    work = [getattr(importlib.import_module(f"bench.{GROUPS[name]}"), name) for name in groups]
    recording, checkout = (path and path.resolve() for path in (args.recording, args.checkout))
    setup = Setup(args.device, RandomWords() if args.offline else None, recording, args.queries, args.scan, checkout)
    device = resolve_device(args.device)
    print(f"Device {device}, {torch.get_num_threads()} threads\n\n| Work | Ours | Baseline | Gain |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        if args.offline:
            write_random_models(Path(folder))
            os.environ["XDG_CACHE_HOME"] = folder
            os.chdir(folder)
        for group in work:
            group(setup)


if __name__ == "__main__":
    main()

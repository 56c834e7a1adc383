"""`python -m training`."""

import argparse
import subprocess
import sys

from refer_nodes.errors import InputError
from training.commands import evaluate, finding, mapping, places, scannet, scans, train
from training.commands.options import Args, Commands
from training.configuration import read_runs


def _configured(args: Args) -> object:
    runs = read_runs(args.configuration)
    if len(runs) == 1:
        chosen = _parser().parse_args([*runs[0], *args.options])
        return chosen.run(chosen)
    # Everything is checked before the first run starts. An option goes to the runs that take it.
    for run in runs:
        _parser().parse_args(run)
    unknown = [_parser().parse_known_args([*run, *args.options])[1] for run in runs]
    if unused := [word for word in args.options if word.startswith("--") and all(word in one for one in unknown)]:
        raise InputError(f"no run of {args.configuration} takes {unused[0]}")
    for run, left_out in zip(runs, unknown, strict=True):
        line = [*run, *_without(args.options, left_out)]
        # A process of its own, as Lightning starts further ones with the same command line.
        if subprocess.run([sys.executable, "-m", "training", *line], check=False).returncode:
            raise InputError(f"`{' '.join(line)}` failed; the same command goes on from there")
    return None


def _without(words: list[str], left_out: list[str]) -> list[str]:
    """Drops each option in `left_out`, with its value."""
    kept, keeping = [], True
    for word in words:
        keeping = word not in left_out if word.startswith("--") else keeping
        kept += [word] * keeping
    return kept


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training", description="Train and evaluate the models of refer_nodes."
    )
    parsers = parser.add_subparsers(required=True, metavar="COMMAND")
    summary = "Run a YAML configuration: a command and its options, or a list of those."
    configured = parsers.add_parser("train", help=summary, description=summary)
    configured.add_argument("configuration", help="a file, or the name of one in training/configs")
    configured.add_argument("options", nargs=argparse.REMAINDER, help="these override the file's")
    configured.set_defaults(run=_configured)
    for group in (train, scannet, evaluate, finding, mapping, places, scans):
        group.add_commands(Commands(parsers))
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        if (result := args.run(args)) is not None:
            print(result)
    except InputError as error:
        print(f"training: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0

"""The commands that start the nodes or talk to them: run and ask."""

import argparse
import signal
import sys
import time
import uuid
from collections.abc import Iterator

from refer_nodes.cli.printing import emit_answer
from refer_nodes.errors import InputError
from refer_nodes.lines import printable


def stop_on_signals() -> None:
    """Being killed or hung up on must end our nodes too, as Ctrl-C does."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


def run_command(args: argparse.Namespace) -> int:
    from refer_nodes.ros.processes import graph_for, running

    if malformed := [word for word in args.arguments if ":=" not in word]:
        raise InputError(f"arguments are name:=value, not {malformed[0]!r}")
    stop_on_signals()
    try:
        with running(graph_for(dict(word.split(":=", 1) for word in args.arguments))) as graph:
            while True:
                graph.check()
                time.sleep(0.2)
    except KeyboardInterrupt:
        return 0


def _typed_lines() -> Iterator[str]:
    if sys.stdin.isatty():
        print("Say what to find, and reply to any question. Ctrl-D ends.", file=sys.stderr)
    return filter(None, map(str.strip, sys.stdin))


def ask_command(args: argparse.Namespace) -> int:
    from refer_nodes.ros.client import connect

    status, conversation = 0, uuid.uuid4().hex
    with connect(args.namespace) as client:
        for text in [args.text] if args.text else _typed_lines():
            try:
                answer = client.ask(text, args.timeout, conversation)
            except InputError as error:
                if args.text:
                    raise
                print(printable(f"refer3d: {error}"), file=sys.stderr)
                status = 2
                continue
            status = emit_answer(answer, args.json)
            if args.png:
                client.draw(args.png, answer)
    return status

"""The commands that start the nodes or talk to them: run and ask."""

import argparse
import signal
import time

from refer_nodes.cli.printing import emit_answer
from refer_nodes.errors import InputError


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


def ask_command(args: argparse.Namespace) -> int:
    from refer_nodes.ros.client import connect

    with connect(args.namespace) as client:
        answer = client.ask(args.text, args.timeout)
        status = emit_answer(answer, args.json)
        if args.png:
            client.draw(args.png, answer)
    return status

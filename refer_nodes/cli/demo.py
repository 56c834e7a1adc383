"""`refer3d demo`: the real nodes, over DDS, on a bundled recording."""

import argparse
import sys
from pathlib import Path

from refer_nodes.cli.live import stop_on_signals
from refer_nodes.cli.printing import emit_answer
from refer_nodes.errors import InputError
from refer_nodes.ros.isolation import isolate

RECORDING = Path(__file__).parent.parent / "demo" / "room.mcap"
UTTERANCES = (
    "the plant next to the sofa",
    "where is the red seat?",
    "take the cup to the couch",
    "go to the chair",
    "the black one",
    "don't go near the plant",
    "the bathtub",
)
_START_TIMEOUT = 1800.0  # the first run downloads 1.2 GB of models
_TIMEOUT = 30.0


def demo_command(args: argparse.Namespace) -> int:
    isolate()
    from refer_nodes import srv
    from refer_nodes.ros.client import connect
    from refer_nodes.ros.processes import graph_for, running

    print("This recording is rendered, from CC0 furniture models; no camera took it.", flush=True)
    print("Starting the nodes. The first run downloads about 1.2 GB of pretrained models.", file=sys.stderr)
    stop_on_signals()
    with running(graph_for({"bag": str(RECORDING)})) as graph, connect() as client:
        if not client.wait_for_replay(_START_TIMEOUT, graph.check):
            raise InputError("the recording was not played to its end")
        room = client.call(srv.Describe, "describe", _START_TIMEOUT)
        print(
            f"\n{room.text}",
            *(f"  {caption.object.label} {caption.object.id}: {caption.text}" for caption in room.captions),
            "",
            sep="\n",
        )
        answers = [client.ask(text, _TIMEOUT, "demo") for text in UTTERANCES]
        for answer in answers:
            emit_answer(answer, as_json=False)
        client.draw(args.png, answers[0])
    print(f"\nThe picture is {args.png}")
    return 0

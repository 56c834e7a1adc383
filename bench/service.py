"""Through the running nodes, while a recording streams in."""

import itertools
import os
import re
import time
from pathlib import Path

from bench.inputs import QUERIES
from bench.timing import Setup, each_ms, p95, row
from refer_nodes import msg, srv
from refer_nodes.api import Refer
from refer_nodes.cli.demo import RECORDING
from refer_nodes.ros.base import latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.conversions import scene_from
from refer_nodes.ros.isolation import isolate
from refer_nodes.ros.processes import graph_for, running

_QUERIES, _PAUSE = 200, 0.2


def _megabytes(pid: int) -> float:
    """The proportional set size: a library that the nodes share counts once."""
    return int(re.findall(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[0]) / 1024


def service(setup: Setup) -> None:
    isolate()
    robot, texts = f"bench_{os.getpid()}", itertools.cycle(QUERIES)
    arguments = {"bag": str(setup.recording or RECORDING), "namespace": robot, "device": setup.device}
    with running(graph_for(arguments)) as graph, connect(robot) as client:
        maps, ground = (
            client.collect(msg.ObjectArray, "objects", latched()),
            client.node.create_client(srv.Ground, "ground"),
        )
        client.wait(lambda: maps and len(maps[-1].objects) > 10 and ground.service_is_ready(), 900, graph.check)
        client.node.destroy_subscription(next(iter(client.node.subscriptions)))  # or it times our own reading of maps

        def ask(text: str) -> None:
            client.wait(ground.call_async(srv.Ground.Request(text=text)).done, 30)

        served = []
        for text in itertools.islice(texts, _QUERIES):
            served += each_ms(ask, [text])
            time.sleep(_PAUSE)
        memory = sum(_megabytes(pid) for name, pid in graph.pids.items() if name != "player")
        maps = client.collect(msg.ObjectArray, "objects", latched())
        client.wait(lambda: maps, 30)
    refer, scene = Refer(setup.device), scene_from(maps[-1])
    idle = each_ms(lambda text: refer.ground(scene, text), itertools.islice(texts, _QUERIES))[len(QUERIES) :]
    row(
        f"The ground service while frames stream in, p95; against the idle API ({len(scene.objects)} objects)",
        p95(served),
        p95(idle),
    )
    row("The same, median", sorted(served)[len(served) // 2], sorted(idle)[len(idle) // 2])
    row("Memory of the three nodes", memory / 1000, unit="GB")

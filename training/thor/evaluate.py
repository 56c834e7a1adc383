"""`python -m training thor-eval`: starts the graph, and runs an episode in each scene."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from refer_nodes import msg
from refer_nodes.cli.live import stop_on_signals
from refer_nodes.files import write_atomically
from refer_nodes.nn.weights import SHIPPED
from refer_nodes.ros.base import latched
from refer_nodes.ros.client import connect
from refer_nodes.ros.graph import NodeSpec
from refer_nodes.ros.isolation import isolate
from refer_nodes.ros.processes import graph_for, running
from training.bag_writer import write_bag
from training.thor.agent import Agent
from training.thor.episode import run_episode


@dataclass(frozen=True)
class Evaluation:
    launch: Mapping[str, str]  # arguments of thor.launch.py
    questions: int
    seed: int
    true_instances: bool
    record: bool

    def _graph(self, scene: str, namespace: str, folder: Path) -> list[NodeSpec]:
        changes: dict[str, dict[str, str | float]] = {
            # The map should be whole on however slow a machine, and must not land among the user's own.
            "mapper": {"backlog": 10_000, "autosave_period": 0.0, "maps_folder": str(folder)},
            "thor_bridge": {"follow_answers": False},
        }
        return [
            replace(node, parameters=node.parameters | changes.get(node.executable, {}))
            for node in graph_for({**self.launch, "scene": scene, "namespace": namespace})
            if not (self.true_instances and node.executable == "mapper")
        ]

    def _path(self, scene: str, folder: Path) -> Path:
        """Other settings, or a change to a file that they name, make another episode."""
        named = (Path(name).expanduser() for name in (scene, self.launch.get("params_file", "")))
        files = [path for path in (*named, *sorted(SHIPPED.glob("*.safetensors"))) if path.is_file()]
        identity = repr((scene, self, [path.stat().st_mtime for path in files]))
        return folder / "episodes" / f"{hashlib.sha256(identity.encode()).hexdigest()[:12]}.json"

    def run(self, scenes: Sequence[str], folder: Path) -> list[dict[str, Any]]:
        """Scenes that are done already are read back."""
        paths = {scene: self._path(scene, folder) for scene in scenes}
        waiting = [scene for scene, path in paths.items() if not path.exists()]
        if done := len(paths) - len(waiting):
            print(f"{done} of {len(paths)} scenes are read back from {folder}; another --out runs them again.")
        if waiting:
            isolate()
            namespace = f"thor_eval_{os.getpid()}"
            stop_on_signals()
            with running(self._graph(waiting[0], namespace, folder)) as graph, connect(namespace) as client:
                agent = Agent(client, graph.check)
                objects = self.true_instances and client.node.create_publisher(msg.ObjectArray, "objects", latched())
                for scene in tqdm(waiting, "Scenes"):
                    episode, frames = run_episode(agent, scene, self.questions, self.seed, objects, self.record)
                    if self.record:
                        bag = folder / "bags" / paths[scene].stem
                        shutil.rmtree(bag, ignore_errors=True)  # of an episode that was broken off
                        write_bag(bag, frames)
                        episode["bag"] = str(bag)
                    write_atomically(paths[scene], json.dumps(episode).encode())
        return [json.loads(path.read_bytes()) for path in paths.values()]

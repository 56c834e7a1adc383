"""Training InstanceRefer on ScanRefer, Nr3D or Sr3D."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.text import WordVectors
from refer_nodes.nn.weights import digest_of
from refer_nodes.scene import Scene
from training.grounder.labelled import Example, LabelledBatches
from training.grounder.train import generated_batches
from training.scannet.dataset import ScanNet
from training.scannet.descriptions import Utterance, grouped
from training.scannet.labels import benchmark_class
from training.scannet.scenes import scene_of, target_of
from training.schedule import Schedule


@dataclass(frozen=True)
class Task:
    data: ScanNet
    utterances: Sequence[Utterance]
    instances: str  # "true", "true-masks" or "predicted"

    def __post_init__(self) -> None:
        if self.instances != "true" and not self.data.predictions:
            raise InputError(f"{self.instances} instances need --predictions: PointGroup's outputs, or segment-scans'")

    def by_scene(self) -> dict[str, list[Utterance]]:
        """Every scan is prepared, and so checked, first."""
        by_scene = grouped(self.utterances)
        if self.instances != "predicted" and (test := next(filter(self.data.is_test, by_scene), None)):
            raise InputError(f"{test} is a test scan, with no true instances: give --instances predicted")
        self.data.prepare(by_scene)
        return by_scene


@dataclass(frozen=True)
class _Scenes:
    task: Task
    open_vocabulary: bool

    def __call__(self, key: str) -> Scene:
        return scene_of(self.task.data.scan(key.rpartition("-")[0]), self.task.instances, self.open_vocabulary)


def scan_batches(
    task: Task, network: InstanceRefer, vectors: WordVectors, schedule: Schedule, per_scene: int, folder: Path
) -> LabelledBatches:
    """With AP's encoder frozen, what it and the geometry give is kept in `folder`."""
    config, examples = network.config, []
    for name, utterances in task.by_scene().items():
        scan, key = task.data.scan(name), task.data.key(name)
        if not scene_of(scan, task.instances, config.open_vocabulary).objects:
            continue
        for one in utterances:
            target = target_of(scan, name, one.object_id)
            identity = None if task.instances == "predicted" else one.object_id
            examples.append(Example(key, one.words, benchmark_class(target.nyu40), scan.box(target), identity))
    if not examples:
        raise InputError("no scan has any instances")
    scenes, size = _Scenes(task, config.open_vocabulary), schedule.batch or 32
    batches = LabelledBatches(network, vectors, examples, scenes, schedule.seed, size, per_scene)
    if config.open_vocabulary:
        batches.rehearsal = replace(
            generated_batches(config, vectors, None, schedule.seed), rooms=1, descriptions=per_scene
        )
        batches.cache = task.data.cache and folder / f"inputs-{task.instances}-{digest_of(config, network)}"
    return batches

"""Each row times the product's way and a baseline's in the same run, with the shipped weights."""

import argparse
import random
import statistics
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from refer_nodes.captioning.captioner import Captioner
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn.devices import resolve_device
from refer_nodes.scene import Scene, SceneObject

LABELS = ("chair", "table", "couch", "plant", "lamp", "box", "door", "window", "cup", "monitor")
QUERY = "the red chair next to the table that is closest to the window"


class RandomWords:
    """Stands in for the text encoder, whose vectors the product caches anyway. The answers mean nothing."""

    def __init__(self) -> None:
        self._table = torch.nn.functional.normalize(torch.randn(4096, 384), dim=1)

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        return self._table[[zlib.crc32(word.encode()) % len(self._table) for word in words]]

    def knows(self, word: str) -> bool:
        return True


def scene_of(count: int) -> Scene:
    rng, side = np.random.default_rng(0), count**0.5
    objects = []
    for index in range(count):
        box = Box(vector3([*rng.uniform(0, side, 2), 0.4]), vector3(rng.uniform(0.3, 0.9, 3)), rng.uniform(0, 3))
        surface = rng.uniform(-0.5, 0.5, (1000, 3))
        surface[np.arange(1000), rng.integers(0, 3, 1000)] = 0.5
        cloud = Cloud(box.to_map(surface * box.size))
        objects.append(
            SceneObject(index, random.Random(index).choice(LABELS), box, 0.9, vector3(rng.uniform(0, 255, 3)), cloud)
        )
    return Scene(tuple(objects))


def milliseconds(work: Callable[[], object], repeats: int = 9) -> float:
    """The median, after one call to warm up. Results reach the CPU, so a GPU has finished too."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def row(name: str, ours: Callable[[], object], baseline: Callable[[], object]) -> None:
    fast, slow = milliseconds(ours), milliseconds(baseline, 3)
    print(f"| {name} | {fast:.1f} | {slow:.1f} | {slow / fast:.1f}× |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--random-words", action="store_true", help="on a host that cannot fetch the text encoder")
    args = parser.parse_args()
    vectors = RandomWords() if args.random_words else None
    grounder = Grounder(device=args.device, vectors=vectors)
    captioner = Captioner(grounder, device=args.device)
    print(f"Device {resolve_device(args.device)}, {torch.get_num_threads()} threads\n")
    print("| Work | ms | Baseline, ms | Gain |\n|---|---|---|---|")

    def query(count: int) -> None:
        scene = scene_of(count)
        # A copy is a new scene to the grounder, so it is encoded anew, as the paper's code does for every query.
        row(
            f"One query, {count} objects",
            lambda: grounder.ground(scene, QUERY),
            lambda: grounder.ground(replace(scene), QUERY),
        )

    for count in (10, 100, 1000, 10_000):
        query(count)
    room = scene_of(20)
    row(
        "Captions for 20 objects",
        lambda: captioner.caption(room),
        lambda: [captioner.caption(room, [item.id]) for item in room.objects],
    )


if __name__ == "__main__":
    main()

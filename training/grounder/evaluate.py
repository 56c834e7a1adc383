"""Scoring a grounder on labelled descriptions of object lists."""

import json
import math
import random
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.layout.supports import with_supports
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.sources.object_list import read_object_list
from refer_nodes.words import split_words
from training.rooms.kinds import kinds, kinds_named

# A description counts under each kind whose words it holds.
EXPRESSIONS = {
    "near": "near nearest closest closer close next beside by",
    "far": "far farthest furthest farther further away",
    "between": "between",
    "above, under": "above over under below beneath underneath",
    "across": "across opposite",
    "corner, wall": "corner wall",
    "left, right": "left right leftmost rightmost",
    "front, behind": "front behind back",
    "colour": "black white gray grey brown red blue green yellow orange purple pink tan beige dark light",
    "size": "large larger largest big bigger biggest small smaller smallest long longer tall taller tallest short",
    "height": "top bottom upper lower higher highest lowest",
    "shape": "round circular square rectangular",
    "order": "middle center second third 2nd 3rd first last",
    "count": "two three four five 2 3 4 5",
    "negation": "not without no",
}

MODULES = {
    "ap": ("ap", "object_shortcut"),
    "rp": ("rp",),
    "anchors": ("reasoner.anchors.alone", "reasoner.anchors.among_rivals"),
    "glp": ("glp",),
    "co-attention": ("matching",),
}


def is_unread(scene: str) -> bool:
    """The third of ScanNet's spaces whose descriptions nobody looks at while developing. Rescans stay together."""
    name = Path(scene).stem.removeprefix("scene").partition("_")[0]
    return (int(name) if name.isdecimal() else zlib.crc32(name.encode())) % 3 == 0


@cache
def _similar_labels(label: str) -> list[str]:
    return sorted({other for name in kinds_named(label) for other in kinds()[name].like} - {label})


def _as_detected(objects: list[SceneObject], rng: random.Random) -> list[SceneObject]:
    """A tenth have a similar label and a third a second box; as many again are false. Their scores overlap."""

    def label_of(item: SceneObject, wrong: float) -> str:
        return rng.choice(_similar_labels(item.label) or [item.label]) if rng.random() < wrong else item.label

    true = [replace(item, label=label_of(item, 0.1), score=1 - 0.6 * rng.random() ** 2) for item in objects]
    extra = []
    for item in true:
        if rng.random() < 1 / 3:
            box = item.box.moved(0.0, np.array([rng.gauss(0, 0.1 * side) for side in item.box.size]))
            extra.append(replace(item, label=label_of(item, 0.3), box=box, score=item.score * rng.uniform(0.3, 0.95)))
        other = rng.choice(objects)
        x, y = (value + rng.gauss(0, 0.5) for value in other.box.center[:2])
        box = replace(item.box, center=(x, y, item.box.center[2]))
        extra.append(replace(item, box=box, color=other.color, score=0.05 + 0.5 * rng.random() ** 2))
    return true + [replace(item, id=f"false {number}") for number, item in enumerate(extra)]


def disturbed(scene: Scene, how: str, rng: random.Random) -> Scene:
    objects = list(scene.objects)
    if how == "move":
        yaw, shift = rng.uniform(-math.pi, math.pi), np.array([rng.uniform(-20, 20) for _ in range(3)])
        objects = [replace(item, box=item.box.moved(yaw, shift)) for item in objects]
    elif how == "relabel":
        swappable = [index for index, item in enumerate(objects) if _similar_labels(item.label)]
        for index in rng.sample(swappable, min(len(swappable), round(len(objects) / 5))):
            objects[index] = replace(objects[index], label=rng.choice(_similar_labels(objects[index].label)))
    elif how == "detect":
        objects = _as_detected(objects, rng)
    return replace(scene, objects=tuple(objects))


def outcomes(grounder: Grounder, path: Path, rooms: str, disturb: str) -> dict[str, list[bool]]:
    """Right or wrong, for each description under each heading. `not_found` is wrong."""
    queries = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
    queries = [query for query in queries if rooms == "all" or is_unread(query["scene"]) == (rooms == "unread")]
    results: dict[str, list[bool]] = defaultdict(list)
    for name, group in groupby(tqdm(queries, path.name, leave=False, mininterval=5), key=lambda query: query["scene"]):
        scene = with_supports(disturbed(read_object_list(path.parent / name), disturb, random.Random(name)))
        asked = list(group)
        for query, answer in zip(asked, grounder.ground_each(scene, [query["text"] for query in asked]), strict=True):
            words = set(split_words(query["text"]))
            headings = ["all", "rooms: " + ("unread" if is_unread(name) else "read"), f"status: {answer.status}"]
            headings += (
                [f"score: {min(int(answer.best.score * 5), 4) / 5:.1f} and up to 0.2 more"] if answer.best else []
            )
            headings += [
                f"words: {kind}" for kind, markers in EXPRESSIONS.items() if words.intersection(markers.split())
            ]
            for heading in headings:
                results[heading].append(answer.best is not None and answer.best.id == query["target_id"])
    return results


def silence(network: InstanceRefer, module: str) -> None:
    """Has one of MODULES say the same of every object, to see what a trained network owes to it."""

    def levelled(_module: nn.Module, _inputs: object, output: Any) -> Any:
        if module == "glp":
            return output[0].mean(dim=1, keepdim=True).expand_as(output[0]), output[1]
        if module == "anchors":
            return torch.zeros_like(output)
        return output.mean(dim=int(module == "co-attention"), keepdim=True).expand_as(output)

    for name in MODULES[module]:
        network.get_submodule(name).register_forward_hook(levelled)


def report(paths: list[Path], grounder: Grounder, rooms: str, disturb: str) -> None:
    for path in paths:
        print(path.name)
        for heading, right in sorted(outcomes(grounder, path, rooms, disturb).items()):
            print(f"  {heading:32} {100 * np.mean(right):5.1f}% of {len(right)}")

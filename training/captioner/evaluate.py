"""Judging captions against the generator's truth."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from refer_nodes.captioning.captioner import Captioner
from training.captioner.data import example_of
from training.captioner.views import view_rooms
from training.rendering.library import MeshLibrary
from training.rooms.colors import SHADES


def report(library: MeshLibrary, weights: Path | None, device: str, rooms: int) -> None:
    """Boxes and labels come from the generator, with a mapper's noise; the frames are rendered."""
    captioner, rng = Captioner(weights, device), random.Random("evaluation")
    results = defaultdict(list)
    for viewed in view_rooms(rooms, library, captioner.config, "evaluation"):
        example = example_of(viewed, rng)
        captions = {
            caption.object.id: caption.text for caption in captioner.caption(example.scene, sightings=example.sightings)
        }
        for item, color in zip(example.scene.objects, example.colors, strict=True):
            if item.id in example.sightings and not item.is_structure:
                first, _, rest = captions.get(item.id, "").partition(". ")
                results["captioned"].append(item.id in captions)
                results["colour right"].append(next((word for word in first.split() if word in SHADES), None) == color)
                results["placed by a neighbour"].append(bool(rest))
    for heading, right in results.items():
        print(f"{heading:24} {100 * np.mean(right):5.1f}% of {len(right)}")

"""Fine-tuning the grounder to one building, and to what its people call things."""

import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.query import query_words
from refer_nodes.grounding.shortlist import MAX_COMPARED
from refer_nodes.nn.weights import model_in
from refer_nodes.scene import Scene
from refer_nodes.words import label_name, label_words
from training.grounder.labelled import Example, LabelledBatches
from training.grounder.notes import Note
from training.grounder.train import fit_grounder, generated_batches
from training.rooms.kinds import kinds, kinds_named
from training.schedule import Schedule

MIN_NOTES = 8
_HELD_OUT = 0.25


@dataclass(frozen=True)
class Adaptation:
    trained: int
    before: list[bool]  # for each held-out description
    after: list[bool]
    written: bool  # worse weights do not replace a file


def _right(grounder: Grounder, scene: Scene, notes: list[Note]) -> list[bool]:
    answers = grounder.ground_each(scene, [note.text for note in notes])
    return [bool(one.best and one.best.id == note.target.id) for note, one in zip(notes, answers, strict=True)]


def _absent(scene: Scene, notes: list[Note], rng: random.Random) -> list[Example]:
    """Things that are not there. Without them, the lesson would be that any noun means something on this map."""
    said = {word for note in notes for word in query_words(note.text)}
    said |= {word for item in scene.objects for word in label_words(item.label)}
    present = {name for item in scene.objects for name in kinds_named(label_name(item.label))}
    nouns = [
        name
        for name, kind in kinds().items()
        if not said & set(" ".join([name, *kind.words]).split()) and not present & {name, *kind.like}
    ]
    return [
        Example("", ["the", *noun.split()], noun, None, None) for noun in rng.sample(nouns, min(len(nouns), len(notes)))
    ]


def adapt(scene: Scene, notes: list[Note], start_from: Path | None, schedule: Schedule, out: Path) -> Adaptation:
    if out.exists() and model_in(out) != "grounder":
        raise InputError(f"{out} is there already and holds no grounder: choose another name")
    if len(scene.objects) > MAX_COMPARED:
        raise InputError(f"the map has {len(scene.objects)} objects; adapting takes up to {MAX_COMPARED}")
    # A description that is there twice must not be on both sides of the split.
    distinct = sorted({(tuple(query_words(note.text)), str(note.target.id)): note for note in notes}.items())
    if len(distinct) < MIN_NOTES:
        raise InputError(f"there are {len(distinct)} different descriptions; adapting needs {MIN_NOTES} or more")
    shuffled = [note for _, note in random.Random(schedule.seed).sample(distinct, len(distinct))]
    held_out, trained = shuffled[: round(_HELD_OUT * len(shuffled))], shuffled[round(_HELD_OUT * len(shuffled)) :]

    scene, grounder = replace(scene, robot=None), Grounder(start_from, "cpu", eager=True)
    before, network = _right(grounder, scene, held_out), grounder.network
    if network.ap:
        network.ap.encoder.requires_grad_(False)
    examples = [Example("", query_words(one.text), one.target.label, one.target.box, one.target.id) for one in trained]
    examples += _absent(scene, trained, random.Random(schedule.seed))
    rehearsal = replace(generated_batches(network.config, grounder.vectors, None, schedule.seed), rooms=2, drills=0.05)
    size = schedule.batch or 32
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Not mirrored: the building is as it is, and a name such as "the east desk" would stop being true.
        batches = LabelledBatches(
            network, grounder.vectors, examples, lambda _: scene, schedule.seed, size, size, folder, rehearsal, False
        )
        weights = fit_grounder(network, batches, schedule, folder)
        after = _right(Grounder(weights, "cpu", vectors=grounder.vectors, eager=True), scene, held_out)
        if written := sum(after) >= sum(before) or not out.exists():
            write_atomically(out, weights.read_bytes())
    return Adaptation(len(trained), before, after, written)

"""Scoring a grounder by the protocols of ScanRefer and ReferIt3D."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from refer_nodes.files import write_atomically
from refer_nodes.geometry.boxes import Box, aligned_iou
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.query import MAX_CHARACTERS
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.viz.map_picture import draw_map
from training.report import Case, Table, embedded, percent, write_page
from training.scannet.descriptions import Utterance
from training.scannet.grounding import Task
from training.scannet.labels import OTHER_PROP, OTHERS, benchmark_class
from training.scannet.scenes import scene_of, target_of

# InstanceRefer's Tables 1, 2 and 4, on the validation scans.
_PAPER = {
    ("ScanRefer", "predicted"): ("77.45", "66.83", "31.27", "24.77", "40.23", "32.93"),
    ("ScanRefer", "true masks"): ("-", "90.24", "-", "39.32", "-", "49.20"),
    ("Nr3D", "true masks"): ("46.0", "31.8", "34.5", "41.9", "38.8"),
    ("Sr3D", "true masks"): ("51.1", "40.5", "45.4", "48.1", "48.0"),
}
_SETTINGS = {"true": "true masks and true labels", "true-masks": "true masks", "predicted": "predicted"}
_NOWHERE = Box((0, 0, 0), (0, 0, 0))


@dataclass(frozen=True)
class Outcome:
    utterance: Utterance
    box: Box
    iou: float
    right: bool  # the very object; with predicted instances, IoU 0.25
    unique: bool
    in_others: bool  # of none of ScanRefer's 17 named classes
    chance: float


def subsets(utterances: Sequence[Utterance], labels: Mapping[str, int]) -> dict[int, tuple[bool, bool]]:
    """By object of one scan: `unique` and `in_others`. ScanRefer counts distractors among the described objects."""
    classes = {one.object_id: benchmark_class(labels.get(one.label, OTHER_PROP)) for one in utterances}
    counts = Counter(classes.values())
    return {number: (counts[name] == 1, name == OTHERS) for number, name in classes.items()}


def _case(scene: Scene, answer: Answer, true: Box, outcome: Outcome) -> Case:
    shown = Scene((*scene.objects, SceneObject("meant", "meant", true)), scene.cloud and scene.cloud.downsampled(0.06))
    said = f"{answer.status}: {answer.best.label}" if answer.best else "not found"
    picture = draw_map(shown, {"meant": "MEANT"}, answer)
    details = f"{outcome.utterance.scene}, {said}, IoU {outcome.iou:.2f}"
    return Case("Right" if outcome.right else "Wrong", answer.text, details, [embedded(picture)])


def evaluate(task: Task, grounder: Grounder, drawn: int = 0) -> tuple[list[Outcome], list[Case]]:
    """`drawn` right cases and as many wrong ones are pictured, at most two of each from a scan."""
    outcomes: list[Outcome] = []
    cases: list[Case] = []
    for name, utterances in tqdm(task.by_scene().items(), "Scans", leave=False, mininterval=5):
        scan = task.data.scan(name)
        scene = scene_of(scan, task.instances, grounder.config.open_vocabulary)
        targets = {one.object_id: target_of(scan, name, one.object_id) for one in utterances if scan.objects}
        subset = subsets(utterances, task.data.labels)
        texts = [
            " ".join(one.words)[:MAX_CHARACTERS] if any(map(str.isalnum, one.words)) else "object" for one in utterances
        ]
        here: Counter[bool] = Counter()
        for one, answer in zip(utterances, grounder.ground_each(scene, texts), strict=True):
            target, box = targets.get(one.object_id), answer.best.box if answer.best else _NOWHERE
            true = scan.box(target) if target else _NOWHERE
            iou = aligned_iou(box, true)
            same = bool(answer.best and answer.best.id == one.object_id)
            right = iou >= 0.25 if task.instances == "predicted" else same
            outcomes.append(Outcome(one, box, iou, right, *subset[one.object_id], 1 / max(len(scene.things), 1)))
            if target and here[right] < 2 and sum((case.section == "Right") == right for case in cases) < drawn:
                here[right] += 1
                cases.append(_case(scene, replace(answer, text=one.text), true, outcomes[-1]))
    return outcomes, sorted(cases, key=lambda case: case.section)


def scores(outcomes: list[Outcome], instances: str) -> Table:
    benchmark = outcomes[0].utterance.benchmark
    if benchmark == "ScanRefer":
        groups = {"Unique": [one for one in outcomes if one.unique]}
        groups |= {"Multiple": [one for one in outcomes if not one.unique], "Overall": outcomes}
        columns = {
            f"{name} {least}": [one.iou >= least for one in group]
            for name, group in groups.items()
            for least in (0.25, 0.5)
        }
    else:
        columns = {
            "Easy": [one.right for one in outcomes if one.utterance.easy],
            "Hard": [one.right for one in outcomes if not one.utterance.easy],
            "View-dep.": [one.right for one in outcomes if one.utterance.view_dependent],
            "View-indep.": [one.right for one in outcomes if not one.utterance.view_dependent],
            "Overall": [one.right for one in outcomes],
        }
    rows = [[f"These weights, {_SETTINGS[instances]}", *map(percent, columns.values())]]
    rows += [[f"The paper, {setting}", *row] for (name, setting), row in _PAPER.items() if name == benchmark]
    title = f"{benchmark}: {len(outcomes)} descriptions; chance is {percent([one.chance for one in outcomes])}%"
    return Table(title, ["Accuracy, %", *columns], rows)


def submitted(outcome: Outcome) -> dict[str, Any]:
    """An entry of `pred.json`. ScanRefer's scorer takes the subsets from it, and not from its own truth."""
    said = outcome.utterance
    return {
        "scene_id": said.scene,
        "object_id": str(said.object_id),
        "ann_id": said.ann_id,
        "bbox": outcome.box.corners().tolist(),
        "unique_multiple": int(not outcome.unique),
        "others": int(outcome.in_others),
    }


def report(task: Task, grounder: Grounder, folder: Path, drawn: int) -> str:
    outcomes, cases = evaluate(task, grounder, drawn)
    lines = []
    if task.data.scan(task.utterances[0].scene).objects:  # test scans have no truth
        table = scores(outcomes, task.instances)
        write_page(folder / "cases.html", "Grounding", [table], cases)
        lines += [table.text(), f"Right and wrong cases: {folder / 'cases.html'}"]
    if task.utterances[0].benchmark == "ScanRefer":
        write_atomically(folder / "pred.json", json.dumps(list(map(submitted, outcomes))).encode())
        lines.append(f"ScanRefer's submission file: {folder / 'pred.json'}")
    return "\n".join(lines)

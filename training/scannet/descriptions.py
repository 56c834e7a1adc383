"""ScanRefer's JSON with its viewpoints, and the CSV files of Nr3D and Sr3D."""

import ast
import csv
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.transforms import apply, heading_of, looking
from refer_nodes.words import split_words
from training.scannet.scans import reading

_MAX_WORDS = 126
_REFERIT3D_TOKENS = 24  # its benchmark drops longer utterances
_VIEW_WORDS = frozenset(
    ["front", "behind", "back", "right", "left", "facing", "leftmost", "rightmost", "looking", "across"]
)


@dataclass(frozen=True)
class Utterance:
    scene: str
    object_id: int
    ann_id: str
    text: str
    tokens: tuple[str, ...]  # as the publishers split it, which their protocols go by
    label: str = ""  # ScanRefer only: the target's, which test scans have too
    benchmark: str = "ScanRefer"
    easy: bool = False  # ReferIt3D only

    @property
    def view_dependent(self) -> bool:
        return not _VIEW_WORDS.isdisjoint(self.tokens)

    @property
    def words(self) -> list[str]:
        return split_words(self.text)[:_MAX_WORDS] or ["."]


def grouped(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    by_scene = defaultdict(list)
    for utterance in utterances:
        by_scene[utterance.scene].append(utterance)
    return by_scene


def _scanrefer(path: Path) -> list[Utterance]:
    return [
        Utterance(
            one["scene_id"],
            int(one["object_id"]),
            str(int(one["ann_id"])),
            str(one["description"]),
            tuple(map(str, one["token"])),
            one["object_name"].replace("_", " "),
        )
        for one in json.loads(path.read_bytes())
    ]


def _referit3d(path: Path) -> list[Utterance]:
    """As the benchmark does, without the utterances that are too long, or do not mention their target's class."""
    with path.open(encoding="utf-8-sig", newline="") as lines:
        try:
            return [
                Utterance(
                    row["scan_id"],
                    int(row["target_id"]),
                    str(number),
                    row["utterance"],
                    tokens,
                    benchmark="Sr3D" if "anchors_types" in row or row.get("dataset") == "sr3d" else "Nr3D",
                    easy=int(row["stimulus_id"].split("-")[2]) <= 2,  # scan-class-count-target-distractors
                )
                for number, row in enumerate(csv.DictReader(lines))
                if row["mentions_target_class"].lower() == "true"
                and len(tokens := tuple(ast.literal_eval(row["tokens"]))) <= _REFERIT3D_TOKENS
            ]
        except (csv.Error, SyntaxError) as error:
            raise ValueError(error) from error


def read_scene_list(path: Path) -> list[str]:
    with reading(path):
        return path.read_text(encoding="utf-8-sig").split()


def read_utterances(path: Path, scenes: Path | None) -> list[Utterance]:
    """`scenes` lists a split's scans, one on each line."""
    with reading(path):
        utterances = _referit3d(path) if path.suffix.lower() == ".csv" else _scanrefer(path)
    if scenes:
        wanted = set(read_scene_list(scenes))
        utterances = [one for one in utterances if one.scene in wanted]
    if not utterances:
        raise InputError(f"{path} holds no descriptions" + (f" of the scans in {scenes}" if scenes else ""))
    return utterances


def read_viewpoints(path: Path, aligned_from_raw: np.ndarray) -> dict[tuple[int, str], np.ndarray]:
    """A scan's `.anns.json`: `map_from_camera` in the aligned frame, by object id and annotation id."""
    poses = {}
    with reading(path):
        for entry in json.loads(path.read_bytes()):
            position, target = apply(
                aligned_from_raw, np.array([entry["camera"][key] for key in ("position", "lookat")])
            )
            toward = target - position
            pose = looking(position.tolist(), heading_of(toward), math.atan2(-toward[2], math.hypot(*toward[:2])))
            poses[int(entry["object_id"]), str(int(entry["ann_id"]))] = pose
    return poses

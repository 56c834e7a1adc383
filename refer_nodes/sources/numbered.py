"""Folders of numbered frames, as ScanNet, Replica and 3DMatch come.

A file's path says what it holds, and its number which frame it is of: `color/7.jpg`, `results/depth000007.png`,
`seq-01/frame-000007.pose.txt`.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.geometry.transforms import rigid_from_matrix, separation
from refer_nodes.notices import Skipped
from refer_nodes.sources.image_files import (
    IMAGE_SUFFIXES,
    FileCamera,
    file_in,
    intrinsics_of,
    numbers_in,
    read_intrinsics,
    rows_of,
)

_ROLES = {"depth": "depth", "pose": "pose", "color": r"colou?r|rgb|image|frame"}
_DERIVED = re.compile(r"label|instance|semantic|mask|vis|normal|confidence")
_REPLICA = FileCamera(
    np.array([[600.0, 0, 599.5], [0, 600.0, 339.5], [0, 0, 1]]), 6553.5, assumed_size=(1200, 680)
)  # as rendered for iMAP and NICE-SLAM
# The files have no stamps, so each frame is timed as a hand-held camera would have got there.
_RATE, _SPEED, _TURN_RATE = 30.0, 0.5, math.radians(30)

Frames = dict[tuple[str, tuple[int, ...]], dict[str, Path]]  # by sequence and numbers, then by role


def time_between(last: np.ndarray | None, pose: np.ndarray | None) -> float:
    distance, angle = (0.0, 0.0) if pose is None or last is None else separation(pose, last)
    return max(1 / _RATE, distance / _SPEED, angle / _TURN_RATE)


def _listed(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not entry.name.startswith(".")]


def _role(text: str) -> str | None:
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, text)), None)


def numbered_frames(folder: Path) -> Frames:
    """Empty if the folder is not of this kind."""
    frames: Frames = defaultdict(dict)
    for file in sorted(file for entry in _listed(folder) for file in (_listed(entry) if entry.is_dir() else [entry])):
        inner = "" if file.parent == folder else file.parent.name.lower()
        name, numbers = f"{inner}/{file.stem.lower()}", re.findall(r"\d{1,18}", file.stem)
        role = _role(name)
        fits = file.suffix.lower() in ((".txt",) if role == "pose" else IMAGE_SUFFIXES)
        if role and fits and numbers and not _DERIVED.search(name):
            frames["" if _role(inner) else inner, tuple(map(int, numbers))].setdefault(role, file)
    whole = [roles for roles in frames.values() if {"color", "depth"} <= roles.keys()]
    is_pair = len(whole) == 1 and "pose" not in whole[0] and whole[0]["color"].parent == folder
    return dict(sorted(frames.items())) if whole and not is_pair else {}


def _from_scannet_info(path: Path) -> FileCamera:
    entries = {row[0]: numbers_in(path, row[2:]) for row in rows_of(path) if re.search("Intrinsic|Shift", row[0])}
    try:
        color, depth = (intrinsics_of(entries[f"m_calibration{name}Intrinsic"], path) for name in ("Color", "Depth"))
        return FileCamera(color, float(entries["m_depthShift"][0]), depth)
    except LookupError as error:
        raise InputError(f"{path} lacks {error}") from error


def _from_replica_params(path: Path) -> FileCamera:
    try:
        camera = json.loads(path.read_bytes())["camera"]
        values = np.array([camera[name] for name in ("fx", "fy", "cx", "cy")], float)
        return FileCamera(intrinsics_of(values, path), float(camera["scale"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} should give a camera's fx, fy, cx, cy and scale") from error


def _matrices(stream: str) -> tuple[str, str]:
    return f"intrinsic_{stream}.txt", f"intrinsics_{stream}.txt"


def _camera(folder: Path) -> FileCamera:
    """The calibration is in the folder, or beside it if several scenes or sequences share one."""
    is_replica = bool(file_in(folder, "traj.txt") and file_in(folder, "results"))
    for place in (file_in(folder, "intrinsic", "intrinsics") or folder, folder, folder.resolve().parent):
        matrix = read_intrinsics(file_in(place, *_matrices("color"), "camera-intrinsics.txt", "intrinsics.txt"))
        if matrix is not None:
            units = _REPLICA.units_per_metre if is_replica else None
            return FileCamera(matrix, units, read_intrinsics(file_in(place, *_matrices("depth"))))
        if path := file_in(place, "_info.txt", "info.txt"):
            return _from_scannet_info(path)
        if path := file_in(place, "cam_params.json"):
            return _from_replica_params(path)
    if not is_replica:
        raise InputError(f"{folder} has numbered frames, but no intrinsics.txt")
    return _REPLICA


class NumberedRecording:
    def __init__(self, folder: Path, frames: Frames, units_per_metre: float | None = None) -> None:
        camera = _camera(folder)
        self._camera, self._frames = replace(camera, units_per_metre=units_per_metre or camera.units_per_metre), frames
        self._trajectory = file_in(folder, "traj.txt", "traj_w_c.txt", "poses.txt")
        self._lines = rows_of(self._trajectory) if self._trajectory else []
        if all(len(line) == 4 for line in self._lines):  # each matrix on four lines
            self._lines = [[*chain(*self._lines[start : start + 4])] for start in range(0, len(self._lines), 4)]
        self._posed = bool(self._trajectory) or any("pose" in files for files in frames.values())

    def __len__(self) -> int:
        return len(self._frames)

    def _pose(self, number: int, files: dict[str, Path]) -> np.ndarray:
        if "pose" in files:
            return rigid_from_matrix(numbers_in(files["pose"]), str(files["pose"]))
        if not self._trajectory or number >= len(self._lines):
            raise InputError(f"{files['color']} has no pose")
        return rigid_from_matrix(numbers_in(self._trajectory, self._lines[number]), f"{self._trajectory}, {number + 1}")

    def __iter__(self) -> Iterator[Capture]:
        skipped, stamp, last = Skipped("frame"), 1.0, None
        for rank, ((_, numbers), files) in enumerate(self._frames.items()):
            # A line for each frame goes by rank; with more lines, the frames are a selection, numbered from 0.
            number = rank if len(self._lines) == len(self) else numbers[-1]
            try:
                if lacking := {"color", "depth"} - files.keys():
                    raise InputError(f"{next(iter(files.values()))} has no {min(lacking)} image")
                pose = self._pose(number, files) if self._posed else None
            except InputError as error:
                skipped.add(error)
                continue
            stamp, last = stamp + time_between(last, pose), pose
            yield Capture(stamp, pose, partial(self._camera.frame, files["color"], files["depth"], pose, stamp))
        if len(skipped) == len(self):
            raise InputError(f"the folder gave no frame: {skipped.commonest}")
        skipped.report()

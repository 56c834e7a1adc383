"""A TUM-style folder, and one colour and depth pair."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import OPTICAL_FRAME, Capture, Frame
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import rigid
from refer_nodes.notices import Skipped
from refer_nodes.sources.assembly import MAX_SKEW
from refer_nodes.sources.image_files import IMAGE_SUFFIXES, FileCamera, file_in, numbers_in, read_intrinsics, rows_of

TUM_UNITS_PER_METRE = 5000.0
_TUM_INTRINSICS = np.array([[525.0, 0, 319.5], [0, 525.0, 239.5], [0, 0, 1]])  # the data set's default, at 640×480


def read_pair(path: Path, units_per_metre: float | None = None) -> Frame:
    """`path` is the folder that holds the pair and `intrinsics.txt`, or the colour image in it."""
    folder = path if path.is_dir() else path.parent
    images = sorted(
        file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
    )
    depths = [file for file in images if "depth" in file.name.lower()]
    colors = [file for file in images if file not in depths] if path.is_dir() or path in depths else [path]
    if len(colors) > 1:  # a picture that was drawn there earlier is no input
        colors = [file for file in colors if re.search("rgb|colou?r", file.name.lower())] or colors
    if len(colors) != 1 or len(depths) != 1:
        raise InputError(
            f"{folder} is no bag, TUM folder (rgb.txt), folder of numbered frames or pair: that is a colour image and"
            f" one with 'depth' in its name, and it has {len(colors)} and {len(depths)}"
        )
    if (intrinsics := read_intrinsics(file_in(folder, "intrinsics.txt"))) is None:
        raise InputError(f"{folder} has no intrinsics.txt")
    return FileCamera(intrinsics, units_per_metre).frame(colors[0], depths[0])


def _index(folder: Path, name: str) -> list[tuple[float, Path]]:
    path = file_in(folder, name) or folder / name
    rows = rows_of(path)
    if not rows or any(len(row) < 2 for row in rows):
        raise InputError(f"{path} should list 'stamp file' on each line")
    return sorted((float(numbers_in(path, row[:1])[0]), folder / " ".join(row[1:]).replace("\\", "/")) for row in rows)


def _trajectory(path: Path) -> TransformTree:
    poses, bad = TransformTree(history=np.inf), Skipped("pose")
    for row in rows_of(path):
        try:
            if len(values := numbers_in(path, row).tolist()) != 8:
                raise InputError(f"{path}: the line for {row[0]} is not 'stamp x y z qx qy qz qw'")
            poses.add("map", OPTICAL_FRAME, rigid(values[1:4], values[4:]), values[0])
        except InputError as error:
            bad.add(error)
    if bad and not poses.frames:
        raise InputError(bad.commonest)
    bad.report()
    return poses


class TumRecording:
    """`rgb.txt` and `depth.txt` list "stamp file"; `groundtruth.txt` lists "stamp x y z qx qy qz qw"."""

    def __init__(self, folder: Path, units_per_metre: float | None = None) -> None:
        self._colors, self._depths = (_index(folder, name) for name in ("rgb.txt", "depth.txt"))
        intrinsics, units = read_intrinsics(file_in(folder, "intrinsics.txt")), units_per_metre or TUM_UNITS_PER_METRE
        default = FileCamera(_TUM_INTRINSICS, units, assumed_size=(640, 480))
        self._camera = default if intrinsics is None else FileCamera(intrinsics, units)
        self._poses = _trajectory(path) if (path := file_in(folder, "groundtruth.txt")) else TransformTree()

    def __len__(self) -> int:
        return len(self._colors)

    def __iter__(self) -> Iterator[Capture]:
        depth_stamps, skipped = np.array([stamp for stamp, _ in self._depths]), Skipped("frame")
        for stamp, color in self._colors:
            after = int(np.searchsorted(depth_stamps, stamp))
            depth_stamp, depth = min(
                self._depths[max(after - 1, 0) : after + 1], key=lambda entry: abs(entry[0] - stamp)
            )
            pose = self._poses.lookup("map", OPTICAL_FRAME, stamp)
            if abs(depth_stamp - stamp) > MAX_SKEW:
                skipped.add("no depth image has the colour image's stamp")
            elif pose is None and self._poses.frames:
                skipped.add("groundtruth.txt has no pose at the image's stamp")
            else:
                yield Capture(stamp, pose, partial(self._camera.frame, color, depth, pose, stamp))
        if len(skipped) == len(self):
            raise InputError(f"the folder gave no frame: {skipped.commonest}")
        skipped.report()

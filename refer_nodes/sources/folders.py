"""Frames stored as image files: a TUM-style folder, or one colour and depth pair."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import rigid
from refer_nodes.sources.alignment import stretched
from refer_nodes.sources.assembly import MAX_SKEW
from refer_nodes.sources.decoding import decompress, metres

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
TUM_UNITS_PER_METRE = 5000.0
_TUM_INTRINSICS = np.array([[525.0, 0, 319.5], [0, 525.0, 239.5], [0, 0, 1]])  # the data set's default, at 640×480


def read_color(path: Path) -> np.ndarray:
    return cv2.cvtColor(decompress(path.read_bytes(), cv2.IMREAD_COLOR, str(path)), cv2.COLOR_BGR2RGB)


def _rows(path: Path) -> list[list[str]]:
    lines = (line.partition("#")[0] for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    return [row for line in lines if (row := re.findall(r"[^\s,;\[\]\"]+", line))]


def _numbers(path: Path, words: list[str]) -> np.ndarray:
    try:
        return np.array(words, float)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def read_intrinsics(path: Path) -> np.ndarray:
    """A 3×3 or 4×4 matrix, or the four numbers fx fy cx cy."""
    values = _numbers(path, [word for row in _rows(path) for word in row])
    if len(values) == 4:
        return np.array([[values[0], 0, values[2]], [0, values[1], values[3]], [0, 0, 1]])
    side = {9: 3, 16: 4}.get(len(values))
    if side is None or values.reshape(side, side)[2, :3].tolist() != [0, 0, 1]:
        raise InputError(f"{path} should hold the matrix [fx 0 cx; 0 fy cy; 0 0 1] or fx fy cx cy, with decimal points")
    return values.reshape(side, side)[:3, :3]


def _frame(
    color_path: Path,
    depth_path: Path,
    intrinsics: np.ndarray | None,
    units: float,
    pose: np.ndarray | None,
    stamp: float,
) -> Frame:
    color = read_color(color_path)
    height, width = color.shape[:2]
    if intrinsics is None and (width, height) != (640, 480):
        raise InputError(f"the images are {width}×{height}, not TUM's 640×480: add intrinsics.txt to the folder")
    depth = metres(decompress(depth_path.read_bytes(), cv2.IMREAD_UNCHANGED, str(depth_path)), units)
    camera = Camera.from_matrix(width, height, _TUM_INTRINSICS if intrinsics is None else intrinsics)
    return Frame(color, stretched(depth, width, height), camera, pose, stamp)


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
            f"{folder} is no bag (metadata.yaml), frame folder (rgb.txt) or pair: that is a colour image and one with"
            f" 'depth' in its name, and it has {len(colors)} and {len(depths)}"
        )
    if not (folder / "intrinsics.txt").is_file():
        raise InputError(f"{folder} has no intrinsics.txt")
    return _frame(
        colors[0], depths[0], read_intrinsics(folder / "intrinsics.txt"), units_per_metre or 1000.0, None, 0.0
    )


class TumRecording:
    """`rgb.txt` and `depth.txt` list "stamp file"; `groundtruth.txt` lists "stamp x y z qx qy qz qw"."""

    def __init__(self, folder: Path, units_per_metre: float | None = None) -> None:
        self._units = units_per_metre or TUM_UNITS_PER_METRE
        self._colors, self._depths = (self._index(folder / name) for name in ("rgb.txt", "depth.txt"))
        self._intrinsics = read_intrinsics(path) if (path := folder / "intrinsics.txt").is_file() else None
        self._poses = TransformTree(history=np.inf)
        if (path := folder / "groundtruth.txt").is_file():
            for row in sorted(_numbers(path, row).tolist() for row in _rows(path)):
                if len(row) != 8:
                    raise InputError(f"{path}: the line for {row[0]} is not 'stamp x y z qx qy qz qw'")
                self._poses.add("map", "camera", rigid(row[1:4], row[4:]), row[0])

    @staticmethod
    def _index(path: Path) -> list[tuple[float, Path]]:
        rows = _rows(path)
        if not rows or any(len(row) < 2 for row in rows):
            raise InputError(f"{path} should list 'stamp file' on each line")
        return sorted(
            (float(_numbers(path, row[:1])[0]), path.parent / " ".join(row[1:]).replace("\\", "/")) for row in rows
        )

    def __len__(self) -> int:
        return len(self._colors)

    def __iter__(self) -> Iterator[Capture]:
        depth_stamps = np.array([stamp for stamp, _ in self._depths])
        captured = False
        for stamp, color in self._colors:
            after = int(np.searchsorted(depth_stamps, stamp))
            depth_stamp, depth = min(
                self._depths[max(after - 1, 0) : after + 1], key=lambda entry: abs(entry[0] - stamp)
            )
            pose = self._poses.lookup("map", "camera", stamp)
            if abs(depth_stamp - stamp) <= MAX_SKEW and (pose is not None or not self._poses.frames):
                captured = True
                yield Capture(stamp, pose, partial(_frame, color, depth, self._intrinsics, self._units, pose, stamp))
        if not captured:
            raise InputError("no colour image has both a depth image and a pose at its stamp")

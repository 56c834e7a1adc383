"""Colour, depth and calibration files into a Frame."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.notices import Notices
from refer_nodes.sources.alignment import Aligner
from refer_nodes.sources.calibration import Lens, camera_for
from refer_nodes.sources.decoding import metres
from refer_nodes.sources.pictures import decompress

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".tif", ".tiff", ".bmp", ".webp")


def _picture(path: Path, flags: int) -> np.ndarray:
    try:
        return decompress(path.read_bytes(), flags, str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_color(path: Path) -> np.ndarray:
    return cv2.cvtColor(_picture(path, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def file_in(folder: Path, *names: str) -> Path | None:
    """The first of these that is there, in any letter case. The names are in lower case."""
    files = {file.name.lower(): file for file in folder.iterdir()} if folder.is_dir() else {}
    return next((files[name] for name in names if name in files), None)


def rows_of(path: Path) -> list[list[str]]:
    lines = (line.partition("#")[0] for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    return [row for line in lines if (row := re.findall(r"[^\s,;\[\]\"]+", line))]


def numbers_in(path: Path, words: list[str] | None = None) -> np.ndarray:
    """All of the file's, if no `words` of it are given."""
    try:
        return np.array([word for row in rows_of(path) for word in row] if words is None else words, float)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def intrinsics_of(values: np.ndarray, path: Path) -> np.ndarray:
    """From a 3×3 or 4×4 matrix, or the four numbers fx fy cx cy."""
    if len(values) == 4:
        return np.array([[values[0], 0, values[2]], [0, values[1], values[3]], [0, 0, 1]])
    side = {9: 3, 16: 4}.get(len(values))
    if side is None or values.reshape(side, side)[2, :3].tolist() != [0, 0, 1]:
        raise InputError(f"{path} should hold the matrix [fx 0 cx; 0 fy cy; 0 0 1] or fx fy cx cy, with decimal points")
    return values.reshape(side, side)[:3, :3]


def read_intrinsics(path: Path | None) -> np.ndarray | None:
    return None if path is None else intrinsics_of(numbers_in(path), path)


@dataclass(frozen=True, eq=False)
class FileCamera:
    """The camera that took the images of a folder or a file."""

    intrinsics: np.ndarray
    units_per_metre: float | None = None
    depth_intrinsics: np.ndarray | None = None
    assumed_size: tuple[int, int] | None = None  # if the intrinsics are only a data set's default, for this size
    color_from_depth: np.ndarray | None = None
    notices: Notices = field(default_factory=Notices)

    @cached_property
    def _align(self) -> Aligner:
        return Aligner(self.notices)

    def frame(self, color_path: Path, depth_path: Path, pose: np.ndarray | None = None, stamp: float = 0.0) -> Frame:
        return self.frame_of(read_color(color_path), _picture(depth_path, cv2.IMREAD_UNCHANGED), pose, stamp)

    def frame_of(self, color: np.ndarray, raw_depth: np.ndarray, pose: np.ndarray | None, stamp: float) -> Frame:
        height, width = color.shape[:2]
        if self.assumed_size and (width, height) != self.assumed_size:
            usual = "×".join(map(str, self.assumed_size))
            raise InputError(f"the images are {width}×{height}, not the usual {usual}: add intrinsics.txt beside them")
        depth = metres(raw_depth, self.units_per_metre, self.notices)
        lens, depth_lens = Lens(camera_for(self.intrinsics, width, height, self.notices)), None
        if self.depth_intrinsics is not None:
            depth_lens = Lens(camera_for(self.depth_intrinsics, depth.shape[1], depth.shape[0], self.notices))
        aligned = self._align(color, lens, depth, depth_lens, self.color_from_depth)
        return Frame(color, aligned, lens.camera, pose, stamp)

"""Opening whatever a user names as INPUT."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.mapping.storage import is_saved_map, load_map
from refer_nodes.scene import Scene
from refer_nodes.sources.object_list import read_object_list
from refer_nodes.sources.topics import CameraTopics


class Recording(Protocol):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Capture]: ...


@dataclass(frozen=True)
class InputOptions:
    topics: CameraTopics = field(default_factory=CameraTopics)  # of a bag
    map_frame: str = "map"
    depth_scale: float | None = None  # units of an image file's depth in a metre


def open_input(path: Path, options: InputOptions) -> Scene | Recording:
    """A Scene if the input holds objects already, else the frames to build one from."""
    try:
        return _open(path, options)
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror or error}") from error


def _open(path: Path, options: InputOptions) -> Scene | Recording:
    # The readers' libraries are slow to import, and a saved map or an object list needs none of them.
    if path.is_file() and is_saved_map(path):
        return load_map(path)
    if path.is_file() and path.suffix.lower() == ".json":
        return read_object_list(path)

    from refer_nodes.sources import bag, cloud_files, folders

    if not path.is_file() and not path.is_dir():
        raise InputError(f"there is no file or folder {path}")
    if bag.is_bag(path):
        return bag.BagRecording(path, options.topics, options.map_frame)
    if (path / "rgb.txt").is_file():
        return folders.TumRecording(path, options.depth_scale)
    if path.is_dir() or path.suffix.lower() in folders.IMAGE_SUFFIXES:
        return [Capture.of(folders.read_pair(path, options.depth_scale))]
    if path.suffix.lower() in cloud_files.CLOUD_SUFFIXES:
        return [Capture.of(cloud_files.read_cloud(path))]
    return read_object_list(path)

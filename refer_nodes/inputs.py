"""Opening whatever a user names as INPUT."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.layout.places import with_places
from refer_nodes.layout.supports import with_supports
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
    depth_scale: float | None = None  # units in a metre, of depth images and of clouds
    tf_topic: str = ""  # of a bag; empty for that of the camera's namespace


def open_input(path: Path, options: InputOptions) -> Scene | Recording:
    """A Scene if the input holds objects already, else the frames to build one from."""
    try:
        opened = _open(path, options)
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror or error}") from error
    # Without evidence it was never laid out, so it has no places or supports yet.
    return with_supports(with_places(opened)) if isinstance(opened, Scene) and not opened.evidence else opened


def _open(path: Path, options: InputOptions) -> Scene | Recording:
    # The readers' libraries are slow to import, and a saved map or an object list needs none of them.
    if path.is_file() and is_saved_map(path):
        return load_map(path)
    if path.is_file() and path.suffix.lower() == ".json":
        return read_object_list(path)

    from refer_nodes.sources import bag, bag_recording, cloud_files, folders, image_files, numbered, sens

    units = options.depth_scale
    if not path.is_file() and not path.is_dir():
        raise InputError(f"there is no file or folder {path}")
    if path.is_file() and path.suffix.lower() == ".sens":
        return sens.SensRecording(path, units)
    if image_files.file_in(path, "rgb.txt"):
        return folders.TumRecording(path, units)
    if path.is_dir() and not (path / "metadata.yaml").is_file() and (frames := numbered.numbered_frames(path)):
        return numbered.NumberedRecording(path, frames, units)
    if bag.is_bag(path) and not image_files.file_in(path, "intrinsics.txt"):
        return bag_recording.BagRecording(path, options.topics, options.map_frame, units, options.tf_topic)
    if path.is_dir() or path.suffix.lower() in image_files.IMAGE_SUFFIXES:
        return [Capture.of(folders.read_pair(path, units))]
    if path.suffix.lower() in cloud_files.CLOUD_SUFFIXES:
        return [Capture.of(cloud_files.read_cloud(path, units))]
    return read_object_list(path)

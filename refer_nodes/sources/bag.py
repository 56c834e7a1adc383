"""ROS 2 and ROS 1 bags."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.rig import CameraRig
from refer_nodes.sources.topics import CameraTopics, find_cameras

BAG_SUFFIXES = (".mcap", ".db3", ".bag")


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").is_file() or path.suffix in BAG_SUFFIXES


@contextlib.contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged bag fails in any of the reader's layers, each with errors of its own
        raise InputError(f"cannot read the bag {path}: {error or type(error).__name__}") from error


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _damage_named(path), self._reader() as reader:
            self.types = {link.topic: link.msgtype for link in reader.connections if link.msgcount}
            self.duration = reader.duration * 1e-9
            self.counts = {topic: info.msgcount for topic, info in reader.topics.items()}

    def _reader(self) -> AnyReader:
        return AnyReader([self.path], default_typestore=get_typestore(Stores.LATEST))

    @property
    def tf_topics(self) -> list[str]:
        return [topic for topic in self.types if topic.rsplit("/", 1)[-1] in ("tf", "tf_static")]

    def messages(self, topics: list[str], serialized: bool = False) -> Iterator[tuple[str, float, Any]]:
        """Topic, time of recording and message. `serialized` gives ROS 2's wire format, whatever the bag's."""
        if not topics:
            return
        with _damage_named(self.path), self._reader() as reader:
            for link, nanoseconds, raw in reader.messages(
                [link for link in reader.connections if link.topic in topics]
            ):
                if not serialized:
                    yield link.topic, nanoseconds * 1e-9, reader.deserialize(raw, link.msgtype)
                else:
                    yield (
                        link.topic,
                        nanoseconds * 1e-9,
                        bytes(raw if reader.is2 else get_typestore(Stores.LATEST).ros1_to_cdr(raw, link.msgtype)),
                    )


class BagRecording:
    def __init__(self, path: Path, named: CameraTopics, map_frame: str) -> None:
        self._bag, self._map_frame = Bag(path), map_frame
        self._cameras = find_cameras(self._bag.types, named)

    def __len__(self) -> int:
        return sum(self._bag.counts[camera.points_topic or camera.color_topic] for camera in self._cameras)

    def __iter__(self) -> Iterator[Capture]:
        bag, rig = self._bag, CameraRig(self._map_frame, Decoder(), history=math.inf)
        for topic, _, message in bag.messages(bag.tf_topics):
            rig.add_transforms(message, static=topic.endswith("_static"))
        handlers, captured = rig.handlers(self._cameras), False
        for topic, _, message in bag.messages([topic for topic in handlers if topic in bag.types]):
            handlers[topic](message)
            for capture in rig.ready(flush=True):
                if capture.map_from_sensor is None and rig.transforms.moves(capture.frame_id):
                    frames = ", ".join(sorted(rig.transforms.frames))
                    raise InputError(f"no TF leads to the map frame {self._map_frame!r}; the bag's frames are {frames}")
                captured = True
                yield capture
        if not captured:
            raise InputError(f"the bag {bag.path} gave no frame: {rig.stalled or 'colour and depth never meet'}")

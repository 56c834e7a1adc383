"""The messages of a ROS 2 or ROS 1 bag, whole or damaged."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from refer_nodes.errors import InputError, first_line
from refer_nodes.notices import Skipped
from refer_nodes.sources.salvage import Record, salvaged
from refer_nodes.words import natural_order

_BAG_FILE = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)
_log = logging.getLogger(__name__)


def _files(path: Path) -> list[Path]:
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if _BAG_FILE.fullmatch(file.name)]
    return sorted(filter(Path.is_file, files), key=lambda file: natural_order(file.name))


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").is_file() or bool(_files(path))


def _serialized(record: Record) -> bytes:
    """In ROS 2's wire format."""
    if record.is_ros1:
        return bytes(get_typestore(Stores.LATEST).ros1_to_cdr(record.data, _kind(record.kind)))
    if record.data[:4] == zstandard.FRAME_HEADER:  # only the metadata says that each message was compressed
        return zstandard.ZstdDecompressor().stream_reader(record.data).read()
    return bytes(record.data)


def _kind(name: str) -> str:
    return "tf2_msgs/msg/TFMessage" if name == "tf/msg/tfMessage" else name


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        try:
            with self._reader() as reader:
                links = [(link.topic, link.msgtype, link.msgcount) for link in reader.connections if link.msgcount]
                self.duration = reader.duration * 1e-9
            # A killed recorder leaves its last messages in SQLite's log, which the index does not cover.
            self._indexed = not any(Path(f"{file}-wal").is_file() for file in _files(path))
            fault = "it was not closed"
        except Exception as error:  # a damaged bag fails in any of the reader's layers, each with errors of its own
            self._indexed, fault = False, first_line(error)
        if not self._indexed:
            links = self._survey(fault)
        for topic, kind, count in links:
            self.types[topic] = _kind(kind)
            self.counts[topic] += count

    def _reader(self) -> rosbag1.Reader | rosbag2.Reader:
        return (rosbag1 if self.path.is_file() and self.path.suffix.lower() == ".bag" else rosbag2).Reader(self.path)

    def _salvaged(self) -> Iterator[Record]:
        for file in _files(self.path):
            yield from salvaged(file)

    def _survey(self, fault: str) -> list[tuple[str, str, int]]:
        # A recorder numbers the parts of one recording.
        if len(names := {re.sub(r"_\d+$", "", file.name.split(".")[0]) for file in _files(self.path)}) > 1:
            raise InputError(f"{self.path} holds {len(names)} different bags: name one")
        counts, first, last = Counter[tuple[str, str]](), 0, 0
        for record in self._salvaged():
            first, last = first if counts else record.nanoseconds, record.nanoseconds
            counts[record.topic, record.kind] += 1
        if not counts:
            raise InputError(f"cannot read the bag {self.path}: {fault}")
        self.duration = (last - first) * 1e-9
        _log.warning(
            "The bag %s was cut short, or lacks its metadata or its index. Reading the %d messages (%.0f s) it holds.",
            self.path,
            counts.total(),
            self.duration,
        )
        return [(*link, count) for link, count in counts.items()]

    def _records(self, topics: Collection[str]) -> Iterator[Record]:
        reached = -1
        if self._indexed:
            try:
                with self._reader() as reader:
                    wanted = [link for link in reader.connections if link.topic in topics]
                    for link, reached, data in reader.messages(wanted) if wanted else ():
                        yield Record(link.topic, link.msgtype, reached, data, isinstance(reader, rosbag1.Reader))
                return
            except Exception as error:  # as in opening it
                reason = first_line(error)
                _log.warning("The bag %s is damaged (%s), so some of its messages are lost.", self.path, reason)
                self._indexed = False
        yield from (record for record in self._salvaged() if record.topic in topics and record.nanoseconds > reached)

    def messages(self, topics: Collection[str], serialized: bool = False) -> Iterator[tuple[str, float, Any]]:
        """Topic, time of recording and message. `serialized` gives ROS 2's wire format, whatever the bag's."""
        store, skipped = get_typestore(Stores.LATEST), Skipped("message")
        for record in self._records(topics):
            try:
                data = _serialized(record)
                message = data if serialized else store.deserialize_cdr(data, _kind(record.kind))
            except (SerdeError, zstandard.ZstdError, AssertionError, LookupError, ValueError):
                skipped.add(f"the bag's data for {record.topic} is damaged")
            else:
                yield record.topic, record.nanoseconds * 1e-9, message
        skipped.report()

    def tf_topics(self, sensor_topic: str, named: str = "") -> list[str]:
        """A bag may hold several robots. A sensor's TF is that of the nearest namespace round it that has any."""
        if named:
            if not (topics := [topic for topic in (named, f"{named}_static") if topic in self.types]):
                raise InputError(f"there is no topic {named} in the bag")
            return topics
        topics = []
        for name in ("tf", "tf_static"):
            every = [topic for topic in self.types if topic.rsplit("/", 1)[-1] == name]
            own = [topic for topic in every if sensor_topic.startswith(topic.removesuffix(name))]
            if len(every) > 1 and not own:
                raise InputError(f"name the tf_topic: it could be {' or '.join(sorted(every))}")
            topics += sorted(own or every, key=len)[-1:]
        return topics

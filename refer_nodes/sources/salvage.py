"""Reading a bag's files from their start, with no index: a recorder that was killed writes none."""

import bz2
import contextlib
import io
import mmap
import re
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import lz4.frame
import zstandard

_MCAP, _ROS1, _SQLITE = b"\x89MCAP0\r\n", b"#ROSBAG V2.0\n", b"SQLite format 3\0"
# The start of a chunk: its length, two times, a size and a checksum, its compression, and its content's length.
_MCAP_CHUNK = re.compile(rb"\x06(.{4})\0{4}.{20}\0{4}.{4}(\0{4}|\x04\0{3}zstd|\x03\0{3}lz4)(.{4})\0{4}", re.DOTALL)
_MOST_BAD_ROWS = 2000  # in a row; a page of small messages holds hundreds
_LARGEST_RECORD = 1 << 30  # bytes
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"zstd": zstandard.ZstdDecompressor().stream_reader,
    b"lz4": lz4.frame.open,
    b"bz2": bz2.open,
}
# What the decompressors and `struct` raise at a cut, or at bytes that make no sense.
_DAMAGE = (EOFError, OSError, RuntimeError, ValueError, LookupError, struct.error, zstandard.ZstdError)


class Record(NamedTuple):
    topic: str
    kind: str
    nanoseconds: int
    data: bytes
    is_ros1: bool = False


def _take(stream: IO[bytes], size: int) -> bytes:
    """Up to `size` bytes: of a chunk that was cut, the start is still of use."""
    if size > _LARGEST_RECORD:
        raise ValueError("no record is that large")
    return stream.read(size)


def _number(stream: IO[bytes], code: str) -> int:
    return struct.unpack("<" + code, stream.read(struct.calcsize(code)))[0]


def _sized(stream: IO[bytes]) -> bytes:
    return _take(stream, _number(stream, "I"))


def _opened(chunk: IO[bytes], compression: bytes) -> IO[bytes]:
    return chunk if compression in (b"", b"none") else _DECOMPRESSORS[compression](chunk)


def _mcap(stream: IO[bytes], kinds: dict[int, str], topics: dict[int, tuple[str, str]]) -> Iterator[Record]:
    """By the MCAP specification: each record is an opcode, a length and a body, and a chunk holds more records."""
    with contextlib.suppress(*_DAMAGE):
        while opcode := _number(stream, "B"):
            size = _number(stream, "Q")
            body = io.BytesIO(content := _take(stream, size))
            if opcode == 6:  # a chunk: two times, a size and a checksum come first
                body.seek(28)
                compression, _ = _sized(body), body.read(8)
                yield from _mcap(_opened(body, compression), kinds, topics)
            elif len(content) < size:
                return
            elif opcode == 3:  # a schema
                schema = _number(body, "H")
                kinds[schema] = _sized(body).decode()
            elif opcode == 4:  # a channel
                channel, schema = _number(body, "H"), _number(body, "H")
                topics[channel] = _sized(body).decode(), kinds.get(schema, "")
            elif opcode == 5:  # a message
                channel, _, nanoseconds, _ = struct.unpack_from("<HIQQ", content)
                if channel in topics:
                    yield Record(*topics[channel], nanoseconds, content[22:])


def _mcap_file(file: IO[bytes]) -> Iterator[Record]:
    kinds, topics = dict[int, str](), dict[int, tuple[str, str]]()
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        # A summary names the channels again, in case the chunk that first did is damaged.
        if content[-len(_MCAP) :] == _MCAP and (summary := int.from_bytes(content[-28:-20], "little")):
            list(_mcap(io.BytesIO(content[summary:]), kinds, topics))
        start: int | None = len(_MCAP)
        while start is not None:
            file.seek(start)
            yield from _mcap(file, kinds, topics)
            start = next(_chunk_starts(content, max(file.tell(), start + 1)), None)


def _chunk_starts(content: mmap.mmap, after: int) -> Iterator[int]:
    for found in _MCAP_CHUNK.finditer(content, after):
        whole, inner = (int.from_bytes(found[group], "little") for group in (1, 3))
        if whole == inner + 36 + len(found[2]):
            yield found.start()


def _ros1_fields(header: bytes) -> dict[bytes, bytes]:
    stream, fields = io.BytesIO(header), {}
    while stream.tell() < len(header):
        name, _, value = _sized(stream).partition(b"=")
        fields[name] = value
    return fields


def _ros1(stream: IO[bytes], topics: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    """By the bag format 2.0: each record is a header of fields and a body, and a chunk holds more records."""
    with contextlib.suppress(*_DAMAGE):
        while True:
            fields, size = _ros1_fields(_sized(stream)), _number(stream, "I")
            if fields[b"op"] == b"\5":  # a chunk, whose size is 0 while it is being written
                chunk = io.BytesIO(_take(stream, size)) if size else stream
                yield from _ros1(_opened(chunk, fields[b"compression"]), topics)
            elif len(content := _take(stream, size)) < size:
                return
            elif fields[b"op"] == b"\7":  # a connection
                kind = _ros1_fields(content)[b"type"].decode().replace("/", "/msg/")
                topics[fields[b"conn"]] = "/" + fields[b"topic"].decode().lstrip("/"), kind
            elif fields[b"op"] == b"\2" and fields[b"conn"] in topics:  # a message
                seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
                yield Record(*topics[fields[b"conn"]], seconds * 10**9 + nanoseconds, content, is_ros1=True)


def _ros1_file(file: IO[bytes]) -> Iterator[Record]:
    topics: dict[bytes, tuple[str, str]] = {}
    with contextlib.suppress(*_DAMAGE):  # an index names the connections again
        file.seek(len(_ROS1))
        if index := int.from_bytes(_ros1_fields(_sized(file))[b"index_pos"], "little"):
            file.seek(index)
            list(_ros1(file, topics))
    file.seek(len(_ROS1))
    yield from _ros1(file, topics)


def _sqlite(path: Path) -> Iterator[Record]:
    # Opened as immutable, nothing is written beside it; but then its write-ahead log would not be read.
    mode = "mode=ro" if Path(f"{path}-wal").is_file() else "immutable=1"
    with (
        contextlib.suppress(sqlite3.DatabaseError),
        contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database,
    ):
        database.execute("PRAGMA writable_schema = ON")  # or a file shorter than its header says is refused whole
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        last, failures = -1, 0
        while failures < _MOST_BAD_ROWS:
            try:
                rows = database.execute("SELECT id, topic_id, timestamp, data FROM messages WHERE id > ?", [last])
                for last, topic, nanoseconds, data in rows:  # noqa: B007 (the next try goes on from it)
                    failures = 0
                    if topic in topics:
                        yield Record(*topics[topic], nanoseconds, data)
                return
            except sqlite3.DatabaseError:
                last, failures = last + 1, failures + 1


def salvaged(path: Path) -> Iterator[Record]:
    """The file's whole messages, as they were written. Its format is told by its content."""
    with path.open("rb") as file:
        start = file.read(len(_SQLITE))
        if start.startswith(_MCAP):
            yield from _mcap_file(file)
        elif start.startswith(_ROS1):
            yield from _ros1_file(file)
        elif start == _SQLITE:
            yield from _sqlite(path)
        elif start.startswith(zstandard.FRAME_HEADER):
            file.seek(0)
            with tempfile.NamedTemporaryFile() as plain:
                with contextlib.suppress(zstandard.ZstdError):
                    shutil.copyfileobj(_opened(file, b"zstd"), plain)
                plain.flush()
                yield from salvaged(Path(plain.name))

"""Telling whether a cached file is whole, cheaply enough for every start, while other processes share the cache."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically


def cache_folder() -> Path:
    return user_cache_path("refer_nodes")


def _note_on(subject: str, folder: str) -> Path:
    return cache_folder() / folder / hashlib.sha256(os.fsencode(subject)).hexdigest()[:24]


@contextmanager
def exclusively(subject: str) -> Iterator[None]:
    """One process or thread at a time. With no cache to hold the lock, each does the work for itself."""
    path = _note_on(subject, "locks")
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(path.open("a")), fcntl.LOCK_EX)
        yield


def sha256_of(path: Path, afresh: bool = False) -> str:
    """Remembered until the file's size or time changes: reading all the models takes seconds."""
    status, note = path.stat(), _note_on(str(path.resolve()), "digests")
    stamp = f"{status.st_size} {status.st_mtime_ns} "
    with suppress(OSError, ValueError):
        if not afresh and (known := re.fullmatch(stamp + "([0-9a-f]{64})", note.read_text())):
            return known[1]
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
        with suppress(OSError):
            os.fsync(file.fileno())  # or a power cut could keep the note and lose the download
    with suppress(InputError):
        write_atomically(note, (stamp + digest.hexdigest()).encode())
    return digest.hexdigest()


def fault_of(path: Path, sha256: str | None = None, afresh: bool = False) -> str | None:
    """What the file is, if not whole. `sha256` may be a digest's start; with none, only the format is checked."""
    try:
        if not path.is_file():
            return "missing"
        if sha256:
            return None if sha256_of(path, afresh).startswith(sha256) else "damaged"
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            safe_open(path, "np")
    except OSError:
        return "unreadable"
    except (ValueError, SafetensorError):
        return "damaged"
    return None

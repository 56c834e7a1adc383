"""Where users' files go, and writing them so that a crash loses nothing."""

import os
import uuid
from pathlib import Path

from platformdirs import user_data_path

from refer_nodes.errors import InputError


def data_folder(name: str, chosen: str | Path = "") -> Path:
    return Path(chosen).expanduser() if chosen else user_data_path("refer_nodes") / name


def write_atomically(path: Path, content: bytes) -> None:
    """An existing file stays whole until the new one is complete."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a file")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()

"""The one folder in which the mapper node saves and loads maps."""

import contextlib
import re
import time
from dataclasses import replace
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.mapping.storage import encoded, is_saved_map, load_map, save_map
from refer_nodes.scene import Scene
from refer_nodes.sources.object_list import read_object_list

_KEPT_AUTOSAVES, _KEPT_FOR = 10, 30 * 86400.0  # of the newest and of the largest; seconds, for all


class MapFolder:
    def __init__(self, folder: Path, run_id: str, map_frame: str = "map") -> None:
        """Autosaves go by `run_id`: a map from another launch may lie in another frame, and must not be resumed."""
        if not re.fullmatch(r"[\w-]{1,100}", run_id):
            raise InputError(f"run_id {run_id!r} may hold only letters, digits, - and _")
        self._folder, self._map_frame = folder.resolve(), map_frame
        self._autosave = self._folder / "autosave" / f"run-{run_id}.map"
        self._running = self._autosave.with_suffix(".running")
        if (blocking := self._autosave.parent).is_file():  # a map that was saved under that name
            with contextlib.suppress(OSError):
                blocking.rename(blocking.with_name(f"autosave-{run_id}.map"))

    def save(self, name: str, scene: Scene) -> Path:
        path = self._path(name)
        if path.relative_to(self._folder).parts[0].lower() == self._autosave.parent.name:
            raise InputError(f"{name!r} is where the autosaves go: choose another name")
        save_map(scene, path)
        return path

    def load(self, name: str) -> Scene:
        return self._read(self._path(name))

    def load_anywhere(self, name: str) -> Scene:
        """For whoever starts the node: a path, or else a name in the folder."""
        path = Path(name).expanduser()
        return self._read(self._folder / path if not path.exists() and (self._folder / path).exists() else path)

    def begin_run(self) -> bool:
        """Whether this run has begun before and never ended, as when its mapper was killed."""
        with contextlib.suppress(OSError):  # a folder that cannot be written to still serves for loading
            if self._running.exists():
                return True
            self._running.parent.mkdir(parents=True, exist_ok=True)
            self._running.touch()
            self._prune("run-*.running")
        return False

    def end_run(self) -> None:
        with contextlib.suppress(OSError):
            self._running.unlink()

    def autosave(self, scene: Scene, even_empty: bool = False) -> None:
        if scene.objects or even_empty or self._autosave.exists():
            write_atomically(self._autosave, encoded(scene))
            self._prune("run-*.map")

    def set_aside(self, scene: Scene) -> None:
        """Keeps the largest map that this run has given up, as any peer may reset it or replace it."""
        path = self._autosave.with_suffix(".replaced.map")
        if scene.cloud is not None and len(scene.things) > (len(load_map(path).things) if path.is_file() else 0):
            write_atomically(path, encoded(scene))

    def autosaved(self) -> Scene | None:
        return load_map(self._autosave) if self._autosave.is_file() else None

    def _prune(self, pattern: str) -> None:
        files = {path: path.stat() for path in self._autosave.parent.glob(pattern)}
        newest = sorted(files, key=lambda path: files[path].st_mtime)[-_KEPT_AUTOSAVES:]
        largest = sorted(files, key=lambda path: files[path].st_size)[-_KEPT_AUTOSAVES:]
        for path in files.keys() - {*newest, *largest}:
            if time.time() - files[path].st_mtime > _KEPT_FOR:
                path.unlink(missing_ok=True)

    def _read(self, path: Path) -> Scene:
        if not path.is_file():
            raise InputError(f"there is no map {path}")
        try:
            # An object list names no frame.
            return load_map(path) if is_saved_map(path) else replace(read_object_list(path), frame_id=self._map_frame)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    def _path(self, name: str) -> Path:
        """Any peer on the graph may call the services, so names stay inside the folder."""
        path = (self._folder / name.replace("\0", "")).resolve()
        if self._folder not in path.parents:
            raise InputError(f"{name!r} is no file name inside the maps_folder, {self._folder}")
        return path

"""The one folder in which the mapper node saves and loads maps."""

import re
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.mapping.storage import is_saved_map, load_map, save_map
from refer_nodes.scene import Scene
from refer_nodes.sources.object_list import read_object_list

_KEPT_AUTOSAVES = 10


class MapFolder:
    def __init__(self, folder: Path, run_id: str) -> None:
        """Autosaves go by `run_id`: a map from another launch may lie in another frame, and must not be resumed."""
        if not re.fullmatch(r"[\w-]{1,100}", run_id):
            raise InputError(f"run_id {run_id!r} may hold only letters, digits, - and _")
        self._folder = folder.resolve()
        self._autosave = self._folder / "autosave" / f"run-{run_id}.map"

    def save(self, name: str, scene: Scene) -> Path:
        path = self._path(name)
        if path.is_file() and not is_saved_map(path):
            raise InputError(f"{path} is there already and is no map, so it stays")
        save_map(scene, path)
        return path

    def load(self, name: str) -> Scene:
        path = self._path(name)
        if not path.is_file():
            raise InputError(f"there is no map {path}")
        return load_map(path) if is_saved_map(path) else read_object_list(path)

    def autosave(self, scene: Scene) -> None:
        if scene.objects or self._autosave.exists():
            save_map(scene, self._autosave)
            runs = sorted(self._autosave.parent.glob("run-*.map"), key=lambda path: path.stat().st_mtime)
            for old in runs[:-_KEPT_AUTOSAVES]:
                old.unlink(missing_ok=True)

    def autosaved(self) -> Scene | None:
        return load_map(self._autosave) if self._autosave.is_file() else None

    def _path(self, name: str) -> Path:
        """Any peer on the graph may call the services, so names stay inside the folder."""
        path = (self._folder / name.replace("\0", "")).resolve()
        if self._folder not in path.parents:
            raise InputError(f"{name!r} is no file name inside the maps_folder, {self._folder}")
        return path

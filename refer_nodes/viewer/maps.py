"""What the viewer needs of a map, and a map that lies in a file. `ros/live_map.py` has the nodes'."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

from refer_nodes.api import Refer
from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import ObjectId, Scene


class ViewedMap(Protocol):
    """One thread calls it. What cannot be done raises `InputError`."""

    name: str

    def scene(self) -> Scene:
        """The same object, until the map changes."""

    def caption(self, identity: ObjectId) -> str: ...

    def conversation(self) -> Callable[[str], Answer]:
        """A new one. Each call of the result is one utterance."""

    def edit(self, action: str, ids: Sequence[str], name: str) -> str:
        """Returns what was done."""


class FileMap:
    """Any input can be looked at and asked. A saved map can also be edited, and is saved at each edit."""

    def __init__(self, refer: Refer, path: Path) -> None:
        self._refer, self._path, self.name = refer, path.expanduser(), path.name
        self._read()

    def _read(self) -> None:
        scene = self._scene = self._refer.map(self._path)
        self._captions = cache(lambda identity: self._refer.captioner.caption(scene, [identity]))

    def scene(self) -> Scene:
        return self._scene

    def caption(self, identity: ObjectId) -> str:
        return "".join(caption.text for caption in self._captions(identity))

    def conversation(self) -> Callable[[str], Answer]:
        # It begins with its first utterance, as that loads the models; and begins again when the map has changed.
        about = lru_cache(maxsize=1)(self._refer.conversation)
        return lambda text: about(self._scene).say(text)

    def edit(self, action: str, ids: Sequence[str], name: str) -> str:
        from refer_nodes.map_file import edit_saved  # looking and asking need none of the mapping code

        done = edit_saved(self._path, action, ids, name)
        self._read()
        return done

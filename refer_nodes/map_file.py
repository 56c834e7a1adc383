"""Correcting a map that lies in a file."""

from collections.abc import Sequence
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.editing import edit
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.mapping.storage import is_saved_map, load_map, replace_map


def edit_saved(path: Path, action: str, ids: Sequence[str], name: str = "") -> str:
    """Returns what was done."""
    if not (path.is_file() and is_saved_map(path)):
        raise InputError(f"{path} is no saved map; `refer3d map INPUT -o FILE` makes one of any input")
    evidence = evidence_of(load_map(path))
    done = edit(evidence, scene_of(evidence), action, ids, name)
    replace_map(scene_of(evidence), path)
    return done

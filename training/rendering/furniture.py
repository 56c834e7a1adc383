"""The CC0 and CC-BY models of Debian's `sweethome3d-furniture`."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np
import trimesh

from refer_nodes.errors import InputError
from training.rendering.mesh import Mesh

DEBIAN_FOLDER = Path("/usr/share/sweethome3d/furniture")
_MAX_MODEL_BYTES = 2_500_000  # the few larger ones cost more to ray-cast than all the rest
_Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Model:
    library: Path
    file: str
    name: str
    rotation: str

    @property
    def public_domain(self) -> bool:
        return "CC-0" in self.library.name

    @property
    def held_out(self) -> bool:
        """A fifth of the models are kept for validation."""
        return zlib.crc32(self.file.encode()) % 5 == 0


@cache
def catalogue(folder: Path) -> dict[str, list[Model]]:
    """The models of each name."""
    libraries = sorted(folder.glob("*.sh3f"))
    if not libraries:
        raise InputError(f"no furniture in {folder}: install Debian's sweethome3d-furniture, or give --furniture")
    models = defaultdict(list)
    for library in libraries:
        with zipfile.ZipFile(library) as archive:
            entries: dict[str, dict[str, str]] = defaultdict(dict)
            properties = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
            for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\s*$", properties, re.MULTILINE):
                entries[number][key] = value
            for entry in entries.values():
                file = entry["model"].lstrip("/")
                if file.endswith(".obj") and archive.getinfo(file).file_size < _MAX_MODEL_BYTES:
                    models[entry["name"]].append(
                        Model(library, file, entry["name"], entry.get("modelRotation", "1 0 0 0 1 0 0 0 1"))
                    )
    return dict(models)


@cache
def load_model(model: Model) -> Mesh:
    with zipfile.ZipFile(model.library) as archive:
        folder = PurePosixPath(model.file).parent
        files = {
            path.name: archive.read(str(path))
            for path in map(PurePosixPath, archive.namelist())
            if path.parent == folder and path.suffix
        }
    source = io.BytesIO(files[PurePosixPath(model.file).name])
    parts = trimesh.load_scene(source, "obj", resolver=files, process=False).dump()
    rotation = _Y_UP_TO_Z_UP @ np.array(model.rotation.split(), float).reshape(3, 3)
    meshes = [
        Mesh.plain(part.vertices @ rotation.T, part.faces, _color(part))
        for part in parts
        if isinstance(part, trimesh.Trimesh)
    ]
    return Mesh.joined(meshes).in_unit_box()


def _color(part: trimesh.Trimesh) -> np.ndarray:
    material = getattr(part.visual, "material", None)
    if material is None:
        return np.full(3, 180.0)
    if material.image is not None and min(material.image.size) > 2:
        return np.asarray(material.image.convert("RGBA").resize((1, 1)), float)[0, 0, :3]
    return np.asarray(material.main_color[:3], float)

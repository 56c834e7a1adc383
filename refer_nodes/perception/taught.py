"""Classes that a user teaches from a few pictures: their files, and how like them a mapped object looks."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from refer_nodes.errors import InputError
from refer_nodes.files import data_folder, write_atomically
from refer_nodes.geometry.boxes import Vector3
from refer_nodes.geometry.room import unit
from refer_nodes.nn.patches import ENCODER, PatchEncoder
from refer_nodes.perception.namer import CROP_EDGE, Namer

FORMAT_VERSION = 2
MAX_EXAMPLES = 100
_EXAMPLE_PATCHES, _THUMBNAIL_PATCHES = 160, 64
_STORED_SIDE = 320  # pixels
_KEPT_THUMBNAILS = 2000
_DARK, _BRIGHTNESS = 20, 0.3  # grey levels added before a logarithm; the weight of brightness beside hue
_PALETTE, _FAIR_PART = (8, 8), 0.25  # cells of an example; a share of them
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TaughtClass:
    """Examples from format 1 have only their features."""

    name: str
    features: np.ndarray  # (examples, 768) DINOv2's of the whole and of its middle, together of unit length
    pictures: tuple[bytes, ...] = ()  # JPEG
    embeddings: np.ndarray | None = None  # (pictures, D)
    namer: str = ""  # that made the embeddings

    @cached_property
    def _palettes(self) -> np.ndarray:
        """(pictures, cells, 4)."""
        return np.array([_palette(_decoded(picture)) for picture in self.pictures])

    def color_distance(self, color: Vector3) -> float:
        """From an object's colour to a fair part of some example, whose crop also shows what lies round it."""
        distances = np.linalg.norm(self._palettes - tones(np.array(color)), axis=-1)
        return float(np.quantile(distances, _FAIR_PART, axis=1).min())


def _decoded(picture: bytes) -> np.ndarray:
    if not picture or (color := cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)) is None:
        raise InputError("a stored picture is damaged")
    return cv2.cvtColor(color, cv2.COLOR_BGR2RGB)


def _encoded(color: np.ndarray) -> bytes:
    sides = np.ceil(np.multiply(color.shape[1::-1], min(1.0, _STORED_SIDE / max(color.shape[:2])))).astype(int)
    small = cv2.resize(color, sides.tolist(), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1].tobytes()


def tones(colors: np.ndarray) -> np.ndarray:
    """(..., 4) from (..., 3) RGB: a space in which the strength of the light counts little."""
    levels = np.log(colors.astype(float) + _DARK)
    brightness = levels.mean(axis=-1, keepdims=True)
    return np.concatenate([_BRIGHTNESS * brightness, levels - brightness], axis=-1)


def _palette(color: np.ndarray) -> np.ndarray:
    rows, columns = (slice(side // CROP_EDGE, side - side // CROP_EDGE) for side in color.shape[:2])
    return tones(cv2.resize(color[rows, columns], _PALETTE, interpolation=cv2.INTER_AREA).reshape(-1, 3))


class TaughtClasses:
    """Each network loads when it is first needed."""

    def __init__(self, folder: str | Path, namer: str, device: str = "auto") -> None:
        self.folder, self._namer_name, self._device = data_folder("classes", folder), namer, device
        self._listing = self._listed()
        self._classes = tuple(self._opened(path) for path, _ in self._listing)
        self.thumbnail_features = lru_cache(maxsize=_KEPT_THUMBNAILS)(
            lambda picture: self._features(_decoded(picture), _THUMBNAIL_PATCHES)
        )

    def current(self) -> tuple[TaughtClass, ...]:
        """A running mapper picks up what is taught meanwhile."""
        if (listing := self._listed()) != self._listing:
            self._listing = listing
            try:
                self._classes = tuple(self._opened(path) for path, _ in listing)
            except InputError as error:
                _log.warning("The taught classes stay as they were: %s", error)
        return self._classes

    def teach(self, name: str, examples: Sequence[np.ndarray]) -> tuple[str, Path]:
        """Each example is an RGB picture cropped to the object. A class of that name gains the examples."""
        name = " ".join(name.lower().split())
        if not any(letter.isalpha() for letter in name) or len(name) > 100:
            raise InputError("a class needs a name of up to 100 characters, with a letter in it")
        # Named by a digest: the name is the user's text, not a path.
        path = self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.safetensors"
        old = self._opened(path) if path.exists() else TaughtClass(name, np.zeros(0))
        if not 0 < len(examples) + len(old.features) <= MAX_EXAMPLES:
            raise InputError(f"a class holds 1 to {MAX_EXAMPLES} examples")
        added = [_encoded(example) for example in examples]
        arrays = {f"picture.{n}": np.frombuffer(one, np.uint8) for n, one in enumerate([*old.pictures, *added])}
        arrays["features"] = np.array([*old.features, *(self._features(one, _EXAMPLE_PATCHES) for one in examples)])
        if embeddings := [*(() if old.embeddings is None else old.embeddings), *self._embeddings(added)]:
            arrays["embeddings"] = np.array(embeddings)
        header = {"name": name, "encoder": ENCODER, "namer": self._namer_name, "version": str(FORMAT_VERSION)}
        write_atomically(path, save(arrays, header))
        return name, path

    def _listed(self) -> list[tuple[Path, int]]:
        return [(path, path.stat().st_mtime_ns) for path in sorted(self.folder.glob("*.safetensors")) if path.exists()]

    def _opened(self, path: Path) -> TaughtClass:
        """With embeddings by the namer in use."""
        known = _read(path)
        if known.namer == self._namer_name:
            return known
        embeddings = self._embeddings(known.pictures)
        return TaughtClass(known.name, known.features, known.pictures, np.array(embeddings) if embeddings else None)

    def _features(self, color: np.ndarray, patches: int) -> np.ndarray:
        whole, grid = (part.numpy() for part in self._encoder(color, patches))
        rows, columns = (max(1, side // CROP_EDGE) for side in grid.shape[:2])
        return _joined(whole[None], unit(grid[rows:-rows, columns:-columns]).mean(axis=(0, 1)))[0]

    def _embeddings(self, pictures: Sequence[bytes]) -> list[np.ndarray]:
        return [self._namer.of_crop(_decoded(picture)) for picture in pictures if self._namer_name]

    @cached_property
    def _encoder(self) -> PatchEncoder:
        return PatchEncoder(self._device)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self._namer_name, self._device)


def _joined(wholes: np.ndarray, middle: np.ndarray) -> np.ndarray:
    return unit(np.hstack([unit(wholes), np.broadcast_to(unit(middle), wholes.shape)]))


def _read(path: Path) -> TaughtClass:
    try:
        with safe_open(path, "np") as file:
            header, names = file.metadata(), file.keys()
            if int(header["version"]) > FORMAT_VERSION:
                raise ValueError("a newer refer_nodes wrote it")
            if int(header["version"]) == 1:
                wholes, patches = (file.get_tensor(name).astype(np.float32) for name in ("wholes", "patches"))
                return TaughtClass(header["name"], _joined(wholes, patches.mean(axis=0)))
            count = sum(name.startswith("picture.") for name in names)
            return TaughtClass(
                header["name"],
                file.get_tensor("features"),
                tuple(file.get_tensor(f"picture.{number}").tobytes() for number in range(count)),
                file.get_tensor("embeddings") if "embeddings" in names else None,
                header["namer"],
            )
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read the taught class {path}: {error}") from error

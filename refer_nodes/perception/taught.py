"""Classes that a user teaches from a few pictures, matched on frozen DINOv2 patch features."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch.nn.functional import normalize

from refer_nodes.errors import InputError
from refer_nodes.files import data_folder, write_atomically
from refer_nodes.nn.patches import ENCODER, PatchEncoder
from refer_nodes.perception.instances import Detection

FORMAT_VERSION = 1
MAX_EXAMPLES = 100
_EXAMPLE_PATCHES = 160
_POOLED_MATCH = 0.5  # cosines
_WHOLE_MATCH = 0.5
_MIN_CELLS = 30
_MOST_REGIONS = 3  # for each class in a frame


@dataclass(frozen=True)
class _Class:
    name: str
    patches: torch.Tensor  # (P, 384) from the middle of the examples
    wholes: torch.Tensor  # (examples, 384)


class TaughtClasses:
    def __init__(self, encoder: PatchEncoder, folder: str | Path = "") -> None:
        self._encoder, self.folder = encoder, data_folder("classes", folder)
        self._classes: list[_Class] = []
        self._listing: list[tuple[Path, int]] = []
        self._refresh()

    def teach(self, name: str, examples: Sequence[np.ndarray]) -> Path:
        """Each example is an RGB picture cropped to the object. A class of that name gains the examples."""
        name = " ".join(name.lower().split())
        if not any(letter.isalpha() for letter in name) or len(name) > 100:
            raise InputError("a class needs a name of up to 100 characters, with a letter in it")
        # Named by a digest: the name is the user's text, not a path.
        path = self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.safetensors"
        known = [_read(path)] if path.exists() else []
        if not 0 < len(examples) + sum(len(old.wholes) for old in known) <= MAX_EXAMPLES:
            raise InputError(f"a class holds 1 to {MAX_EXAMPLES} examples")
        for example in examples:
            whole, grid = self._encode(example)
            rows, columns = (max(1, side // 6) for side in grid.shape[:2])
            known.append(_Class(name, grid[rows:-rows, columns:-columns].flatten(0, 1), whole[None]))
        arrays = {
            "patches": torch.cat([one.patches for one in known]).half(),
            "wholes": torch.cat([one.wholes for one in known]).half(),
        }
        write_atomically(path, save(arrays, {"name": name, "encoder": ENCODER, "version": str(FORMAT_VERSION)}))
        return path

    def revise(
        self,
        color: np.ndarray,
        patches: torch.Tensor,
        masks: Callable[[], list[np.ndarray]],
        detections: list[Detection],
    ) -> list[Detection]:
        """Adds the taught classes found among the segmenter's masks. The user's name replaces the detector's."""
        self._refresh()
        segments = [mask.astype(np.float32) for mask in masks() if mask.sum() >= _MIN_CELLS] if self._classes else []
        if not segments:
            return detections
        shares = np.stack([cv2.resize(mask, patches.shape[1::-1], interpolation=cv2.INTER_AREA) for mask in segments])
        pooled = normalize(torch.from_numpy(shares).flatten(1) ** 2 @ patches.flatten(0, 1), dim=-1)
        found = []
        for taught in self._classes:
            likeness = pooled @ normalize(taught.patches.mean(dim=0), dim=0)
            for index in likeness.argsort(descending=True)[:_MOST_REGIONS].tolist():
                if likeness[index] > _POOLED_MATCH and (detection := self._verified(taught, color, segments[index])):
                    found.append(detection)
        return found + [
            old for old in detections if not any(old.shared_area(new) > 0.6 * max(old.area, new.area) for new in found)
        ]

    def _refresh(self) -> None:
        """A running mapper picks up what is taught meanwhile."""
        listing = [(path, path.stat().st_mtime_ns) for path in sorted(self.folder.glob("*.safetensors"))]
        if listing != self._listing:
            self._classes, self._listing = [_read(path) for path, _ in listing], listing

    def _verified(self, taught: _Class, color: np.ndarray, segment: np.ndarray) -> Detection | None:
        """A close look at the segment alone, cropped as the examples were."""
        mask = cv2.resize(segment, color.shape[1::-1], interpolation=cv2.INTER_NEAREST).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(mask)
        match = float((taught.wholes @ self._encode(color[top : top + height, left : left + width])[0]).max())
        box = (left, top, left + width, top + height)
        return (
            Detection(taught.name, min(1.0, match + 0.3), box, mask > 0, taught=True) if match > _WHOLE_MATCH else None
        )

    def _encode(self, color: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        whole, grid = self._encoder(color, _EXAMPLE_PATCHES)
        return normalize(whole, dim=-1), normalize(grid, dim=-1)


def _read(path: Path) -> _Class:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata()
            if int(header["version"]) > FORMAT_VERSION:
                raise ValueError("a newer refer_nodes wrote it")
            return _Class(header["name"], file.get_tensor("patches").float(), file.get_tensor("wholes").float())
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read the taught class {path}: {error}") from error

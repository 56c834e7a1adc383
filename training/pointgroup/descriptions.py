"""People's descriptions of listed objects, as queries of the scans that the lists were made from."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically


def _of_scans(path: Path, scans: Path, suffix: str) -> Iterator[dict[str, Any]]:
    for line in map(json.loads, path.read_text().splitlines()):
        if (scan := scans / (Path(line["scene"]).stem + suffix)).exists():
            objects = json.loads((path.parent / line["scene"]).read_text())["objects"]
            target = {item["id"]: item for item in objects}[line["target_id"]]
            corners = target["center"] + np.outer([-0.5, 0.5], target["size"])
            query = {"scene": str(scan.resolve()), "text": line["text"], "label": target["label"], "group": path.stem}
            yield query | {"target_box": corners.ravel().tolist()}


def write_descriptions(queries: Sequence[Path], scans: Path, suffix: str, out: Path) -> int:
    """Returns how many. The lists' boxes must lie along the axes of the scans."""
    lines: list[dict[str, Any]] = []
    for path in queries:
        try:
            lines += _of_scans(path, scans, suffix)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read descriptions from {path}: {error!r}") from error
    if not lines:
        raise InputError(f"{scans} holds no scan of a described room")
    write_atomically(
        out, "".join(json.dumps(line) + "\n" for line in sorted(lines, key=lambda one: one["scene"])).encode()
    )
    return len(lines)

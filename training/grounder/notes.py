"""A user's own descriptions of a map's objects, from a spreadsheet or JSON Lines."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refer_nodes.errors import InputError
from refer_nodes.grounding.query import query_words
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.words import label_name

MAX_BYTES = 20_000_000
_TEXT_NAMES = ("text", "description", "utterance")
_ID_NAMES = ("object id", "target id", "id", "object")  # beside the first two, an `id` numbers the rows
_Row = tuple[int, dict[str, Any]]  # with its line


@dataclass(frozen=True)
class Note:
    text: str
    target: SceneObject


def _plain(name: str) -> str:
    return label_name(name) if name.strip() else ""


def _first(row: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((str(row[name]).strip() for name in names if row.get(name) is not None), "")


def _json_rows(content: str) -> Iterator[_Row]:
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip():
            try:
                yield number, {_plain(name): value for name, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise InputError(f"line {number} is no JSON object") from error


def _csv_rows(content: str) -> Iterator[_Row]:
    """The header is the first row that names both columns, with whichever separator makes it do so."""
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
        for row, _ in zip(rows, range(20), strict=False):
            header = list(map(_plain, row))
            if set(header) & set(_TEXT_NAMES) and set(header) & set(_ID_NAMES):
                for cells in rows:
                    if any(cell.strip() for cell in cells[len(header) :]):
                        raise InputError(f"line {rows.line_num} has more cells than the header: put its text in quotes")
                    yield rows.line_num, dict(zip(header, cells, strict=False))
                return
    raise InputError("it needs a header with the columns `text` and `id`")


def read_notes(path: Path, scene: Scene) -> list[Note]:
    objects, notes = {str(item.id): item for item in scene.objects}, []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB")
        content = path.read_text(encoding="utf-8-sig")
        for number, row in (_json_rows if content.lstrip().startswith("{") else _csv_rows)(content):
            text, identity = _first(row, _TEXT_NAMES), _first(row, _ID_NAMES)
            if not text and not identity:
                continue
            # A spreadsheet may keep a whole number as 12.0.
            target = objects.get(identity) or objects.get(identity.removesuffix(".0"))
            if target is None:
                raise InputError(f"line {number}: the map has no object with the id {identity!r}")
            try:
                query_words(text)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from error
            notes.append(Note(text, target))
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8: save it as 'CSV UTF-8'") from error
    except (OSError, csv.Error, InputError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return notes

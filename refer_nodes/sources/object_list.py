"""Object lists: `{"objects": [{"id", "label", "center", "size", "yaw"?, "color"?, "score"?}]}`."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, StringConstraints, ValidationError

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.scene import ObjectId, Scene, SceneObject

MAX_OBJECTS = 100_000
MAX_BYTES = 64 * 2**20

LONGEST_LABEL = 200
_Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
_Length = Annotated[float, Field(ge=0, le=1e4)]
_Channel = Annotated[float, Field(ge=0, le=255)]


class ListedObject(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    id: StrictInt | StrictStr
    label: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_LABEL)]
    center: tuple[_Coordinate, _Coordinate, _Coordinate]
    size: tuple[_Length, _Length, _Length]
    yaw: float | None = None
    color: tuple[_Channel, _Channel, _Channel] | None = None
    score: Annotated[float, Field(ge=0, le=1)] | None = None

    def to_object(self) -> SceneObject:
        box = Box(self.center, self.size, self.yaw or 0.0)
        return SceneObject(self.id, self.label, box, 1.0 if self.score is None else self.score, self.color)


class _ObjectList(BaseModel):
    objects: Annotated[list[ListedObject], Field(max_length=MAX_OBJECTS, fail_fast=True)]


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    return f"{place}: {problem['msg']}" if place else problem["msg"]


def check_ids(ids: Iterable[ObjectId], where: str = "") -> None:
    for identity, count in Counter(map(str, ids)).most_common(1):
        if count > 1:
            raise InputError(f"{where}{count} objects have the id {identity or repr(identity)}")


def read_object_list(path: Path) -> Scene:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than an object list may be, {MAX_BYTES >> 20} MB")
    try:
        listed = _ObjectList.model_validate(json.loads(path.read_bytes())).objects
    except ValidationError as error:
        raise InputError(f"{path} is no object list: {first_problem(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is no saved map, and no JSON object list: {error}") from error
    check_ids((item.id for item in listed), f"{path}: ")
    return Scene(tuple(item.to_object() for item in listed))

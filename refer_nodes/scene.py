"""The object map: what mapping produces, and what grounding and captioning read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from refer_nodes.geometry.boxes import Box, Vector3
from refer_nodes.geometry.cloud import Cloud

ObjectId = int | str

LEVEL_FRAME = "refer_level"  # of a map made with no pose: on the floor below the camera, x ahead
STRUCTURE_LABELS = frozenset({"floor", "wall", "ceiling"})


class Support(NamedTuple):
    """What an object rests on or in."""

    relation: Literal["on", "in"]
    id: ObjectId


def _box_json(box: Box) -> dict[str, Any]:
    center, size = ([round(value, 4) for value in vector] for vector in (box.center, box.size))
    return {"center": center, "size": size, "yaw": round(box.yaw, 4)}


@dataclass(frozen=True, eq=False)
class SceneObject:
    id: ObjectId
    label: str
    box: Box
    score: float = 1.0  # belief that the object is real
    color: Vector3 | None = None  # RGB, 0 to 255
    cloud: Cloud | None = None
    label_evidence: Mapping[str, float] = field(default_factory=dict)  # each label's share of the votes
    last_seen: float | None = None  # the stamp of the latest frame that it was detected in
    place: str = ""  # such as "kitchen" or "bedroom 2"; empty where the things around it do not say
    support: Support | None = None
    arms: tuple[Box, ...] = ()  # of an L- or U-shaped object with something in its corner; `box` is the first
    embedding: np.ndarray | None = None  # the namer's, fused over views, of unit length
    is_blurred: bool = False  # whether those views were only rendered from a scan
    thumbnail: bytes = field(default=b"", repr=False)  # JPEG, of its best view
    belief: float | None = None  # of a match, whose `score` is then the probability that it is the one meant

    @property
    def boxes(self) -> tuple[Box, ...]:
        """All that it fills."""
        return self.arms or (self.box,)

    @property
    def is_structure(self) -> bool:
        """Floor, walls and ceiling are context: others are placed by them, and they get no caption."""
        return self.label.lower() in STRUCTURE_LABELS

    @property
    def is_place(self) -> bool:
        """An answer may be a whole place, whose id is its name."""
        return self.id == self.place

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "label": self.label,
            "score": round(self.score, 4),
            **({} if self.belief is None else {"belief": round(self.belief, 4)}),
            **_box_json(self.box),
            **({"last_seen": round(self.last_seen, 3)} if self.last_seen else {}),
            **({"place": self.place} if self.place else {}),
            **({"support": self.support._asdict()} if self.support else {}),
            **({"arms": [_box_json(arm) for arm in self.arms]} if self.arms else {}),
        }


@dataclass(frozen=True)
class Pose2D:
    x: float
    y: float
    yaw: float


@dataclass(frozen=True, eq=False)
class Anchor:
    """Where a Scene lies in the input's own frame, if that frame's z is not up."""

    frame_id: str
    pose: np.ndarray  # (4, 4) anchor_from_scene


class Packed(NamedTuple):
    """The evidence behind a Scene, as it is stored."""

    entries: dict[str, Any]
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Scene:
    objects: tuple[SceneObject, ...] = ()
    cloud: Cloud | None = None  # every surface seen, objects included
    frame_id: str = "map"
    robot: Pose2D | None = None  # where the camera last stood and looked
    anchor: Anchor | None = None
    doubtful: tuple[SceneObject, ...] = ()  # seen, but too unsure to draw or caption; a query may still ask for one
    # For saving, and mapping on. A copy made by `replace` may differ from the evidence, so it has none.
    evidence: Callable[[], Packed] | None = field(default=None, init=False, repr=False)

    def backed_by(self, evidence: Callable[[], Packed] | None) -> "Scene":
        object.__setattr__(scene := replace(self), "evidence", evidence)
        return scene

    @property
    def things(self) -> list[SceneObject]:
        return [item for item in self.objects if not item.is_structure]

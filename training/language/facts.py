"""What is true in one room, as a person standing in it would judge."""

import numpy as np

from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.relations import spatial_relations
from refer_nodes.geometry.room import unit, viewers_right
from training.rooms.room import Room

SEATS = ("chair", "office chair", "stool", "armchair", "couch", "bench")
WORK_SURFACES = ("table", "desk", "counter", "piano")


class Facts:
    def __init__(self, room: Room) -> None:
        items = self.items = room.items
        layout = self.layout = Layout([item.box for item in items])
        self.kind = np.array([item.kind.name for item in items])
        self.things = np.array([not item.is_structure for item in items])
        self.position = layout.center[:, :2]
        self.lightness = np.array([sum(item.paint) / 765 for item in items])
        side_gaps = np.array(room.size[:2]) / 2 - np.abs(self.position) - layout.reach(np.eye(2))
        self.wall_gap, self.corner_gap = side_gaps.min(axis=1), np.linalg.norm(side_gaps.clip(min=0), axis=1)
        self.off_center = (np.abs(self.position) / (np.array(room.size[:2]) / 2)).max(axis=1)

        self.front = np.array([item.front for item in items])
        # Left and right of a thing are the viewer's. A thing that faces the room is seen from its front.
        inward = unit(-self.position)
        self.faces_room = (self.wall_gap < 0.5) & ((self.front * inward).sum(axis=1) > 0)
        self.seen_from = np.where(self.faces_room[:, None], self.front, inward)
        offset = layout.offset[..., :2]
        self.right = (offset * viewers_right(self.seen_from)[None]).sum(axis=-1)  # [i, j]: i, as j is viewed
        self.forward = (offset * self.seen_from[None]).sum(axis=-1)
        self.relations = spatial_relations(layout)
        self._add_supports()
        self._add_directions()

    def _add_supports(self) -> None:
        carried = np.array([[item.support is other for other in self.items] for item in self.items])
        inside = carried & np.array([item.inside for item in self.items])[:, None]
        on = self.relations["on"] | carried
        at = np.isin(self.kind, SEATS[:3])[:, None] & np.isin(self.kind, WORK_SURFACES)[None] & (self.layout.gap < 0.3)
        self.relations |= {"on": on, "carrying": on.T, "inside": inside, "at": at, "served by": at.T}
        shared = (carried.astype(int) @ carried.T) > 0
        self.relations["same surface"] = shared & ~np.eye(len(shared), dtype=bool)

    def _add_directions(self) -> None:
        layout, relations = self.layout, self.relations
        half_width = layout.reach(viewers_right(self.seen_from)).diagonal().clip(min=0.01)[None]
        apart = ~relations["on"] & ~relations["carrying"] & ~np.eye(len(self.kind), dtype=bool)
        sideways = apart & (layout.clearance < 1.3) & (np.abs(self.right) > 0.6 * np.abs(self.forward))
        in_line = apart & (np.abs(self.right) < half_width + 0.25)
        aim = -(unit(layout.offset[..., :2]) * self.front[:, None]).sum(axis=-1)
        seat = np.isin(self.kind, (*SEATS, "tv", "monitor", "toilet"))[:, None]
        backed = self.faces_room[:, None] & self.faces_room[None]
        alignment = self.front @ self.front.T
        along = self.right / half_width
        lengthwise = np.abs((layout.offset[..., :2] * layout.axes[None, :, 0]).sum(axis=-1))
        relations |= {
            "left of": sideways & (along < -0.8),
            "right of": sideways & (along > 0.8),
            "left on": relations["on"] & (along < -0.3),
            "right on": relations["on"] & (along > 0.3),
            "middle of": (relations["on"] | relations["at"]) & (np.abs(along) < 0.25),
            "corner of": (relations["on"] | relations["at"])
            & (np.abs(along) > 0.55)
            & (lengthwise > layout.length / 4),
            "head of": relations["at"]
            & (lengthwise > layout.size[None, :, 0] / 2)
            & (layout.length > 1.3 * layout.width),
            "in front of": in_line & (self.forward > 0.15) & (layout.clearance < 1.3),
            "behind": (in_line & (self.forward < -0.15) & (layout.clearance < 1.0))
            | (seat & (aim < -0.8) & (layout.gap < 1)).T,
            "facing": seat & apart & (aim > 0.85) & (layout.gap < 2.5),
            "back to": seat & apart & (aim < -0.8) & (layout.gap < 2),
            "across": (layout.gap > 0.6)
            & (np.abs(self.right) < half_width + 0.8)
            & (self.forward > 0)
            & (alignment < -0.7),
            "same wall": apart & backed & (alignment > 0.9),
        }

    def between(self, first: int, second: int) -> np.ndarray:
        to_first, to_second = (self.position[end] - self.position for end in (first, second))
        return (unit(to_first) * unit(to_second)).sum(axis=1) < -0.6

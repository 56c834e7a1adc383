"""Boxes and colours as network inputs. None depends on the map's origin, floor height or yaw."""

from collections.abc import Sequence

import numpy as np

from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.room import RoomFrame, unit, viewers_right
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.scene import Pose2D, SceneObject

LOOK_FEATURES = 19
PLACE_FEATURES = 13
PAIR_FEATURES = 30
ROOM_REACH = 5.0  # metres from the middle of the largest rooms of training. Features stop there, and ranks go on.


def lightness(objects: Sequence[SceneObject]) -> np.ndarray:
    return np.array([sum(item.color) / 765 if item.color else 0.5 for item in objects])


def look_features(objects: Sequence[SceneObject], layout: Layout, storeys: Storeys) -> np.ndarray:
    """(N, LOOK_FEATURES): size, height above its own floor, colour and score."""
    floor = storeys.floors_under(layout.center[:, 2])
    colored = np.array([item.color is not None for item in objects])
    red, green, blue = np.array([item.color or (0, 0, 0) for item in objects]).T / 255
    light = lightness(objects)
    opponents = np.stack([red - green, (red + green) / 2 - blue])
    hue = opponents / (np.linalg.norm(opponents, axis=0) + 0.04)
    typical = np.median(light[colored]) if colored.any() else 0.5
    color = [4 * (light - 0.45), 4 * (light - typical), *(6 * opponents), *(2 * opponents / (light + 0.1)), *hue]
    bottom = layout.bottom - floor
    return np.stack(
        [
            *np.log([layout.length, layout.width, layout.size[:, 2]]) + 0.7,
            np.log(layout.length / layout.width),
            np.log(layout.size[:, 2] / layout.length),
            bottom.clip(-1, 4),
            np.tanh(bottom / 0.2),
            (layout.top - floor).clip(-1, 4) - 1,
            *(np.array(color) * colored),
            colored,
            4 * (1 - np.array([item.score for item in objects])),
            [item.is_structure for item in objects],
        ],
        axis=1,
    )


def place_features(layout: Layout, room: RoomFrame, robot: Pose2D | None) -> np.ndarray:
    """(N, PLACE_FEATURES): walls, corners and the middle of the room; then bearing and range from the robot."""
    side_gaps = room.side_gaps.min(axis=2)
    wall, corner = side_gaps.min(axis=1), np.linalg.norm(side_gaps, axis=1)
    outward = np.abs(room.inward @ room.axes.T) / (room.size / 2)
    in_room = [
        *(np.exp(-gap / scale) for gap in (wall, corner) for scale in (0.3, 1.2)),
        outward.max(axis=1),
        outward.min(axis=1),
        np.log1p(np.linalg.norm(room.inward, axis=1).clip(max=ROOM_REACH)),
    ]
    from_robot = np.zeros((6, len(wall)))
    if robot:
        offset = layout.center[:, :2] - (robot.x, robot.y)
        bearing = np.arctan2(offset[:, 1], offset[:, 0]) - robot.yaw
        span = np.log1p(np.linalg.norm(offset, axis=1).clip(max=2 * ROOM_REACH))
        ahead, left = np.cos(bearing), np.sin(bearing)
        from_robot = np.stack([np.ones_like(span), 2 * ahead, 2 * left, ahead * span, left * span, span])
    return np.vstack([in_room, from_robot]).T


def pair_features(layout: Layout, front: np.ndarray, inward: np.ndarray) -> np.ndarray:
    """(N, N, PAIR_FEATURES): how i stands towards j, given each box's (N, 2) front and way into the room."""
    offset, distance = layout.offset[..., :2], layout.distance
    views = []
    for facing in (front, unit(inward)):
        for axis in (viewers_right(facing), facing):
            along = (offset * axis[None]).sum(axis=-1)
            views += [along / (distance + 0.1), np.tanh(along / (layout.reach(axis).diagonal()[None] + 0.5))]
    return np.stack(
        [
            2 * np.log1p(distance.clip(max=2 * ROOM_REACH)) - 2,
            np.log(np.linalg.norm(layout.offset, axis=-1).clip(max=2 * ROOM_REACH) + 0.2),
            np.log1p(layout.gap.clip(max=2 * ROOM_REACH)),
            *(2 * np.exp(-gap / scale) for gap in (layout.gap, layout.clearance) for scale in (0.15, 0.7)),
            *(np.tanh(rise / scale) for rise in (layout.rise, layout.rise.T) for scale in (0.15, 0.7)),
            np.tanh(layout.offset[..., 2] / 0.4),
            np.tanh((layout.bottom[:, None] - layout.bottom[None]) / 0.3),
            np.tanh((layout.top[:, None] - layout.top[None]) / 0.3),
            2 * layout.covered,
            2 * layout.covered.T,
            np.tanh(np.log(layout.length[:, None] / layout.length[None])),
            front @ front.T,
            np.abs(front @ front.T),
            -(offset * front[:, None]).sum(axis=-1) / (distance + 0.1),
            np.broadcast_to(np.log(layout.length / layout.width).clip(max=3)[None] / 2, distance.shape),
            np.broadcast_to(np.log(layout.length)[None] / 2, distance.shape),
            *views,
        ],
        axis=-1,
        dtype=np.float32,
    )

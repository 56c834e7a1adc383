"""A Scene as InstanceRefer's input tensors. N objects, L distinct labels; positions are in the room's frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch

from refer_nodes.classes.priors import prior
from refer_nodes.geometry.cloud import UNKNOWN_COLOR, Cloud
from refer_nodes.geometry.layout import Layout
from refer_nodes.geometry.object_layout import ObjectLayout
from refer_nodes.geometry.room import RoomFrame, unit, viewers_right
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.nn import features
from refer_nodes.nn.sparse import SparseVoxels, voxelize
from refer_nodes.nn.text import WordVectors, padded_vectors
from refer_nodes.scene import Pose2D, Scene, SceneObject
from refer_nodes.words import label_name, label_words

POINT_FEATURES = 6  # xyz and colour
ORDERINGS = 11
ROBOTS_RIGHT = 9  # the ordering by bearing
IN_VIEW = 0.4  # the cosine of the widest bearing at which the robot is taken to see a thing
_RIVAL_LABEL_SHARE = 0.24  # of an object's votes; below it a label is taken for noise
_MOST_LABELS = 5  # its own, and as many as can have that share
_NEVER = -1e4


@dataclass(frozen=True)
class LabelInput:
    words: torch.Tensor  # (L, W, word_dim)
    mask: torch.Tensor  # (L, W)
    names: list[str]

    def to(self, device: torch.device) -> "LabelInput":
        return LabelInput(self.words.to(device), self.mask.to(device), self.names)


@dataclass(frozen=True)
class SceneInput:
    label_doubt: torch.Tensor  # (N, L) log weight: 0 for an object's label, less for a rival label
    classes: torch.Tensor  # (N,) index into the configuration's classes
    center: torch.Tensor  # (N, 3)
    look: torch.Tensor  # (N, LOOK_FEATURES)
    place: torch.Tensor  # (N, PLACE_FEATURES)
    pairs: torch.Tensor  # (N, N, PAIR_FEATURES)
    measures: torch.Tensor  # (N, N, 5) metres from j to i: distance, gap, right in two views of j, and forward
    bearings: torch.Tensor  # (N, N, 2) unit vectors from i to j
    facings: torch.Tensor  # (N, 2, 2): each object's likely front, and its way to the middle of the room
    orderings: torch.Tensor  # (N, ORDERINGS): what objects are ranked by; a difference of 1 is just noticeable
    in_view: torch.Tensor  # (N,): 1 for what is before the robot
    object_voxels: SparseVoxels  # N samples, empty for an object without points
    object_points: torch.Tensor  # (N, glp_points, POINT_FEATURES)
    scene_voxels: SparseVoxels  # the first two features are x and y as shares of the room, -0.5 to 0.5
    room_size: torch.Tensor  # (2,)

    def to(self, device: torch.device) -> "SceneInput":
        return SceneInput(**{field.name: getattr(self, field.name).to(device) for field in fields(self)})


def label_names(objects: Sequence[SceneObject]) -> list[str]:
    return sorted({label for item in objects for label in _label_weights(item)})


def label_input(names: list[str], vectors: WordVectors, device: torch.device) -> LabelInput:
    return LabelInput(*padded_vectors(vectors, [label_words(name) for name in names]), names).to(device)


def _label_weights(item: SceneObject) -> dict[str, float]:
    lead = max(item.label_evidence.values(), default=1.0)
    rivals = {label: share / lead for label, share in item.label_evidence.items() if share > _RIVAL_LABEL_SHARE}
    return {item.label: 1.0} | {label: weight for label, weight in rivals.items() if label != item.label}


def likeliest_labels(objects: Sequence[SceneObject], names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each object's labels among `names`, its own first, and their log weights. Both are (N, _MOST_LABELS)."""
    column = {name: index for index, name in enumerate(names)}
    labels, weights = np.zeros((len(objects), _MOST_LABELS), int), np.full((len(objects), _MOST_LABELS), _NEVER)
    for row, item in enumerate(objects):
        for place, (label, weight) in enumerate(list(_label_weights(item).items())[:_MOST_LABELS]):
            labels[row, place], weights[row, place] = column[label], 4 * math.log(weight)
    return labels, weights.astype(np.float32)


def label_doubt(objects: Sequence[SceneObject], names: list[str]) -> torch.Tensor:
    labels, weights = map(torch.from_numpy, likeliest_labels(objects, names))
    return torch.full((len(objects), len(names)), _NEVER).scatter_reduce(1, labels, weights, "amax")


def class_index(label: str, classes: Sequence[str]) -> int:
    name = label_name(label)
    same = [index for index, known in enumerate(classes) if prior(known).name == prior(name).name]
    return classes.index(name) if name in classes else next(iter(same), max(len(classes) - 1, 0))


def object_voxels(objects: Sequence[SceneObject], config: GrounderConfig) -> SparseVoxels:
    samples = []
    for item in objects:
        if item.cloud is None or item.is_structure:
            samples.append((np.empty((0, 3)), np.empty((0, POINT_FEATURES))))
            continue
        if config.ap_unit_box:
            # Shape alone. Colour reaches the network as a measured mean, which holds better across cameras.
            points = (item.box.to_local(item.cloud.points) / item.box.size).clip(-0.5, 0.499)
            values = np.hstack([2 * points, 4 * np.abs(points) - 1])
        else:
            points = item.cloud.points - item.box.center
            values = np.hstack([points, item.cloud.colors_or_gray / 127.5 - 1])
        samples.append((points, values))
    return voxelize(samples, config.ap_voxel)


def _outline(item: SceneObject, count: int, own_points: bool) -> Cloud:
    """`count` points of the object: its own if it has them, else its box's corners."""
    cloud = item.cloud
    if cloud is None or not len(cloud) or not own_points:
        cloud = Cloud(item.box.corners(), np.tile(np.array(item.color or (UNKNOWN_COLOR,) * 3, np.uint8), (8, 1)))
    return cloud[np.arange(count) * len(cloud) // count]


def _point_features(cloud: Cloud, room: RoomFrame) -> np.ndarray:
    return np.hstack([room.to_room(cloud.points), cloud.colors_or_gray / 127.5 - 1])


def orderings(scene: Scene, layout: Layout, room: RoomFrame) -> np.ndarray:
    side_gaps, robot = room.side_gaps.min(axis=2), scene.robot
    offset = layout.center[:, :2] - (robot.x, robot.y) if robot else np.zeros_like(room.inward)
    heading = np.array([math.cos(robot.yaw), math.sin(robot.yaw)]) if robot else np.zeros(2)
    columns = [
        layout.center[:, 2] / 0.05,
        np.log(layout.volume) / 0.12,
        np.log(layout.length) / 0.05,
        np.log(layout.size[:, 2]) / 0.05,
        features.lightness(scene.objects) / 0.02,
        side_gaps.min(axis=1) / 0.08,
        np.linalg.norm(side_gaps, axis=1) / 0.08,
        np.linalg.norm(room.inward, axis=1) / 0.08,
        np.linalg.norm(offset, axis=1) / 0.08,
        unit(offset) @ viewers_right(-heading) / 0.02,
        layout.top / 0.04,
    ]
    return np.stack(columns, axis=1)


def in_view(centers: np.ndarray, robot: Pose2D | None) -> np.ndarray:
    if robot is None:
        return np.zeros(len(centers), bool)
    return unit(centers[:, :2] - (robot.x, robot.y)) @ (math.cos(robot.yaw), math.sin(robot.yaw)) > IN_VIEW


def room_of(scene: Scene) -> tuple[Layout, RoomFrame]:
    layout = ObjectLayout(scene.objects)
    return layout, RoomFrame(layout, Storeys.of(scene.objects).floors[0])


def scene_input(scene: Scene, names: list[str], config: GrounderConfig, with_voxels: bool = True) -> SceneInput:
    """Without voxels, AP's output must come from elsewhere."""
    objects = scene.objects
    layout, room = room_of(scene)
    offset = layout.offset[..., :2]
    facings = np.stack([room.front, unit(room.inward)], axis=1)
    views = (viewers_right(facings[:, 0]), viewers_right(facings[:, 1]), room.front)
    measures = [np.linalg.norm(layout.offset, axis=-1), layout.clearance, *((offset * axis).sum(-1) for axis in views)]

    # The robot preset draws the room from its boxes, so that a map and an object list look alike to it.
    own_points = not config.open_vocabulary
    outlines = Cloud.joined([_outline(item, config.glp_points, own_points) for item in objects])
    whole = _point_features(scene.cloud if own_points and scene.cloud is not None else outlines, room)
    in_shares = whole / [*room.size, 2.0, 1.0, 1.0, 1.0]

    def tensor(values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).float()

    return SceneInput(
        label_doubt=label_doubt(objects, names),
        classes=torch.tensor([class_index(item.label, config.classes) for item in objects]),
        center=tensor(room.to_room(layout.center)),
        look=tensor(features.look_features(objects, layout, Storeys.of(objects))),
        place=tensor(features.place_features(layout, room, scene.robot)),
        pairs=tensor(features.pair_features(layout, room.front, room.inward)),
        measures=tensor(np.stack(measures, axis=-1)),
        bearings=tensor(unit(-offset @ room.axes.T)),
        facings=tensor(facings @ room.axes.T),
        orderings=tensor(orderings(scene, layout, room)),
        in_view=tensor(in_view(layout.center, scene.robot)),
        object_voxels=object_voxels(objects if with_voxels else [replace(objects[0], cloud=None)], config),
        object_points=tensor(_point_features(outlines, room)).view(len(objects), -1, POINT_FEATURES),
        scene_voxels=voxelize([(whole[:, :3], in_shares)], config.glp_voxel),
        room_size=tensor(room.size),
    )

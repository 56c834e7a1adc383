"""The map from above and to one side: its cloud, its boxes and the answer."""

import math
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from refer_nodes.geometry.boxes import BOX_EDGES
from refer_nodes.geometry.transforms import looking
from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.viz.cutaway import heights_above_floor
from refer_nodes.viz.labels import Label, draw_labels
from refer_nodes.viz.style import PAPER, label_color, marks, tag

_WIDTH, _HEIGHT, _MARGIN = 1100, 800, 50
_CUTAWAY = 2.1  # metres above the floor; ceilings would hide the room
_MOST_LABELS, _MOST_NAMED = 100, 20  # more would hide the room


class _Viewpoint:
    """An orthographic view that fits the room, looking past its middle at what matters."""

    def __init__(self, extent: np.ndarray, focus: np.ndarray | None) -> None:
        toward = (0.6, 0.8) if focus is None else focus[:2] - extent[:, :2].mean(axis=0)
        self._rotation = looking((0, 0, 0), math.atan2(toward[1], toward[0]), math.radians(52))[:3, :3]
        low, high = (extent @ self._rotation)[:, :2].min(axis=0), (extent @ self._rotation)[:, :2].max(axis=0)
        self.scale = float(min((np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN) / (high - low).clip(min=0.5)))
        self._shift = np.array([*(np.array([_WIDTH, _HEIGHT]) / 2 - (low + high) / 2 * self.scale), 0])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Pixel x and y, and depth."""
        return points @ self._rotation * self.scale + self._shift


def draw_map(scene: Scene, names: Mapping[ObjectId, str], answer: Answer | None = None) -> np.ndarray:
    """(H, W, 3) RGB. An object that is not in `names` shows its label and its id; or, in a crowd, its id alone."""
    lit, cloud = marks(answer), scene.cloud
    marked = {item.id: color for item, color in lit.items()}
    things = [*lit, *(item for item in scene.things if item.id not in marked)]
    extent = np.concatenate([box.corners() for item in things for box in item.boxes] or [np.zeros((0, 3))])
    if cloud is not None and len(cloud):
        cloud = cloud[heights_above_floor(scene, cloud.points) < _CUTAWAY]
        offsets = np.linalg.norm(cloud.points - cloud.points.mean(axis=0), axis=1) if len(cloud) else np.zeros(0)
        extent = np.concatenate([extent, cloud.points[np.argsort(offsets)[: int(0.97 * len(cloud))]]])
    focus = np.array(answer.best.box.center) if answer and answer.best else None
    if focus is None and scene.robot and len(extent):
        focus = 2 * extent.mean(axis=0) - (scene.robot.x, scene.robot.y, 0)
    view = _Viewpoint(extent if len(extent) else np.zeros((1, 3)), focus)

    image = Image.new("RGB", (_WIDTH, _HEIGHT), PAPER)
    draw = ImageDraw.Draw(image)
    if cloud is not None:
        dots, radius = view(cloud.points), max(1.0, 0.034 * view.scale)
        # Lifted, so that boxes stand out against a dark room.
        colors = (255 * (cloud.colors_or_gray / 255) ** 0.7).astype(int)
        order = np.argsort(-dots[:, 2])
        for (x, y, _), color in zip(dots[order].tolist(), colors[order].tolist(), strict=True):
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), tuple(color))

    things.sort(key=lambda item: (item.id not in marked, item.id not in names, -item.box.volume))
    for item, box in ((one, box) for one in reversed(things) for box in one.boxes):
        corners = view(box.corners())[:, :2]
        for start, end in BOX_EDGES:
            draw.line(
                [*corners[start], *corners[end]], marked.get(item.id, label_color(item)), 5 if item.id in marked else 2
            )
    labels: list[Label] = []
    for item in things[:_MOST_LABELS]:
        x, y, _ = view(np.array([*item.box.center[:2], item.box.top]))
        is_minor = len(labels) >= _MOST_NAMED and item.id not in marked
        texts = [names.get(item.id, tag(item)), str(item.id)][is_minor:]
        labels.append(Label(texts, (x, y), marked.get(item.id, label_color(item))))
    outlines = (view(item.box.corners())[:, :2] for item in lit)
    draw_labels(image, labels, 14, [(*corners.min(axis=0), *corners.max(axis=0)) for corners in outlines])
    return np.asarray(image)

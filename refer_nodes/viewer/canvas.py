"""The 3D half of a page. Labels follow its camera, and one that would cover another is left out."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import viser
from scipy.spatial.transform import Rotation

from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import looking
from refer_nodes.scene import SceneObject
from refer_nodes.viewer.plan import Plan
from refer_nodes.viz.labels import Rectangle, is_free
from refer_nodes.viz.signs import PITCH, YAW
from refer_nodes.viz.style import SIGN, Rgb, label_color, lightened, tag

_POINT = 0.04  # metres
_LINE, _BOLD_LINE = 1.5, 5.0  # pixels
_LETTER, _ROOM = (8.0, 20.0), 6.0  # pixels: a letter's width and height; and round a label
_MOST_LABELS, _LONGEST_LABEL = 60, 40
_GAMMA = 2.2
_FIELD_OF_VIEW = math.radians(45)
_NEAREST = 4.0  # metres, from which a whole map is first seen


class Canvas:
    def __init__(self, client: viser.ClientHandle) -> None:
        self._scene, self._camera = client.scene, client.camera
        self._plan: Plan | None = None
        self._storey, self._things, self._marked = 0, list[SceneObject](), dict[SceneObject, Rgb]()
        self._places: list[tuple[str, np.ndarray]] = []
        self._written: dict[tuple[str, tuple[float, ...]], Any] = {}  # the labels' handles
        self._labelled_for: object = None
        self._count = 0
        self.labels: dict[Rectangle, SceneObject | None] = {}  # where they are, in pixels; None is a place's

    def show(self, plan: Plan, storey: int, marked: Mapping[SceneObject, Rgb]) -> None:
        """Sends only what has changed."""
        is_new = (plan, storey) != (self._plan, self._storey)
        if is_new:
            if not self._plan or self._plan.origin is not plan.origin or storey != self._storey:
                self._look_at(*plan.bounds(storey))
            self._plan, self._storey, self._things = plan, storey, plan.things(storey)
            self._draw_map(plan, storey)
        if is_new or marked != self._marked:
            self._marked, self._labelled_for = dict(marked), None
            others = {item: lightened(label_color(item), 0.3) for item in self._things if item not in marked}
            self._lines("/boxes", *plan.edges(others), _LINE)
            self._lines("/marked", *plan.edges(marked), _BOLD_LINE)
            self._points("/lit", plan.tinted(marked), 1.5 * _POINT)
        if self._labelled_for != self._camera.update_timestamp:
            self._labelled_for = self._camera.update_timestamp
            self._label(plan)

    def _look_at(self, low: np.ndarray, high: np.ndarray) -> None:
        distance = max(_NEAREST, math.dist(low, high) / 2 / math.tan(_FIELD_OF_VIEW / 2))
        self._camera.fov = _FIELD_OF_VIEW
        self._camera.position = (low + high) / 2 - distance * looking((0, 0, 0), YAW + math.pi, PITCH)[:3, 2]
        self._camera.look_at = (low + high) / 2

    def _lines(self, name: str, ends: np.ndarray, colors: np.ndarray | Rgb, thickness: float) -> None:
        linear = np.uint8(255 * (np.asarray(colors) / 255) ** _GAMMA)  # as viser takes a line's colours
        self._scene.add_line_segments(name, ends, linear, thickness=thickness, thickness_units="screen")

    def _points(self, name: str, cloud: Cloud, size: float) -> None:
        self._scene.add_point_cloud(
            name, cloud.points, cloud.colors_or_gray, point_size=size, point_shading="flat", precision="float32"
        )

    def _draw_map(self, plan: Plan, storey: int) -> None:
        places = plan.places(storey)
        self._points("/cloud", plan.cloud(storey), _POINT)
        sides = [np.stack([outline, np.roll(outline, 1, axis=0)], axis=1) for _, outline in places]
        self._lines("/places", np.concatenate([np.empty((0, 2, 3)), *sides]), SIGN, _LINE)
        self._places = [(name.upper(), outline.mean(axis=0)) for name, outline in places]

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) of (N, 3) points; NaN behind the camera."""
        camera = self._camera
        local = Rotation.from_quat(np.roll(camera.wxyz, -1)).apply(points - camera.position, inverse=True)
        focal = camera.image_height / 2 / math.tan(camera.fov / 2)
        return focal * local[:, :2] / np.where(local[:, 2:] > 0, local[:, 2:], np.nan) + self._size / 2

    @property
    def _size(self) -> np.ndarray:
        return np.array([self._camera.image_width, self._camera.image_height])

    def _label(self, plan: Plan) -> None:
        """What is marked comes first, then the places, then what looks largest."""
        eye, others = plan.origin + self._camera.position, [item for item in self._things if item not in self._marked]
        others.sort(key=lambda item: math.dist(item.box.center, eye) / math.hypot(*item.box.size))
        first, last = (
            [(tag(item), np.array([*item.box.center[:2], item.box.top]) - plan.origin, item) for item in items]
            for items in (self._marked, others)
        )
        wanted = [*first, *((name, middle, None) for name, middle in self._places), *last]
        anchors = self.pixels(np.reshape([position for _, position, _ in wanted], (-1, 3)))
        stale, self._written, self.labels = self._written, {}, {}
        for index in np.flatnonzero(((anchors > 0) & (anchors < self._size)).all(axis=1)):
            (text, position, item), (x, y) = wanted[index], anchors[index]
            text = " ".join(text.split())[-_LONGEST_LABEL:]
            half = (_LETTER[0] * len(text) + _ROOM) / 2
            if len(self.labels) < _MOST_LABELS and is_free(
                place := (x - half, y - _LETTER[1], x + half, y), self.labels
            ):
                key, self.labels[place], self._count = (text, tuple(position)), item, self._count + 1
                self._written[key] = stale.pop(key, None) or self._scene.add_label(
                    f"/label-{self._count}", text, position=position, anchor="bottom-center"
                )
        for handle in stale.values():
            handle.remove()

    def picked(self, click: viser.SceneClickEvent) -> SceneObject | None:
        """By its label, or else by its box."""
        x, y = click.screen_pos * self._size
        if named := [item for place, item in self.labels.items() if item and not is_free((x, y, x, y), [place])]:
            return named[0]
        ray = np.array(click.ray_origin), np.array(click.ray_direction)
        return self._plan.picked([*self._marked, *self._things], *ray) if self._plan else None

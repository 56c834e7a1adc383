"""What a recording's poses and depths mean: the camera's axes, the depth's unit, and which way is up in the map.

Nothing in a message states these, and a wrong guess gives a map on its side. So the usual readings are weighed against
the first views. The costs are in nats, and set so that the standard reading holds unless the views clearly deny it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from refer_nodes.frame import Capture, Frame
from refer_nodes.geometry.camera import BODY_FROM_OPTICAL, Camera
from refer_nodes.geometry.gravity import PARALLEL, SIGNED_AXES, UP, main_axes, squareness, turn_onto
from refer_nodes.geometry.room import unit
from refer_nodes.geometry.transforms import apply, separation
from refer_nodes.perception.surface import surface_of

# Each camera's first views are weighed. The later ones must have turned, or a long corridor would settle it.
_VIEWS, _ANY_MOTION_VIEWS = 16, 8
_NEW_DISTANCE, _NEW_ANGLE = 0.15, math.radians(8)
_YOUNG_MAP = 40  # views from new places. An older map is never begun again, and its up stays.
_SAME_ANGLE = math.radians(2)
_MOST_CAMERAS = 16
_SAMPLES, _LEAST_SAMPLES = 400, 100  # of a view's surface

_AXES = {"optical": np.eye(4), "x-forward": BODY_FROM_OPTICAL, "OpenGL": np.diag([1.0, -1, -1, 1])}
_AXES_COSTS = {"optical": 0.0, "x-forward": 2.5, "OpenGL": 7.0, "tilted": 7.0}
_NAMED_OPTICAL_COST = 5.0  # more for x-forward axes, where the frame's name says otherwise
# Units of 0.25, 0.2, 1/6.5535 and 0.1 mm read as millimetres, the reverse, and centimetres.
_DEPTH_FACTORS = (1.0, 1 / 4, 1 / 5, 1 / 6.5535, 1 / 10, 4.0, 5.0, 6.5535, 10.0)
_DEPTH_FACTOR_COST = 6.0
_USUAL_DEPTH, _DEPTH_SPREAD = 2.0, 0.8  # metres at the median, and of its log
_OTHER_AXIS_COST, _NO_AXIS_COST, _NEARLY_Z_COST = 5.0, 6.0, 8.0  # of an up; near z, noise alone suggests some

_AGREEMENT_GAIN = 12.0  # for a pair of views that wholly agree
_AGREES_WITHIN = 0.03  # of the depth
_SQUARENESS_GAIN, _INDEPENDENT_VIEWS = 5.0, 5
_USUAL_PITCH, _PITCH_SPREAD = math.radians(-15), math.radians(22)
_LOOKING_DOWN_COST, _LOOKING_UP_COST = 2.5, 12.0  # at most
_ROLL_SPREAD, _ASKEW_COST, _ON_ITS_SIDE_COST = math.radians(15), 3.0, 2.5
_FLOOR_GAIN, _AMPLE_FLOOR = 2.0, 0.15  # for level surfaces seen from above, over this share of the view
_HEAD_HEIGHT, _TOO_HIGH_COST = 2.0, 3.5  # metres above the lowest that a camera sees; at most
_HEIGHT_SPREAD, _CLIMBING_COST = 0.7, 4.0  # metres that a camera rises and falls; at most


@dataclass(frozen=True, eq=False)
class Reading:
    """Of one camera's frames."""

    axes: str = "optical"
    sensor_from_camera: np.ndarray = field(default_factory=lambda: np.eye(4))
    depth_factor: float = 1.0

    def matches(self, other: "Reading") -> bool:
        same_axes = separation(self.sensor_from_camera, other.sensor_from_camera)[1] < _SAME_ANGLE
        return same_axes and self.depth_factor == other.depth_factor

    def notes(self) -> Iterator[str]:
        if self.axes == "tilted":
            angle = math.degrees(separation(self.sensor_from_camera, np.eye(4))[1])
            yield f"is tilted by {angle:.0f}° from the floor that it sees, which is put right: check the camera's TF."
        elif self.axes != "optical":
            yield f"is no optical frame: by the floor that it sees, it has {self.axes} axes, and is read so."
        if self.depth_factor != 1:
            yield (
                f"has depth in another unit: it agrees with the camera's motion when multiplied by"
                f" {self.depth_factor:.3g}, and is read so. Give depth_scale to have it right from the first frame."
            )


@dataclass(frozen=True, eq=False)
class _View:
    """In the optical frame, and in units of its own median depth."""

    pose: np.ndarray  # as given
    median_depth: float
    camera: Camera
    depth: np.ndarray
    points: np.ndarray
    normals: np.ndarray  # towards the camera
    axes: np.ndarray


def _view_of(frame: Frame, pose: np.ndarray) -> _View | None:
    sample = frame.depth[::4, ::4]
    if not sample.any():
        return None
    median = float(np.median(sample[sample > 0]))
    surface = surface_of(replace(frame, depth=frame.depth / median), np.eye(4), math.inf)
    known = np.flatnonzero(np.linalg.norm(surface.normals, axis=-1) > 0.9)
    if len(known) < _LEAST_SAMPLES:
        return None
    chosen = np.random.default_rng(0).choice(known, _SAMPLES)
    points, normals = (values.reshape(-1, 3)[chosen] for values in (surface.points, surface.normals))
    return _View(pose, median, surface.camera, surface.depth, points, normals, main_axes(normals))


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Distance and angle, each 1 where a view counts as new."""
    return np.divide(separation(first, second), (_NEW_DISTANCE, _NEW_ANGLE))


def _agreement(view: _View, other: _View, reading: Reading) -> float:
    """The share of one view's points that the other measures in the same place."""
    axes, factor = reading.sensor_from_camera, reading.depth_factor
    other_from_view = np.linalg.inv(other.pose @ axes) @ view.pose @ axes
    points = apply(other_from_view, view.points * view.median_depth * factor) / (other.median_depth * factor)
    inside, rows, columns = other.camera.pixels(points)
    return float((np.abs(other.depth[rows, columns] / points[inside, 2] - 1) < _AGREES_WITHIN).sum() / len(points))


def _attitude_costs(ups: np.ndarray) -> np.ndarray:
    """Cameras mostly look ahead or a little down, with the horizon level. `ups` are (U, 3) in the optical frame."""
    pitch, roll = np.arcsin(ups[:, 2].clip(-1, 1)), np.arctan2(ups[:, 0], -ups[:, 1])
    most = np.where(pitch < 0, _LOOKING_DOWN_COST, _LOOKING_UP_COST)
    quarters = np.round(roll / (math.pi / 2))
    askew = np.minimum(((roll - quarters * math.pi / 2) / _ROLL_SPREAD) ** 2 / 2, _ASKEW_COST)
    rolled = np.cos(pitch) * (askew + _ON_ITS_SIDE_COST * (quarters != 0))
    return np.minimum(((pitch - _USUAL_PITCH) / _PITCH_SPREAD) ** 2 / 2, most) + rolled


class _Sensor:
    """One camera's first views."""

    def __init__(self, frame_id: str) -> None:
        self._named_optical = "optical" in frame_id.lower()
        self._views: list[_View] = []
        self._pairs: list[tuple[_View, _View]] = []
        self._agreements: dict[tuple[int, str, float], float] = {}
        self._last_pose: np.ndarray | None = None
        self.reading = Reading()

    @property
    def has_views(self) -> bool:
        return bool(self._views)

    def moved_to(self, pose: np.ndarray) -> bool:
        moved = self._last_pose is None or bool(_apart(pose, self._last_pose).max() >= 1)
        self._last_pose = pose if moved else self._last_pose
        return moved

    def observe(self, frame: Frame, pose: np.ndarray) -> bool:
        """Whether the frame was new enough to be kept."""
        if len(self._views) >= _VIEWS:
            return False
        apart = np.reshape([_apart(pose, view.pose) for view in self._views], (-1, 2))
        novelty = apart.max(axis=1) if len(self._views) < _ANY_MOTION_VIEWS else apart[:, 1]
        if (novelty < 1).any() or (view := _view_of(frame, pose)) is None:
            return False
        self._pairs += [(view, self._views[apart.sum(axis=1).argmin()])] if self._views else []
        self._views.append(view)
        return True

    def ups(self, reading: Reading) -> np.ndarray:
        """The directions in the map that its surfaces suggest."""
        turns = ((view.pose @ reading.sensor_from_camera)[:3, :3] for view in self._views)
        return main_axes(np.vstack([view.normals @ turn.T for view, turn in zip(self._views, turns, strict=True)]))

    def costs(self, reading: Reading, ups: np.ndarray) -> np.ndarray:
        """(U,) for each of these ups in the map. A camera's attitude is mostly its mount's, so it counts once."""
        attitude, square, floor = np.zeros((3, len(ups)))
        for view in self._views:
            local = ups @ (view.pose @ reading.sensor_from_camera)[:3, :3]
            height = -np.quantile(view.points @ local.T, 0.05, axis=0) * view.median_depth * reading.depth_factor
            too_high = ((height - _HEAD_HEIGHT).clip(min=0) / _HEIGHT_SPREAD) ** 2 / 2
            attitude += _attitude_costs(local) + too_high.clip(max=_TOO_HIGH_COST)
            square += squareness(view.normals, local)
            floor += ((view.normals @ local.T > PARALLEL).mean(axis=0) / _AMPLE_FLOOR).clip(max=1)
        count, heights = len(self._views), np.array([view.pose[:3, 3] for view in self._views]) @ ups.T
        independent = min(count, _INDEPENDENT_VIEWS)
        gains = _SQUARENESS_GAIN * independent * square + _FLOOR_GAIN * independent**0.5 * floor
        return (attitude - gains) / count + ((np.ptp(heights, axis=0) / _HEIGHT_SPREAD) ** 2).clip(max=_CLIMBING_COST)

    def readings(self, up: np.ndarray) -> Iterator[tuple[Reading, float]]:
        """For each way that its axes may lie, the likeliest reading and its cost, whichever way is up."""
        for name, axes in {**_AXES, "tilted": self._mount_error(up)}.items():
            each = [Reading(name, axes, factor) for factor in (_DEPTH_FACTORS if self._pairs else (1.0,))]
            costs = [self._motion_cost(reading) for reading in each]
            denied = name == "x-forward" and self._named_optical
            yield each[np.argmin(costs)], min(costs) + _AXES_COSTS[name] + _NAMED_OPTICAL_COST * denied

    def _mount_error(self, up: np.ndarray) -> np.ndarray:
        """The turn that would bring the level surfaces that it sees into level, as when a URDF leaves out a tilt."""
        given = np.array([up @ view.pose[:3, :3] for view in self._views])
        seen = np.array([view.axes[(view.axes @ one).argmax()] for view, one in zip(self._views, given, strict=True)])
        near = (seen * given).sum(axis=1) > math.cos(math.pi / 4)
        if not near.any():
            return np.eye(4)
        usual = unit(given[near].mean(axis=0))
        return turn_onto(unit(usual + np.median((seen - given)[near], axis=0)), usual)

    def _motion_cost(self, reading: Reading) -> float:
        agreement = 0.0
        for index, (view, other) in enumerate(self._pairs):
            key = index, reading.axes, reading.depth_factor
            if key not in self._agreements or reading.axes == "tilted":
                self._agreements[key] = _agreement(view, other, reading)
            agreement += self._agreements[key]
        depth = reading.depth_factor * float(np.median([view.median_depth for view in self._views]))
        unusual = (math.log(depth / _USUAL_DEPTH) / _DEPTH_SPREAD) ** 2 / 2
        return unusual + _DEPTH_FACTOR_COST * (reading.depth_factor != 1) - _AGREEMENT_GAIN * agreement


class Conventions:
    def __init__(self, up: np.ndarray | None = None) -> None:
        """`up` is given if a map in this frame has settled it already."""
        self.up, self._up_is_settled = UP if up is None else up, up is not None
        self._sensors: dict[str, _Sensor] = {}
        self._early: list[tuple[Capture, Frame]] = []  # the views that were weighed
        self._moves = 0

    def applied(self, capture: Capture, frame: Frame) -> tuple[Capture, Frame]:
        """With an optical pose in the upright frame, and depth in metres."""
        if frame.map_from_camera is None:
            return capture, frame
        reading = self._sensors[capture.frame_id].reading if capture.frame_id in self._sensors else Reading()
        upright_from_map = turn_onto(self.up)
        poses = {name: getattr(capture, name) for name in ("map_from_sensor", "map_from_odom")}
        turned = {name: upright_from_map @ pose for name, pose in poses.items() if pose is not None}
        return replace(capture, **turned), replace(
            frame,
            depth=frame.depth if reading.depth_factor == 1 else frame.depth * np.float32(reading.depth_factor),
            map_from_camera=upright_from_map @ frame.map_from_camera @ reading.sensor_from_camera,
            sensor_from_camera=frame.sensor_from_camera @ reading.sensor_from_camera,
        )

    def settle_up(self) -> None:
        self._up_is_settled, self._early = True, []

    def notes(self) -> list[str]:
        """What is not read as the standards have it."""
        return [f"The frame {name!r} {note}" for name, one in self._sensors.items() for note in one.reading.notes()]

    def observe(self, capture: Capture, frame: Frame) -> list[tuple[Capture, Frame]]:
        """If this frame shows that the map so far was misread: the views to begin it again from, this one last."""
        if capture.frame_id not in self._sensors and len(self._sensors) < _MOST_CAMERAS:
            self._sensors[capture.frame_id] = _Sensor(capture.frame_id)
        sensor = self._sensors.get(capture.frame_id)
        if sensor is None or frame.map_from_camera is None:
            return []
        self._moves += sensor.moved_to(frame.map_from_camera)
        if not (young := self._moves <= _YOUNG_MAP):
            self.settle_up()
        if not sensor.observe(frame, frame.map_from_camera):
            return []
        self._early += [(capture, frame)] * young
        return list(self._early) if self._decide(sensor) else []

    def _decide(self, latest: _Sensor) -> bool:
        """Chooses up and each camera's reading together. True if any has changed."""
        options = {one: list(one.readings(self.up)) for one in self._sensors.values() if one.has_views}
        ups, costs = self._candidates(latest, [reading for reading, _ in options[latest]])
        each = {one: np.array([cost + one.costs(reading, ups) for reading, cost in options[one]]) for one in options}
        best = int((costs + sum(table.min(axis=0) for table in each.values())).argmin())
        changed = bool(ups[best] @ self.up < math.cos(_SAME_ANGLE))
        self.up = ups[best] if changed else self.up
        for one, table in each.items():
            if not (reading := options[one][table[:, best].argmin()][0]).matches(one.reading):
                one.reading, changed = reading, True
        return changed

    def _candidates(self, sensor: _Sensor, readings: list[Reading]) -> tuple[np.ndarray, np.ndarray]:
        """(U, 3) ups, and what each costs for being unusual."""
        if self._up_is_settled:
            return self.up[None], np.zeros(1)
        slanted = np.vstack([self.up, *(sensor.ups(reading) for reading in readings if reading.axes != "tilted")])
        costs = _OTHER_AXIS_COST * (SIGNED_AXES @ UP < 1), np.where(slanted @ UP > 0.7, _NEARLY_Z_COST, _NO_AXIS_COST)
        return np.vstack([SIGNED_AXES, slanted]), np.concatenate(costs)

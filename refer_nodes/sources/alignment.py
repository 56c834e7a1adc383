"""Making colour and depth share one pinhole camera."""

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transforms import apply
from refer_nodes.notices import Notices
from refer_nodes.sources.calibration import Lens

_SAME_VIEW = 0.015  # of the image's side
_JUDGED_FRAMES, _ENOUGH = 100, 10.0  # at most; frames with ample outlines
_JUDGED_WIDTH = 240  # pixels
_STEP = 0.06  # of the depth, at an object's outline
_AMPLE_OUTLINE = 1000  # pixels
_SHIFT = 7  # pixels, at which outlines meet edges only by chance
_CLEAR_LEAD, _CHANCE = 0.15, 0.05  # in `outline_match`, which is 0.2 to 0.4 for aligned depth


def _same_shape(depth: np.ndarray, width: int, height: int) -> bool:
    return abs(depth.shape[1] / depth.shape[0] - width / height) <= 0.05


def stretched(depth: np.ndarray, width: int, height: int) -> np.ndarray:
    """Depth that is already aligned, at the colour image's size."""
    if not _same_shape(depth, width, height):
        raise InputError(
            f"the depth image ({depth.shape[1]}×{depth.shape[0]}) is not aligned to the colour image ({width}×{height})"
            ", and has no calibration of its own"
        )
    return cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def registered(depth: np.ndarray, depth_camera: Camera, color_from_depth: np.ndarray, camera: Camera) -> np.ndarray:
    """The depth image as the colour camera would have seen it."""
    points = apply(color_from_depth, (depth_camera.rays() * depth[..., None])[depth > 0])
    # Drawn no finer than it was measured, or the background would show between the points.
    shrink = min(1.0, depth_camera.fx / camera.fx)
    coarse = camera.resized(max(1, round(camera.width * shrink)), max(1, round(camera.height * shrink)))
    drawn = np.append(points[:, 2], 0)[coarse.nearest_points(points)].astype(np.float32)
    return cv2.resize(drawn, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT)


def outline_match(color: np.ndarray, depth: np.ndarray) -> tuple[float, float]:
    """How much more the colour changes on the depth's outlines than beside them, as a log; and its weight, up to 1."""
    size = _JUDGED_WIDTH, int(np.clip(_JUDGED_WIDTH * depth.shape[0] / depth.shape[1], 60, 960))
    depth, square = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT), np.ones((3, 3), np.uint8)
    nearest = cv2.erode(np.where(depth > 0, depth, np.float32(1e9)), square)
    outline = cv2.dilate(depth, square) > (1 + _STEP) * nearest
    if not outline.any():
        return 0.0, 0.0
    change = cv2.morphologyEx(cv2.resize(color, size, interpolation=cv2.INTER_AREA), cv2.MORPH_GRADIENT, square)
    edges = np.sqrt(change.max(axis=-1) + 1.0, dtype=np.float32)
    shifts = [(rows, columns) for rows in (-_SHIFT, _SHIFT) for columns in (-_SHIFT, _SHIFT)]
    beside = np.mean([np.roll(edges, shift, (0, 1))[outline].mean() for shift in shifts])
    return float(np.log(edges[outline].mean() / beside)), min(1.0, outline.sum() / _AMPLE_OUTLINE)


def _same_view(first: Camera, second: Camera) -> bool:
    one, other = (camera.resized(1, 1).matrix for camera in (first, second))
    return bool(np.allclose(one, other, rtol=_SAME_VIEW, atol=_SAME_VIEW / 2))


class Aligner:
    """One camera's depth, brought into its colour image.

    Some drivers send aligned depth under the depth camera's calibration, and some send unaligned depth with none.
    So the first frames are checked: outlines in depth must fall on edges in colour.
    """

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._frames, self._weight = 0, 0.0
        self._match = self._lead = 0.0  # weighted sums: of the depth as it is; of that less the registered depth

    def __call__(
        self,
        color: np.ndarray,
        lens: Lens,
        depth: np.ndarray,
        depth_lens: Lens | None = None,
        color_from_depth: np.ndarray | None = None,
    ) -> np.ndarray:
        """`color` is undistorted already. With no `color_from_depth`, both cameras are in one place."""
        camera, self._frames = lens.camera, self._frames + 1
        judging = self._frames <= _JUDGED_FRAMES and self._weight < _ENOUGH

        def as_it_is() -> np.ndarray:
            return lens.undistorted(stretched(depth, camera.width, camera.height), smooth=False)

        together = color_from_depth is None or np.allclose(color_from_depth, np.eye(4), atol=1e-3)
        if depth_lens is None or (together and _same_view(depth_lens.camera, camera)):
            aligned = as_it_is()
            if judging:
                self._judge(color, aligned)
            if self._weight >= _ENOUGH and self._match < _CHANCE * self._weight:
                self._notices.warn(
                    "The depth image does not seem aligned to the colour: their outlines differ. Turn on the driver's"
                    " alignment, or publish the depth camera's own camera info."
                )
            return aligned
        pose = np.eye(4) if color_from_depth is None else color_from_depth
        moved = registered(depth_lens.undistorted(depth, smooth=False), depth_lens.camera, pose, camera)
        if not _same_shape(depth, camera.width, camera.height):
            return moved
        if judging:
            self._judge(color, as_it_is(), moved)
        if self._lead <= _CLEAR_LEAD * self._weight**0.5:
            return moved
        self._notices.warn("The depth image is aligned to the colour already, so its own calibration is not used.")
        return as_it_is()

    def _judge(self, color: np.ndarray, depth: np.ndarray, rival: np.ndarray | None = None) -> None:
        match, weight = outline_match(color, depth)
        self._weight, self._match = self._weight + weight, self._match + weight * match
        if rival is not None:
            rival_match, rival_weight = outline_match(color, rival)
            self._lead += weight * match - min(weight, rival_weight) * rival_match

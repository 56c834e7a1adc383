"""From a calibration, as drivers and data sets give it, to the camera of the picture in hand."""

from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.camera import Camera
from refer_nodes.notices import Notices

_OFF_CENTRE = 0.1  # of the image's side; lenses are centred within a few hundredths
_USUAL_RATIOS = np.array([1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 4 / 3, 3 / 2, 2, 3, 4, 6, 8])


@dataclass(frozen=True, eq=False)
class Lens:
    camera: Camera
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(0))  # OpenCV's coefficients; empty for none
    fisheye: bool = False

    def undistorted(self, image: np.ndarray, smooth: bool) -> np.ndarray:
        if not len(self.distortion):
            return image
        build = cv2.fisheye.initUndistortRectifyMap if self.fisheye else cv2.initUndistortRectifyMap
        matrix, size = self.camera.matrix, (self.camera.width, self.camera.height)
        columns, rows = build(matrix, self.distortion, np.eye(3), matrix, size, cv2.CV_32FC1)
        return cv2.remap(image, columns, rows, cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)


def camera_for(matrix: np.ndarray, width: int, height: int, notices: Notices) -> Camera:
    """The principal point lies near the middle, so it shows which size of image the matrix was made for."""
    camera = Camera.from_matrix(width, height, matrix)
    across, down = (camera.cx + 0.5) / width, (camera.cy + 0.5) / height
    if max(abs(across - 0.5), abs(down - 0.5)) < _OFF_CENTRE:
        return camera
    seen = f"The principal point ({camera.cx:.0f}, {camera.cy:.0f}) is far from the middle of {width}×{height}"
    ratio = across + down
    if not 0.1 < ratio < 10 or abs(across - down) > 0.06 * ratio:
        notices.warn(f"{seen}. Unless the image was cropped, its intrinsics are wrong, and so will the boxes be.")
        return camera
    ratio = next(iter(_USUAL_RATIOS[np.abs(_USUAL_RATIOS / ratio - 1) < 0.05]), ratio)
    made_for = replace(camera, width=max(1, round(width * ratio)), height=max(1, round(height * ratio)))
    notices.warn(f"{seen}: the intrinsics are taken to be for {made_for.width}×{made_for.height}, and scaled to fit.")
    return made_for.resized(width, height)


def lens_of(info: Any, image: np.ndarray, rectified: bool, notices: Notices) -> Lens:
    """By REP 104, a CameraInfo describes the whole sensor, and its `roi` the part that the image shows."""
    raw, projection = np.reshape(info.k, (3, 3)), np.reshape(info.p, (3, 4))
    use_projection = projection[0, 0] and (rectified or not raw[0, 0])
    matrix, size = projection if use_projection else raw, (image.shape[1], image.shape[0])
    whole, roi = (info.width or size[0], info.height or size[1]), info.roi
    # Beside an image of the whole sensor, some drivers give the valid part as a region.
    if roi.width and roi.height and (roi.width, roi.height) != whole and size != whole:
        camera = camera_for(matrix, *whole, notices).cropped(roi.x_offset, roi.y_offset, roi.width, roi.height)
    elif (roi.x_offset or roi.y_offset) and (roi.width, roi.height) == whole:  # it gives the region's size as its own
        camera = Camera.from_matrix(*whole, matrix).cropped(roi.x_offset, roi.y_offset, *whole)
    else:
        camera = camera_for(matrix, *whole, notices)
    if abs(camera.width / camera.height * size[1] / size[0] - 1) > 0.05:
        notices.warn(
            f"The camera info is for {camera.width}×{camera.height}, and the image is {size[0]}×{size[1]}."
            " It is taken to be stretched; if it is cropped, its calibration is wrong."
        )
    distortion, fisheye = np.array(info.d, float), info.distortion_model.lower() in ("equidistant", "fisheye")
    if not np.isfinite(distortion).all():
        raise InputError("the camera info's distortion holds NaN or infinity")
    known = len(distortion) in ((4,) if fisheye else (4, 5, 8, 12, 14))
    distorted = known and distortion.any() and not rectified and not use_projection
    return Lens(camera.resized(*size), distortion if distorted else np.zeros(0), fisheye)

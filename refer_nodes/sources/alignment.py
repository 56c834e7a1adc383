"""Making a Frame whose colour and depth share one pinhole camera."""

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.transforms import apply


def stretched(depth: np.ndarray, width: int, height: int) -> np.ndarray:
    """Depth that is already aligned, at the colour image's size."""
    if abs(depth.shape[1] / depth.shape[0] - width / height) > 0.05:
        raise InputError(
            f"the depth image ({depth.shape[1]}×{depth.shape[0]}) is not aligned to the colour image ({width}×{height})"
        )
    return cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def registered(depth: np.ndarray, depth_camera: Camera, color_from_depth: np.ndarray, camera: Camera) -> np.ndarray:
    """The depth image as the colour camera would have seen it."""
    points = apply(color_from_depth, (depth_camera.rays() * depth[..., None])[depth > 0])
    # Drawn no finer than it was measured, or the background would show between the points.
    shrink = min(1.0, depth_camera.fx / camera.fx)
    nearest = camera.resized(round(camera.width * shrink), round(camera.height * shrink)).nearest_points(points)
    return stretched(np.append(points[:, 2], 0)[nearest].astype(np.float32), camera.width, camera.height)


def undistorted(image: np.ndarray, camera: Camera, distortion: np.ndarray, fisheye: bool, smooth: bool) -> np.ndarray:
    build = cv2.fisheye.initUndistortRectifyMap if fisheye else cv2.initUndistortRectifyMap
    columns, rows = build(
        camera.matrix, distortion, np.eye(3), camera.matrix, (camera.width, camera.height), cv2.CV_32FC1
    )
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)

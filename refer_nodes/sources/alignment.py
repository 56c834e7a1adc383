"""Making a Frame whose colour and depth share one pinhole camera."""

import cv2
import numpy as np

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply

_PINHOLE_ERROR = 2.0  # pixels, at the median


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


def organised_frame(cloud: Cloud, width: int, height: int) -> Frame:
    """The frame that an organised cloud was made from.

    Drivers publish such clouds in the optical frame or in the body frame (x forward, z up); both are tried.
    """
    if cloud.colors is None:
        raise InputError("the cloud has no colour, and the detector needs it")
    valid = np.isfinite(cloud.points).all(axis=1) & cloud.points.any(axis=1)
    rows, columns = np.divmod(np.flatnonzero(valid), width)
    body_from_optical = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    for cloud_from_camera in (np.eye(4), body_from_optical):
        points = cloud.points[valid] @ cloud_from_camera[:3, :3]
        if len(points) < 100 or (points[:, 2] <= 0).any():
            continue
        slopes = points[:, :2] / points[:, 2:]
        (fx, cx), (fy, cy) = (
            np.linalg.lstsq(np.column_stack([slope, np.ones(len(slope))]), pixel, rcond=None)[0]
            for slope, pixel in zip(slopes.T, (columns, rows), strict=True)
        )
        error = np.abs(slopes * (fx, fy) + (cx, cy) - np.column_stack([columns, rows])).sum(axis=1)
        if min(fx, fy) > 0 and np.median(error) < _PINHOLE_ERROR:
            depth = np.zeros((height, width), np.float32)
            depth[rows, columns] = points[:, 2]
            color = np.ascontiguousarray(cloud.colors.reshape(height, width, 3))
            return Frame(
                color, depth, Camera(width, height, *map(float, (fx, fy, cx, cy))), sensor_from_camera=cloud_from_camera
            )
    raise InputError("the organised cloud is empty, or is not in the frame of the camera that took it")

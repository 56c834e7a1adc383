"""Telling what a point cloud is: one camera's view, which becomes a Frame, or a Scan."""

import math
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame, Scan
from refer_nodes.geometry.camera import BODY_FROM_OPTICAL, Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply

MAX_EXTENT = 1000.0  # metres
_LEAST_POINTS = 100
_PINHOLE_ERROR = 2.0  # pixels, at the median
_WIDEST = math.tan(math.radians(65))  # off the optical axis
# Drivers publish in the optical frame, or in the body frame (x forward, z up).
_SENSOR_FROM_CAMERA = (np.eye(4), BODY_FROM_OPTICAL)


def _frame(depth: np.ndarray, color: np.ndarray | None, camera: Camera) -> Frame:
    if color is None:
        shade = (255 / (1 + depth / 3) * (depth > 0)).astype(np.uint8)
        return Frame(np.dstack([shade] * 3), depth, camera, has_color=False)
    return Frame(np.ascontiguousarray(color), depth, camera)


def _organised(points: np.ndarray, cloud: Cloud, valid: np.ndarray, height: int) -> Frame | None:
    width = len(cloud) // height
    rows, columns = np.divmod(np.flatnonzero(valid), width)
    slopes = points[:, :2] / points[:, 2:]
    (fx, cx), (fy, cy) = (
        np.linalg.lstsq(np.column_stack([slope, np.ones(len(slope))]), pixel, rcond=None)[0]
        for slope, pixel in zip(slopes.T, (columns, rows), strict=True)
    )
    error = np.abs(slopes * (fx, fy) + (cx, cy) - np.column_stack([columns, rows])).sum(axis=1)
    if min(fx, fy) <= 0 or np.median(error) > _PINHOLE_ERROR:
        return None
    depth = np.zeros((height, width), np.float32)
    depth[rows, columns] = points[:, 2]
    color = None if cloud.colors is None else cloud.colors.reshape(height, width, 3)
    return _frame(depth, color, Camera(width, height, *map(float, (fx, fy, cx, cy))))


def _projected(points: np.ndarray, colors: np.ndarray | None) -> Frame | None:
    """The picture that unordered points make from the origin; None if many of them hide behind others."""
    slopes = points[:, :2] / points[:, 2:]
    low, span = slopes.min(axis=0), np.ptp(slopes, axis=0)
    if np.abs(slopes).max() > _WIDEST or span.min() < 0.3:
        return None
    focal = math.sqrt(min(len(points), 640 * 480) / span.prod())
    width, height = (span * focal + 1).astype(int).tolist()
    camera = Camera(width, height, focal, focal, *(-low * focal).tolist())
    nearest = camera.nearest_points(points)
    depth = np.where(nearest >= 0, points[nearest, 2], 0).astype(np.float32)
    inside, rows, columns = camera.pixels(points)
    if min(width, height) < 16 or (points[inside, 2] > 1.1 * depth[rows, columns]).mean() > 0.05:
        return None
    if colors is None:
        return _frame(depth, None, camera)
    distance, filled_from = ndimage.distance_transform_edt(nearest < 0, return_indices=True)
    color = np.where((distance < 8)[..., None], colors[nearest[tuple(filled_from)]], np.uint8(128))
    return _frame(depth, cv2.GaussianBlur(color, (0, 0), 0.6), camera)


def frame_or_scan(cloud: Cloud, height: int, map_from_sensor: np.ndarray | None, in_map_frame: bool) -> Frame | Scan:
    """`height` is an organised cloud's count of rows."""
    valid = cloud.measured
    if valid.sum() < _LEAST_POINTS:
        raise InputError(f"the cloud has {valid.sum()} valid points, too few to see objects in")
    measured = cloud[valid]
    if measured.colors is not None and (measured.colors == measured.colors[0]).all():  # only a placeholder
        cloud, measured = Cloud(cloud.points), Cloud(measured.points)
    if (extent := float(np.ptp(measured.points.astype(float), axis=0).max())) > MAX_EXTENT:
        raise InputError(f"the cloud is {extent:.3g} m across; the limit is {MAX_EXTENT:g}. Is it in metres?")
    for sensor_from_camera in () if in_map_frame else _SENSOR_FROM_CAMERA:
        points = measured.points @ sensor_from_camera[:3, :3]
        if points[:, 2].min() > 0.01:
            frame = _organised(points, cloud, valid, height) if height > 1 else None
            if frame := frame or _projected(points, measured.colors):
                pose = None if map_from_sensor is None else map_from_sensor @ sensor_from_camera
                return replace(frame, map_from_camera=pose, sensor_from_camera=sensor_from_camera)
    if map_from_sensor is None:
        return Scan(measured, whole=True)
    return Scan(replace(measured, points=apply(map_from_sensor, measured.points)), whole=in_map_frame)

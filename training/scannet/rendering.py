"""Colour, depth and label images of a scan's mesh (RGBD2Cap, sections 3.1 and 4.2)."""

import numpy as np
from embreex import mesh_construction, rtcore_scene

from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from training.rendering.raycast import Rendering
from training.scannet.scans import Scan

_MOST_BACKS = 6
_STEP = 1e-3  # metres past a face


class ScanCaster:
    """Faces are seen from their fronts alone: ScanRefer's annotators often looked in from outside a wall."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._owners, self._scene = scan, scan.owners(), rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, scan.cloud.points, scan.faces)
        first, second, third = scan.cloud.points[scan.faces].transpose(1, 0, 2)
        self._normals = np.cross(second - first, third - first)

    def render(self, camera: Camera, map_from_camera: np.ndarray) -> Rendering:
        """Its instances are places in the scan's `objects`."""
        rays = (camera.rays().reshape(-1, 3) @ map_from_camera[:3, :3].T).astype(np.float32)
        travelled, faces, shares = np.zeros(len(rays), np.float32), np.full(len(rays), -1), np.zeros((len(rays), 3))
        going = np.arange(len(rays))
        for _ in range(_MOST_BACKS):
            origins = (map_from_camera[:3, 3] + rays[going] * travelled[going, None]).astype(np.float32)
            hits = self._scene.run(origins, rays[going], output=1)
            met = hits["primID"] >= 0
            front = met & ((self._normals[hits["primID"]] * rays[going]).sum(axis=1) < 0)
            travelled[going[met]] += hits["tfar"][met] + _STEP * ~front[met]
            faces[going[front]] = hits["primID"][front]
            shares[going[front]] = np.column_stack([1 - hits["u"] - hits["v"], hits["u"], hits["v"]])[front]
            if not len(going := going[met & ~front]):
                break
        corners, shape = self._scan.faces[faces], (camera.height, camera.width)
        color = np.einsum("nc,ncd->nd", shares, self._scan.cloud.colors_or_gray[corners])
        nearest = np.take_along_axis(corners, shares.argmax(axis=1)[:, None], axis=1)[:, 0]
        depth = np.where(faces >= 0, travelled, np.float32(0)).reshape(shape)
        frame = Frame(color.round().clip(0, 255).astype(np.uint8).reshape(*shape, 3), depth, camera, map_from_camera)
        return Rendering(frame, np.where(faces >= 0, self._owners[nearest], -1).reshape(shape))

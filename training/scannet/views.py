"""ScanRefer's annotated viewpoints, rendered once into picture files with 2D boxes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.frame import Frame
from refer_nodes.geometry.camera import Camera
from refer_nodes.perception.instances import Detection
from training.rendering.raycast import camera_with
from training.scannet.dataset import ScanNet
from training.scannet.descriptions import Utterance, grouped, read_viewpoints
from training.scannet.labels import STRUCTURE, benchmark_class
from training.scannet.rendering import ScanCaster
from training.scannet.scans import Scan

_FIELD_OF_VIEW = 70.0  # degrees across; neither the paper nor the viewpoints give one
_LEAST_SHARE = 0.001  # of the picture


@dataclass(frozen=True)
class View:
    utterance: Utterance
    stem: Path  # of its .jpg, .depth.png (millimetres) and .labels.png (object id + 1)
    camera: Camera
    objects: dict[int, Detection]

    def frame(self) -> Frame:
        color = cv2.imread(f"{self.stem}.jpg", cv2.IMREAD_COLOR_RGB)
        depth = cv2.imread(f"{self.stem}.depth.png", cv2.IMREAD_UNCHANGED)
        if color is None or depth is None:
            raise InputError(f"cannot read the pictures of {self.stem}: delete their folder to render them again")
        return Frame(color, depth.astype(np.float32) / 1000, self.camera)


def _boxes(scan: Scan, instances: np.ndarray) -> list[tuple[int, str, list[int]]]:
    pixels, spans = np.bincount(instances.ravel() + 1)[1:], ndimage.find_objects(instances + 1)
    return [
        (number, benchmark_class(one.nyu40), [span[1].start, span[0].start, span[1].stop, span[0].stop])
        for (number, one), count, span in zip(scan.objects.items(), pixels, spans, strict=False)
        if count > _LEAST_SHARE * instances.size and one.nyu40 not in STRUCTURE
    ]


@dataclass(frozen=True)
class Views:
    data: ScanNet
    viewpoints: Path  # the folder of <scan>.anns.json
    size: tuple[int, int]  # height and width

    @property
    def camera(self) -> Camera:
        return camera_with(self.size[1], self.size[0], _FIELD_OF_VIEW)

    def _rendered(self, name: str) -> Path:
        """The scan's folder of pictures. Its `boxes.json` is written last."""
        if not (source := self.viewpoints / f"{name}.anns.json").is_file():
            raise InputError(f"{source} is missing")
        assert self.data.cache
        folder = self.data.cache / f"views-{self.size[1]}x{self.size[0]}" / self.data.key(name, source)
        if not (folder / "boxes.json").exists():
            scan = self.data.scan(name)
            caster, boxes, ids = ScanCaster(scan), {}, np.array([*scan.objects, -1]) + 1
            for (number, ann_id), pose in read_viewpoints(source, scan.aligned_from_raw).items():
                rendering, stem = caster.render(self.camera, pose), f"{number}_{ann_id}"
                boxes[stem] = _boxes(scan, rendering.instances)
                pictures = {
                    ".jpg": rendering.frame.color[..., ::-1],
                    ".depth.png": (rendering.frame.depth * 1000).round().clip(0, 65535).astype(np.uint16),
                    ".labels.png": ids[rendering.instances].astype(np.uint16),
                }
                for suffix, picture in pictures.items():
                    write_atomically(folder / (stem + suffix), cv2.imencode(suffix[-4:], picture)[1].tobytes())
            write_atomically(folder / "boxes.json", json.dumps(boxes).encode())
        return folder

    def of(self, utterances: Sequence[Utterance]) -> list[View]:
        """One for each utterance that has a viewpoint. Its object may be hidden in it."""
        by_scene = grouped(utterances)
        self.data.prepare(by_scene, self._rendered)
        views = []
        for name, own in by_scene.items():
            folder = self._rendered(name)
            boxes = json.loads((folder / "boxes.json").read_bytes())
            for one in own:
                if (stem := f"{one.object_id}_{one.ann_id}") in boxes:
                    objects = {number: Detection(label, 1.0, tuple(box)) for number, label, box in boxes[stem]}
                    views.append(View(one, folder / stem, self.camera, objects))
        if not any(view.utterance.object_id in view.objects for view in views):
            raise InputError(f"no viewpoint in {self.viewpoints} shows the object that is described")
        return views

"""A frame through the detector, the segmenter and the namer, into a View."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch

from refer_nodes.classes import priors
from refer_nodes.frame import Frame
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.nn.linear import read_weights
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.nn.threads import ahead, one_thread
from refer_nodes.perception import planes
from refer_nodes.perception.cloud_views import CloudViews
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.cutting import cut_out
from refer_nodes.perception.detector import Detector
from refer_nodes.perception.detr import Detr
from refer_nodes.perception.findings import Findings, Name
from refer_nodes.perception.instances import Detect, Detection, Instance, View
from refer_nodes.perception.labelling import SHIPPED_WEIGHTS, Labeller
from refer_nodes.perception.lighting import light_gains, relit
from refer_nodes.perception.namer import Namer
from refer_nodes.perception.naming import ClassEvidence
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.regions import Regions
from refer_nodes.perception.scan_model import by_shape, shipped_model, testimonies
from refer_nodes.perception.segmentation.segmenter import Segmentation, Segmenter
from refer_nodes.perception.segmentation.superpixels import PATCHES
from refer_nodes.perception.surface import Surface, surface_of

_RENDERED_SIDE = 336  # pixels, for DETR: a view of a scan holds no more detail, and this halves its time
_READINGS = 3  # of a scan by PointGroup


@dataclass(frozen=True)
class Looks:
    """What the pretrained networks make of one picture. They run in the background, and need nothing of the map."""

    detections: Future[list[Detection]]
    patches: Future[tuple[torch.Tensor, torch.Tensor]]
    tokens: Future[torch.Tensor] | None


class Perceiver:
    def __init__(self, config: PerceptionConfig, device: str = "auto", only: Detect | None = None) -> None:
        """A detector given as `only` works alone, and no other model is loaded for frames."""
        self._config, self._device, self._only = config, device, only
        self._ignored = frozenset(priors.prior(label).name for label in config.ignored_labels)
        if only is None:
            self._load_models(config, device)

    def _load_models(self, config: PerceptionConfig, device: str) -> None:
        things = (known.name for known in priors.classes().values() if known.family != "structure")
        labels = list(dict.fromkeys([*things, *config.extra_names]))
        is_default = config.detector == PerceptionConfig.detector
        self._detector = Detr(config, device) if is_default else Detector(config, labels, device)
        self._workers = ThreadPoolExecutor(1 if config.exact else 2)  # PyTorch takes every core for one network
        self._segmenter = Segmenter(config.segmenter_weights, device)
        self.labeller = Labeller(ClassEvidence(self._segmenter.trained_on), read_weights(SHIPPED_WEIGHTS))
        self._encoder = PatchEncoder(device, config.exact)
        self._namer = Namer(config.namer, device, config.exact) if config.namer else None

    @cached_property
    def segment_cloud(self) -> CloudSegmenter:
        return CloudSegmenter(self._config.pointgroup_weights, self._device)

    def findings(self, cloud: Cloud, floor: float) -> Findings:
        """What the shapes in a cloud, whose z is up, and a few views of it say."""
        findings = Findings(self.segment_cloud(cloud, floor, _READINGS), self.segment_cloud.config.classes)
        frames = CloudViews(cloud, floor).chosen([one.cloud for one in findings.all if one.is_promising])
        looked = ((frame, self.look(frame, rendered=True) if self._config.cloud_views else None) for frame in frames)
        for frame, looks in ahead(looked):
            assert frame.map_from_camera is not None
            surface, segmentation = surface_of(frame, frame.map_from_camera, self._config.max_range), None
            with one_thread():
                if looks:
                    segmentation = self._segmented(surface, looks, floor)
                    view = self._from_looks(surface, segmentation, looks, floor, [])
                elif self._only and frame.has_color and self._config.cloud_views:
                    view = self(frame, floor, [])
                else:  # for its walls, and for a picture
                    walls = planes.find_walls(surface, surface.valid)
                    view = View(surface, [], np.zeros_like(surface.valid), floor, walls)
                findings.see(frame, view, segmentation, self._naming(looks))
        return findings

    def weighed(self, findings: Findings, floor: float) -> list[Instance]:
        return shipped_model().instances(testimonies(findings.all, floor), self._ignored)

    def look(self, frame: Frame, rendered: bool = False) -> Looks | None:
        if self._only or not frame.has_color:
            return None
        start, detector = self._workers.submit, self._detector
        if rendered and isinstance(detector, Detr):
            detector = partial(detector, side=_RENDERED_SIDE)  # type: ignore[assignment]
        return Looks(
            start(detector, frame.color),
            start(self._encoder, frame.color, PATCHES),
            start(self._namer.look, frame.color) if self._namer else None,
        )

    def __call__(self, frame: Frame, floor: float | None, walls: list[Box], looks: Looks | None = None) -> View:
        """The frame must have a pose. `floor` and `walls` are what the map knows already."""
        looks = looks or self.look(frame)
        assert frame.map_from_camera is not None
        with one_thread():
            surface = surface_of(frame, frame.map_from_camera, self._config.max_range)
        if not frame.has_color:
            return self._from_depth(surface, floor)
        if self._only:
            sure = [found for found in self._only(frame) if found.score >= self._config.min_score]
            return cut_out(surface, sure, self._ignored, floor, walls)
        assert looks
        with one_thread():
            return self._from_looks(surface, self._segmented(surface, looks, floor), looks, floor, walls)

    def _segmented(self, surface: Surface, looks: Looks, floor: float | None) -> Segmentation:
        patches = looks.patches.result()[1]
        return self._segmenter(surface, patches, planes.sure_floor(surface) if floor is None else floor)

    def _from_looks(
        self, surface: Surface, segmentation: Segmentation, looks: Looks, floor: float | None, walls: list[Box]
    ) -> View:
        gains = light_gains(surface.colors, segmentation.belief_in("wall", "ceiling") > 0.7)
        surface = replace(surface, colors=relit(surface.colors, gains))
        view = cut_out(surface, looks.detections.result(), self._ignored, floor, walls, segmentation)
        regions = Regions.of(view, segmentation)
        if not regions.masks:
            return view
        named = name(regions.masks) if (name := self._naming(looks)) else None
        instances = self.labeller(regions, named, view.floor if floor is None else floor)
        return replace(view, instances=[found for found in instances if found.detection.label not in self._ignored])

    def _naming(self, looks: Looks | None) -> Name | None:
        if not (looks and self._namer and looks.tokens):
            return None
        return partial(self._namer.name, looks.tokens.result(), looks.patches.result()[1])

    def _from_depth(self, surface: Surface, known_floor: float | None) -> View:
        floor, points = planes.lowest_level(surface, surface.valid), surface.points[surface.valid]
        heights = [height for height in (floor, known_floor) if height is not None]
        instances = []
        for found in by_shape(self.segment_cloud, Cloud(points), min(heights or points[:, 2])) if len(points) else []:
            cells = surface.cells_at(found.cloud.points)
            if cells.any():
                detection = replace(found.detection, box=surface.box_of(cells))
                instances.append(replace(found, detection=detection, cells=cells))
        return View(surface, instances, np.zeros_like(surface.valid), floor, planes.find_walls(surface, surface.valid))

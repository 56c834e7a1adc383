"""A frame through the detector, the segmenter and the namer, into a View."""

import logging
from dataclasses import replace
from functools import cached_property, partial

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.nn.patches import PatchEncoder
from refer_nodes.perception import planes, priors
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.cutting import cut_out
from refer_nodes.perception.detector import Detector
from refer_nodes.perception.instances import View
from refer_nodes.perception.labelling import Labeller
from refer_nodes.perception.namer import Namer
from refer_nodes.perception.pointgroup.segmenter import CloudSegmenter
from refer_nodes.perception.segmentation.segmenter import Segmenter
from refer_nodes.perception.segmentation.superpixels import PATCHES
from refer_nodes.perception.surface import Surface, surface_of
from refer_nodes.perception.taught import TaughtClasses

_log = logging.getLogger(__name__)


class Perceiver:
    def __init__(self, config: PerceptionConfig, device: str = "auto") -> None:
        self._config, self._device = config, device
        extra = (priors.prior(" ".join(label.lower().split())) for label in config.extra_labels.split(","))
        classes = list(dict.fromkeys([*priors.classes().values(), *(known for known in extra if known.name)]))
        self._encoder = PatchEncoder(device)
        self._detector = Detector(config, [known.name for known in classes if known.family != "structure"], device)
        self._segmenter = Segmenter(config.segmenter_weights, device)
        self._labeller = Labeller(classes, self._segmenter.trained_on)
        self.taught = TaughtClasses(self._encoder, config.classes_folder)
        self._namer = None
        try:
            self._namer = Namer(config.namer, classes, device) if config.namer else None
        except InputError as error:
            if config.namer != PerceptionConfig.namer:
                raise
            # It is by far the largest download, and a robot that lacks it can still map.
            _log.warning("Going on without the namer, so more labels will be wrong: %s", error)

    @cached_property
    def segment_cloud(self) -> CloudSegmenter:
        return CloudSegmenter(self._config.pointgroup_weights, self._device)

    def __call__(self, frame: Frame, floor: float | None, walls: list[Box]) -> View:
        """The frame must have a pose. `floor` and `walls` are what the map knows already."""
        assert frame.map_from_camera is not None
        surface = surface_of(frame, frame.map_from_camera, self._config.max_range)
        if not frame.has_color:
            return self._from_depth(surface, floor)
        patches = self._encoder(frame.color, PATCHES)[1]
        segmentation = self._segmenter(surface, patches, planes.sure_floor(surface) if floor is None else floor)
        detections = self.taught.revise(frame.color, patches, self._detector(frame.color))
        ignored = frozenset(priors.prior(label).name for label in self._config.ignored_labels)
        view = cut_out(surface, detections, ignored, floor, walls, segmentation)
        name = partial(self._namer.name, self._namer.look(frame.color)) if self._namer else None
        instances = self._labeller(view, segmentation, name, view.floor if floor is None else floor)
        return replace(view, instances=[found for found in instances if found.detection.label not in ignored])

    def _from_depth(self, surface: Surface, known_floor: float | None) -> View:
        floor, points = planes.lowest_level(surface, surface.valid), surface.points[surface.valid]
        heights = [height for height in (floor, known_floor) if height is not None]
        instances = []
        for found in self.segment_cloud(Cloud(points), min(heights or points[:, 2])) if len(points) else []:
            cells = surface.cells_at(found.cloud.points)
            if cells.any():
                detection = replace(found.detection, box=surface.box_of(cells))
                instances.append(replace(found, detection=detection, cells=cells))
        return View(surface, instances, np.zeros_like(surface.valid), floor, planes.find_walls(surface, surface.valid))

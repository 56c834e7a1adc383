"""A bag's camera messages as Captures."""

import math
from collections.abc import Iterator
from pathlib import Path

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.notices import Skipped
from refer_nodes.sources.bag import Bag
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.rig import CameraRig
from refer_nodes.sources.topics import CAMERA_INFO, CameraTopics, find_cameras


class BagRecording:
    def __init__(
        self, path: Path, named: CameraTopics, map_frame: str, depth_scale: float | None = None, tf_topic: str = ""
    ) -> None:
        self._bag, self._map_frame, self._depth_scale = Bag(path), map_frame, depth_scale
        self._cameras = find_cameras(self._bag.types, named)
        self._tf_topics = self._bag.tf_topics(self._cameras[0].leading_topic, tf_topic)

    def __len__(self) -> int:
        return sum(self._bag.counts[camera.leading_topic] for camera in self._cameras)

    def _rig(self) -> CameraRig:
        rig, bad = CameraRig(self._map_frame, Decoder(depth_scale=self._depth_scale), math.inf), Skipped("link")
        for topic, _, message in self._bag.messages(self._tf_topics):
            try:
                rig.add_transforms(message, static=topic.endswith("_static"))
            except InputError as error:
                bad.add(error)
        bad.report()
        return rig

    def __iter__(self) -> Iterator[Capture]:
        bag, rig, captured = self._bag, self._rig(), False
        handlers = {topic: handle for topic, handle in rig.handlers(self._cameras).items() if topic in bag.types}
        # A calibration may have been recorded after the first images that it is for.
        for topic in (topic for topic in handlers if bag.types[topic] == CAMERA_INFO):
            if first := next(bag.messages([topic]), None):
                handlers[topic](first[2])
        for topic, _, message in bag.messages(handlers):
            try:
                handlers[topic](message)
            except InputError as error:
                rig.skipped.add(error)
            for capture in rig.ready(flush=True):
                if capture.map_from_sensor is None and rig.transforms.moves(capture.frame_id):
                    frames = ", ".join(sorted(rig.transforms.frames))
                    raise InputError(f"no TF leads to the map frame {self._map_frame!r}; the bag's frames are {frames}")
                captured = True
                yield capture
        rig.finish()
        if not captured:
            cause = rig.stalled or (rig.skipped.commonest if rig.skipped else "colour and depth never meet")
            raise InputError(f"the bag {bag.path} gave no frame: {cause}")
        rig.skipped.report()

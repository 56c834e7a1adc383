"""Captures in, Scene out: the one place where keyframe choice, perception and mapping are put together."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from refer_nodes.captioning.loading import own_detector
from refer_nodes.errors import InputError
from refer_nodes.frame import Box2D, Capture, Frame, Keyframe, Scan
from refer_nodes.layout.objects import shown_among
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping import fusion
from refer_nodes.mapping.editing import edit
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.faults import Faults
from refer_nodes.mapping.keyframes import KeyframeGate
from refer_nodes.mapping.mapper import Mapper
from refer_nodes.mapping.novelty import Novelty
from refer_nodes.mapping.sweeps import Sweeps
from refer_nodes.mapping.track import Track
from refer_nodes.nn.former_namer import translated
from refer_nodes.nn.threads import ahead, one_thread
from refer_nodes.notices import Skipped
from refer_nodes.own_classes import OwnClasses
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.instances import Detect, View
from refer_nodes.perception.perceiver import Looks, Perceiver
from refer_nodes.perception.planes import storeys_of_cloud
from refer_nodes.scene import Scene

_log = logging.getLogger(__name__)
OnKeyframe = Callable[[Keyframe], None]


class _Prepared(NamedTuple):
    capture: Capture
    seen: Frame | Scan
    looks: Looks | None
    restart: Evidence | None = None  # the map begins again from this first


def _decoded(capture: Capture) -> Frame | Scan:
    seen = capture.decode()
    if isinstance(seen, Scan):
        return seen
    shape = seen.camera.height, seen.camera.width
    if (seen.depth.shape, seen.color.shape) != (shape, (*shape, 3)):
        raise InputError(
            f"a frame's colour {seen.color.shape} and depth {seen.depth.shape} must fit its camera {shape}"
        )
    if min(shape) < 16 or max(shape) > 8 * min(shape):
        raise InputError(f"an image of {seen.camera.width}×{seen.camera.height} is too small, or too narrow, to see in")
    if seen.map_from_camera is not None and not np.isfinite(seen.map_from_camera).all():
        raise InputError("a frame's pose holds NaN or infinity")
    return seen


def _readable(captures: Iterable[Capture]) -> Iterator[tuple[Capture, Frame | Scan]]:
    skipped, any_read = Skipped("frame"), False
    for capture in captures:
        try:
            seen = _decoded(capture)
        except InputError as error:
            skipped.add(error)
        else:
            any_read = True
            yield capture, seen
    if skipped and not any_read:
        raise InputError(skipped.commonest)
    skipped.report()


def _keyframe(evidence: Evidence, frame: Frame, boxes: dict[Track, Box2D]) -> Keyframe:
    return Keyframe(frame, {track.id: boxes[track] for track in shown_among(list(boxes), evidence)})


class Pipeline:
    def __init__(
        self,
        config: PerceptionConfig | None = None,
        device: str = "auto",
        map_frame: str = "map",
        only: Detect | None = None,
    ) -> None:
        """A detector given as `only` works alone, as a paper checkpoint does."""
        self._config, self._map_frame = config or PerceptionConfig(), map_frame
        self.perceiver = Perceiver(self._config, device, only or own_detector(self._config.detector, device))
        self._own = OwnClasses(self._config, device)
        self.reset()

    def reset(self, saved: Scene | None = None) -> None:
        """Starts again, from a saved scene if one is given."""
        self._mapper = Mapper(self._map_frame, saved)  # first, as a damaged map raises
        for looks in (track.appearance for track in self._mapper.lasting.tracks):
            if looks.embedding_sum is not None:
                looks.embedding_sum = translated(looks.embedding_sum, self._config.namer)
        self._notes, self._gate, self._sweeps = list[str](), KeyframeGate(), Sweeps()
        self._novelty, self._faults = Novelty(), Faults(self._config.max_range)
        self._laid_out = lru_cache(maxsize=2)(lambda evidence, *_changes: scene_of(evidence, self._own))

    def scene(self) -> Scene:
        return self._laid_out(self._mapper.current, self._mapper.current.revision, self._own.taught.current())

    def lasting_scene(self) -> Scene:
        """The map in the map frame, even while frames have no pose."""
        return self._laid_out(self._mapper.lasting, self._mapper.lasting.revision, self._own.taught.current())

    def edit(self, action: str, ids: Sequence[str], name: str = "") -> str:
        done = edit(self._mapper.current, self.scene(), action, ids, name)
        self._mapper.settle(self.scene())
        return done

    def teach(self, name: str, examples: Sequence[np.ndarray]) -> str:
        """Each example is an RGB picture cropped to the object. Returns what was done."""
        return self._own.teach(name, examples, self.scene)

    def problem(self) -> str | None:
        """What is wrong with the input, or why the map is empty."""
        return self._faults.problem(empty=not self.scene().things)

    def admits(self, capture: Capture) -> bool:
        """Whether it is worth decoding, by its stamp and pose. Another thread may ask this while frames are added."""
        return self._gate.admits(capture)

    def add(self, capture: Capture, on_keyframe: OnKeyframe = lambda _: None, if_new: bool = False) -> bool:
        """A frame is one keyframe. A scan is as many as the views rendered of it, which may be none.

        With `if_new`, a frame that shows too little that is new is passed over, and the result is false.
        """
        added = False
        for prepared in self._prepare(capture, _decoded(capture), if_new):
            self._fuse(prepared, on_keyframe)
            added = True
        self._say_what_was_put_right()
        return added

    def run(self, captures: Iterable[Capture], on_keyframe: OnKeyframe = lambda _: None) -> None:
        """Adds those that are admitted and new. The networks work on the next frame while one is fused.

        A frame that cannot be decoded is skipped, unless that leaves none.
        """
        readable = _readable(filter(self.admits, captures))
        each = (self._prepare(capture, seen, if_new=True) for capture, seen in readable)
        for prepared in ahead(itertools.chain.from_iterable(each)):
            self._fuse(prepared, on_keyframe)
        self._say_what_was_put_right()

    def _say_what_was_put_right(self) -> None:
        notes = list(self._mapper.notes())
        for note in (note for note in notes if note not in self._notes):
            _log.warning("%s", note)
        if self._notes and not notes:
            _log.warning("Later views show that the input follows the standards after all, and it is read so.")
        self._notes = notes

    def _prepare(self, capture: Capture, seen: Frame | Scan, if_new: bool) -> Iterator[_Prepared]:
        """Sets the networks to work on it; or on all the first views, if it shows that they were misread."""
        if not self._mapper.takes(capture):
            return
        if isinstance(seen, Scan):
            self._faults.observe(seen)
            yield _Prepared(capture, seen, None)
            return
        conventions, restart = self._mapper.conventions, None
        if again := conventions.observe(capture, seen):
            restart, self._novelty, self._faults = self._mapper.beginning(), Novelty(), Faults(self._config.max_range)
        for source, frame in (conventions.applied(*view) for view in again or [(capture, seen)]):
            self._faults.observe(frame)
            if not if_new or self._novelty.admits(frame, source.frame_id):
                upright = frame.upright()
                yield _Prepared(source, upright, self.perceiver.look(upright), restart)
                restart = None

    def _fuse(self, prepared: _Prepared, on_keyframe: OnKeyframe) -> None:
        capture, seen, looks, restart = prepared
        if restart:
            self._mapper.begin_again(restart)
        if isinstance(seen, Scan):
            with self._mapper.placing_scan(capture, seen) as (target, scan):
                self._fuse_scan(target, scan, on_keyframe)
        else:
            target, frame = self._mapper.place_frame(capture, seen, self._config.max_range)
            view = self._view(target, frame, looks)
            with one_thread():
                on_keyframe(_keyframe(target, frame, fusion.add_view(target, frame, view)))

    def _view(self, target: Evidence, frame: Frame, looks: Looks | None) -> View:
        assert frame.map_from_camera is not None
        floor = target.structure.floor_below(frame.map_from_camera[2, 3])
        walls = target.structure.walls_on(floor) if floor is not None or not target.structure.storeys.floors else []
        return self.perceiver(frame, floor, walls, looks)

    def _fuse_scan(self, target: Evidence, scan: Scan, on_keyframe: OnKeyframe) -> None:
        gathered = scan if scan.whole else self._sweeps.gathered(scan, target.surfaces)
        if gathered is None:
            fusion.add_surfaces(target, scan)
            return
        storeys = storeys_of_cloud(gathered.cloud.points)
        numbers = storeys.number(gathered.cloud.points[:, 2])
        for number, seen_floor in enumerate(storeys.floors):
            part = replace(gathered, cloud=gathered.cloud[numbers == number])
            known = target.structure.floor_below(seen_floor)  # a partial scan may show only a table top
            floor = seen_floor if known is None else min(seen_floor, known)
            findings = self.perceiver.findings(part.cloud, floor)
            pictured = fusion.add_scan(target, part, self.perceiver.weighed(findings, floor), floor, findings.walls)
            for frame, boxes in pictured.items():
                on_keyframe(_keyframe(target, frame, boxes))

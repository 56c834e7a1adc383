"""One or more cameras that share a TF tree."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture
from refer_nodes.geometry.transform_tree import TransformTree
from refer_nodes.geometry.transforms import rigid
from refer_nodes.notices import Skipped
from refer_nodes.sources.assembly import FrameAssembler, seconds
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.topics import CameraTopics

Handler = Callable[[Any], None]


def _to_each(handlers: list[Handler], message: Any) -> None:
    for handle in handlers:
        handle(message)


class CameraRig:
    def __init__(self, map_frame: str, decoder: Decoder, history: float = 30.0) -> None:
        self.transforms, self.skipped = TransformTree(history), Skipped("frame")
        self._map_frame, self._decoder = map_frame, decoder
        self._assemblers: list[FrameAssembler] = []

    def handlers(self, cameras: Sequence[CameraTopics]) -> dict[str, Handler]:
        """Starts afresh with these cameras, and returns what takes each topic's messages."""
        self._assemblers = [
            FrameAssembler(self._map_frame, self._decoder, self.transforms, self.skipped) for _ in cameras
        ]
        handlers: dict[str, list[Handler]] = {}
        for assembler, topics in zip(self._assemblers, cameras, strict=True):
            for topic, handle in assembler.handlers(topics).items():
                handlers.setdefault(topic, []).append(handle)
        return {topic: partial(_to_each, each) for topic, each in handlers.items()}

    def add_transforms(self, message: Any, static: bool) -> None:
        """A bad link raises, but only once the good ones are in."""
        fault = None
        for item in message.transforms:
            shift, turn, parent = item.transform.translation, item.transform.rotation, item.header.frame_id
            try:
                transform = rigid((shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w))
            except InputError:
                fault = InputError(f"the TF link from {parent!r} to {item.child_frame_id!r} is no rigid transform")
            else:
                stamp = None if static else seconds(item.header.stamp)
                self.transforms.add(parent, item.child_frame_id, transform, stamp)
        if fault:
            raise fault

    def ready(self, flush: bool = False) -> Iterator[Capture]:
        for assembler in self._assemblers:
            yield from assembler.ready(flush)

    def finish(self) -> None:
        for assembler in self._assemblers:
            assembler.finish()

    @property
    def waiting(self) -> bool:
        """Whether a frame is waiting for its transform."""
        return any(assembler.waiting for assembler in self._assemblers)

    @property
    def stalled(self) -> str | None:
        """Why a camera's last message led to no capture."""
        return next((assembler.stalled for assembler in self._assemblers if assembler.stalled), None)

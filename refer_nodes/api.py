"""The Python API.

>>> refer = Refer()
>>> scene = refer.map("my_bag")
>>> refer.ground(scene, "the plant next to the sofa").best.box
>>> [caption.text for caption in refer.caption(scene)]
"""

from __future__ import annotations

import contextlib
import itertools
import logging
import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from refer_nodes.errors import InputError
from refer_nodes.frame import Capture, Frame, Keyframe
from refer_nodes.geometry.camera import Camera
from refer_nodes.grounding.answer import Answer
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.mapping.storage import save_map
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.sources.topics import CameraTopics

if TYPE_CHECKING:
    from refer_nodes.captioning.caption import Caption
    from refer_nodes.captioning.captioner import Captioner
    from refer_nodes.captioning.paper.captioner import PaperCaptioner
    from refer_nodes.dialogue.conversation import Conversation
    from refer_nodes.dialogue.goals import Goals
    from refer_nodes.dialogue.parser import Parser
    from refer_nodes.dialogue.situation import Situation
    from refer_nodes.grounding.grounder import Grounder
    from refer_nodes.own_classes import OwnClasses
    from refer_nodes.pipeline import Pipeline

__all__ = [
    "Answer", "Camera", "CameraTopics", "Frame", "InputError", "InputOptions", "PerceptionConfig", "Refer", "Scene",
    "SceneObject", "save_map",
]  # fmt: skip

Input = str | Path | Iterable[Frame]
_log = logging.getLogger(__name__)


class Refer:
    """Each model loads when it is first needed. Bad input raises `InputError`."""

    def __init__(
        self,
        device: str = "auto",
        perception: PerceptionConfig | None = None,
        options: InputOptions | None = None,
        grounder_weights: str | Path | None = None,
        captioner_weights: str | Path | None = None,
        glove: str | Path | None = None,
        progress: bool = False,
    ) -> None:
        self._device, self._perception, self._options = device, perception, options or InputOptions()
        self._grounder_weights, self._captioner_weights, self._glove = grounder_weights, captioner_weights, glove
        self._progress = progress
        self._last: tuple[Situation, Goals] | None = None  # of the scene last asked about

    @cached_property
    def pipeline(self) -> Pipeline:
        from refer_nodes.pipeline import Pipeline

        return Pipeline(self._perception, self._device, self._options.map_frame)

    @cached_property
    def _own_classes(self) -> OwnClasses:
        from refer_nodes.own_classes import OwnClasses

        return OwnClasses(self._perception or PerceptionConfig(), self._device)

    @cached_property
    def grounder(self) -> Grounder:
        from refer_nodes.grounding.grounder import Grounder

        namer = (self._perception or PerceptionConfig()).namer
        return Grounder(self._grounder_weights, self._device, self._glove, namer=namer)

    @cached_property
    def _parser(self) -> Parser:
        from refer_nodes.dialogue.parser import Parser

        return Parser()

    @cached_property
    def captioner(self) -> Captioner | PaperCaptioner:
        from refer_nodes.captioning.loading import load_captioner

        return load_captioner(lambda: self.grounder, self._captioner_weights, self._device)

    def map(self, source: Input, on_keyframe: Callable[[Keyframe], None] | None = None) -> Scene:
        """`source` is the path of any input that `refer3d` takes, or Frames of your own."""
        if isinstance(source, str | Path):
            opened = open_input(Path(source).expanduser(), self._options)
            if isinstance(opened, Scene):
                return self._own_classes.applied(opened) if opened.evidence else opened
            captures: Iterable[Capture] = opened
        else:
            captures = map(Capture.of, source)
        self.pipeline.reset()
        shows_bar = self._progress and sys.stderr.isatty()
        bar = tqdm(captures, "Mapping", unit=" frames", disable=not shows_bar, mininterval=1.0, leave=False)
        keyframes = itertools.count(1)

        def mapped(keyframe: Keyframe) -> None:
            bar.set_postfix(keyframes=next(keyframes), refresh=bar.total == 1)  # one scan is many views
            if on_keyframe:
                on_keyframe(keyframe)

        with logging_redirect_tqdm() if shows_bar else contextlib.nullcontext():
            self.pipeline.run(bar, mapped)
        if problem := self.pipeline.problem():
            _log.warning("%s", problem)
        return self.pipeline.scene()

    def ground(self, source: Scene | Input, text: str) -> Answer:
        """One utterance, by itself."""
        return self.conversation(source).say(text)

    def conversation(self, source: Scene | Input) -> Conversation:
        """Its `say(text)` answers as `ground` does, and also takes replies to its questions."""
        from refer_nodes.dialogue.conversation import Conversation
        from refer_nodes.dialogue.goals import Goals
        from refer_nodes.dialogue.situation import Situation

        scene = source if isinstance(source, Scene) else self.map(source)
        if not self._last or self._last[0].scene is not scene:
            self._last = Situation(self.grounder, self.grounder.prepared(scene)), Goals(scene)
        return Conversation(self._parser, *self._last)

    def caption(self, source: Scene | Input) -> list[Caption]:
        """A Scene is captioned from its map alone; frames also show the captioner each object."""
        self.captioner.retain(Scene())
        return self.captioner.caption(source if isinstance(source, Scene) else self.map(source, self.captioner.observe))

"""Running a `paper` checkpoint on frames, as the detector and as the captioner."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import torch

from refer_nodes.captioning.backbone import frame_input
from refer_nodes.captioning.beam import beam_search
from refer_nodes.captioning.caption import Caption
from refer_nodes.captioning.paper.config import MODEL, PaperConfig
from refer_nodes.captioning.paper.network import DenseCaptioner
from refer_nodes.frame import BETTER_VIEW, Box2D, Frame, Keyframe
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.weights import load_network
from refer_nodes.perception.instances import Detection
from refer_nodes.scene import ObjectId, Scene


class PaperCaptioner:
    """It captions from pictures alone: an object keeps the caption of its best view, and has none without one."""

    def __init__(self, weights: str | Path, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network, self.config, _ = load_network(weights, MODEL, PaperConfig, DenseCaptioner, self._device)
        self._said: dict[ObjectId, tuple[float, str, float]] = {}  # the view's area, the text, its confidence

    @torch.inference_mode()
    def look(self, frame: Frame) -> torch.Tensor:
        images = (image.to(self._device) for image in frame_input(frame, self.config.image_size))
        return self._network.neck(self._network.backbone(*images))

    def _scale(self, frame: Frame) -> torch.Tensor:
        height, width = self.config.image_size
        return torch.tensor([width / frame.camera.width, height / frame.camera.height] * 2, device=self._device)

    @torch.inference_mode()
    def detect(self, frame: Frame, features: torch.Tensor | None = None) -> list[Detection]:
        (found,), _ = self._network.detect(self.look(frame) if features is None else features)
        boxes = (found["boxes"] / self._scale(frame)).tolist()
        return [
            Detection(self.config.classes[label - 1], score, tuple(box))
            for label, score, box in zip(found["labels"].tolist(), found["scores"].tolist(), boxes, strict=True)
        ]

    @torch.inference_mode()
    def describe(
        self, frame: Frame, boxes: Sequence[Box2D], features: torch.Tensor | None = None
    ) -> list[tuple[str, float]]:
        """The text and the confidence for each box."""
        if not boxes:
            return []
        scaled = torch.tensor(boxes, device=self._device).float() * self._scale(frame)
        memory = self._network.remember(self.look(frame) if features is None else features, [scaled])
        said = []
        for beam in beam_search(self._network.decoder, memory, self.config.beams, self.config.max_tokens):
            tokens, score = max(beam, key=lambda one: one[1] / (len(one[0]) + 1), default=([], -math.inf))
            text = " ".join(self.config.words[token - 1] for token in tokens).replace(" .", ".")
            text = text[: text.rfind(".") + 1] or text  # without a last sentence that was cut off
            text = re.sub(r"(^|\. )(\w)", lambda start: start[1] + start[2].upper(), text)
            said.append((text, math.exp(score / (len(tokens) + 1))))
        return said

    def observe(self, keyframe: Keyframe) -> None:
        captions = self.describe(keyframe.frame, list(keyframe.regions.values()))
        for (identity, area), (text, confidence) in zip(keyframe.areas.items(), captions, strict=True):
            if text and area > BETTER_VIEW * self._said.get(identity, (0.0,))[0]:
                self._said[identity] = area, text, confidence

    def retain(self, scene: Scene) -> None:
        self._said = {item.id: self._said[item.id] for item in scene.objects if item.id in self._said}

    def caption(self, scene: Scene, ids: Sequence[ObjectId] | None = None) -> list[Caption]:
        wanted = self._said.keys() if ids is None else self._said.keys() & set(ids)
        return [Caption(item, *self._said[item.id][1:]) for item in scene.things if item.id in wanted]

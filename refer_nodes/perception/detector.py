"""Finding objects in a colour image with a pretrained Hugging Face detector."""

from dataclasses import dataclass

import numpy as np
import torch

from refer_nodes.errors import InputError
from refer_nodes.frame import Box2D
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.hub import model_folder, quiet_transformers
from refer_nodes.perception.config import PerceptionConfig


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: Box2D

    @property
    def area(self) -> float:
        left, top, right, bottom = self.box
        return max(0.0, right - left) * max(0.0, bottom - top)

    def shared_area(self, other: "Detection") -> float:
        (left, top), (right, bottom) = map(max, self.box[:2], other.box[:2]), map(min, self.box[2:], other.box[2:])
        return max(0.0, right - left) * max(0.0, bottom - top)


class Detector:
    def __init__(self, config: PerceptionConfig, device: str = "auto") -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        quiet_transformers()
        self._config, self._device = config, resolve_device(device)
        folder = model_folder(config.detector)
        try:
            self._processor = AutoImageProcessor.from_pretrained(folder)
            model = AutoModelForObjectDetection.from_pretrained(folder, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{config.detector} is no object detector with safetensors weights: {str(error).splitlines()[0]}"
            ) from error
        self._model = model.to(self._device, memory_format=torch.channels_last).eval()
        # A detector that was trained at one fixed size keeps it.
        flexible = self._processor.size.get("shortest_edge")
        self._sizing = (
            {"size": {"shortest_edge": config.detector_size, "longest_edge": config.detector_size * 5 // 3}}
            if flexible
            else {}
        )

    @torch.inference_mode()
    def __call__(self, color: np.ndarray) -> list[Detection]:
        inputs = self._processor(
            images=color, return_tensors="pt", input_data_format="channels_last", **self._sizing
        ).to(self._device)
        outputs = self._model(**inputs)
        found = self._processor.post_process_object_detection(
            outputs, threshold=self._config.min_score, target_sizes=[color.shape[:2]]
        )[0]
        height, width = color.shape[:2]
        boxes = found["boxes"].cpu().numpy().clip(0, [width, height, width, height]).tolist()
        names = self._model.config.id2label
        return [
            Detection(names[label], score, tuple(box))
            for label, score, box in zip(found["labels"].tolist(), found["scores"].tolist(), boxes, strict=True)
        ]

"""Finding objects in a colour image with a pretrained Hugging Face detector or segmenter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import ndimage

from refer_nodes.classes.priors import prior
from refer_nodes.errors import InputError
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.hub import load_from, model_config, pretrained
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.instances import Detection

# Open-vocabulary detectors score far lower than closed ones: about 0.2 is a good match.
_OPEN_SCORE_POWER = 3


class Detector:
    """Takes closed-set detectors (DETR, RT-DETR), open ones (OWLv2, Grounding DINO) and segmenters (Mask2Former)."""

    def __init__(self, config: PerceptionConfig, labels: Sequence[str], device: str = "auto") -> None:
        """An open-vocabulary detector looks for `labels`."""
        from transformers import AutoProcessor
        from transformers.models.auto import modeling_auto

        self._config, self._labels, self._device = config, list(labels), resolve_device(device)
        kinds = {
            "AutoModelForObjectDetection": (modeling_auto.MODEL_FOR_OBJECT_DETECTION_MAPPING_NAMES, self._closed),
            "AutoModelForZeroShotObjectDetection": (
                modeling_auto.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES,
                self._open,
            ),
            "AutoModelForUniversalSegmentation": (
                modeling_auto.MODEL_FOR_UNIVERSAL_SEGMENTATION_MAPPING_NAMES,
                self._segmented,
            ),
        }
        model_type = model_config(config.detector).get("model_type")
        loader = next((loader for loader, (types, _) in kinds.items() if model_type in types), None)
        if loader is None:
            raise InputError(f"{config.detector} is no object detector or panoptic segmenter")
        self._processor = load_from(config.detector, AutoProcessor.from_pretrained)
        self._find = kinds[loader][1]
        self._model = placed(pretrained(loader, config.detector).to(memory_format=torch.channels_last), self._device)
        # A detector that was trained at one fixed size keeps it.
        flexible = getattr(self._processor, "image_processor", self._processor).size.get("shortest_edge")
        size = {"shortest_edge": config.detector_size, "longest_edge": config.detector_size * 5 // 3}
        self._sizing = {"size": size} if flexible else {}

    @torch.inference_mode()
    def __call__(self, color: np.ndarray) -> list[Detection]:
        return self._find(color)

    def _run(self, color: np.ndarray, **more: Any) -> Any:
        inputs = self._processor(
            images=color, return_tensors="pt", input_data_format="channels_last", **self._sizing, **more
        )
        return self._model(**inputs.to(self._device))

    def _closed(self, color: np.ndarray) -> list[Detection]:
        found = self._processor.post_process_object_detection(
            self._run(color), threshold=self._config.min_score, target_sizes=[color.shape[:2]]
        )[0]
        labels = [self._model.config.id2label[label] for label in found["labels"].tolist()]
        return boxed(color, labels, found["scores"], found["boxes"])

    def _open(self, color: np.ndarray) -> list[Detection]:
        found = self._processor.post_process_grounded_object_detection(
            self._run(color, text=[self._labels]),
            threshold=self._config.min_score**_OPEN_SCORE_POWER,
            target_sizes=[color.shape[:2]],
            text_labels=[self._labels],
        )[0]
        return boxed(color, found["text_labels"], found["scores"] ** (1 / _OPEN_SCORE_POWER), found["boxes"])

    def _segmented(self, color: np.ndarray) -> list[Detection]:
        found = self._processor.post_process_panoptic_segmentation(
            self._run(color), self._config.min_score, label_ids_to_fuse=set(), target_sizes=[color.shape[:2]]
        )[0]
        detections = []
        for segment in found["segments_info"]:
            mask = (found["segmentation"] == segment["id"]).cpu().numpy()
            # ADE20K names a class by a list of synonyms.
            known = prior(self._model.config.id2label[segment["label_id"]].split(",")[0].strip())
            if mask.any() and known.family != "structure":
                ((rows, columns),) = ndimage.find_objects(mask.astype(int))
                box = (columns.start, rows.start, columns.stop, rows.stop)
                detections.append(Detection(known.name, segment["score"], box, mask))
        return detections


def boxed(color: np.ndarray, labels: list[str], scores: torch.Tensor, boxes: torch.Tensor) -> list[Detection]:
    height, width = color.shape[:2]
    inside = boxes.cpu().numpy().clip(0, [width, height, width, height]).tolist()
    return [
        Detection(prior(label).name, score, tuple(box))
        for label, score, box in zip(labels, scores.tolist(), inside, strict=True)
        if label and prior(label).family != "structure"
    ]

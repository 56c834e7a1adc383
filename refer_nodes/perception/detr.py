"""The default detector, DETR, on the fast path."""

import cv2
import numpy as np
import torch

from refer_nodes.nn.frozen import Frozen, Outputs, Recipe
from refer_nodes.nn.hub import model_config, pretrained
from refer_nodes.nn.images import imagenet_input, sample_photos
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.detector import boxed
from refer_nodes.perception.instances import Detection


class Detr:
    def __init__(self, config: PerceptionConfig, device: str = "auto") -> None:
        self._config, name = config, config.detector
        self._labels = model_config(name)["id2label"]
        recipe = Recipe(
            name,
            "detector",
            lambda: Outputs(
                pretrained("AutoModelForObjectDetection", name), ["pixel_values"], ["logits", "pred_boxes"]
            ),
            lambda: [(imagenet_input(photo),) for photo in sample_photos(384, 288)],
            free_axes=[(2, 3)],
        )
        self._network = Frozen(recipe, device, config.exact)

    def __call__(self, color: np.ndarray, side: int | None = None) -> list[Detection]:
        (height, width), side = color.shape[:2], side or self._config.detector_size
        scale = min(side / min(height, width), side * 5 / 3 / max(height, width))
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        image = cv2.resize(color, (round(width * scale), round(height * scale)), interpolation=how)
        (logits,), (boxes,) = self._network(imagenet_input(image))
        scores, labels = logits.softmax(dim=-1)[:, :-1].max(dim=-1)  # the last class is "no object"
        sure = scores > self._config.min_score
        center, size = boxes[sure].chunk(2, dim=1)
        corners = torch.cat([center - size / 2, center + size / 2], dim=1) * torch.tensor([width, height] * 2)
        return boxed(color, [self._labels[str(label)] for label in labels[sure].tolist()], scores[sure], corners)

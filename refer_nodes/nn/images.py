"""Pictures as inputs to ImageNet-trained backbones."""

import cv2
import numpy as np
import torch

_MEAN = torch.tensor([0.485, 0.456, 0.406])
_DEVIATION = torch.tensor([0.229, 0.224, 0.225])


def imagenet_input(color: np.ndarray) -> torch.Tensor:
    """(H, W, 3) from 0 to 255, as (1, 3, H, W)."""
    return ((torch.from_numpy(color.astype(np.float32)) / 255 - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]


def sample_photos(width: int, height: int) -> list[np.ndarray]:
    """Real photographs that come with scikit-image, on which to measure a network's ranges."""
    from skimage import data

    photos = (data.stereo_motorcycle()[0], data.coffee(), data.astronaut())
    return [cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA) for photo in photos]

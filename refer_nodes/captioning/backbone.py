"""The RGB and depth multimodal fusion network (section 3.2, figure 2)."""

import copy
import json
from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import interpolate

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.frame import Box2D, Frame
from refer_nodes.nn.hub import model_folder
from refer_nodes.nn.images import imagenet_input

_DEPTH_RANGE = 6.0  # metres that map to white


class FusionBackbone(nn.Module):
    """Three ResNet branches. The third starts as the sum of the other two after conv3, and keeps adding them in."""

    def __init__(self, resnet: nn.Module, use_depth: bool = True) -> None:
        super().__init__()
        parts = dict(resnet.named_children())
        stem = nn.Sequential(*(parts[name] for name in ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2")))
        self.rgb = nn.ModuleList([stem, parts["layer3"], parts["layer4"]])
        self.depth = copy.deepcopy(self.rgb) if use_depth else None
        self.fusion = copy.deepcopy(self.rgb[1:]) if use_depth else None

    @staticmethod
    def pretrained(name: str, use_depth: bool = True) -> "FusionBackbone":
        import timm

        folder = model_folder(name)
        resnet = timm.create_model(json.loads((folder / "config.json").read_text())["architecture"])
        resnet.load_state_dict(load_file(folder / "model.safetensors"))
        return FusionBackbone(resnet, use_depth).requires_grad_(False).eval()

    def forward(self, rgb: torch.Tensor, depth: torch.Tensor) -> torch.Tensor:
        """Two (B, 3, H, W) images to (B, C, H / 32, W / 32) fused features."""
        if self.depth is None or self.fusion is None:
            return nn.Sequential(*self.rgb)(rgb)
        rgb, depth = self.rgb[0](rgb), self.depth[0](depth)
        fused = rgb + depth
        for stage, fusion in enumerate(self.fusion, 1):
            rgb, depth = self.rgb[stage](rgb), self.depth[stage](depth)
            fused = fusion(fused) + rgb + depth
        return fused


def frame_input(frame: Frame, size: tuple[int, int]) -> list[torch.Tensor]:
    """The (1, 3, *size) inputs of the RGB branch and of the depth branch."""
    gray = np.repeat((frame.depth / _DEPTH_RANGE).clip(max=1)[..., None] * 255, 3, axis=-1)
    return [interpolate(imagenet_input(image), size, mode="area") for image in (frame.color, gray)]


@torch.no_grad()
def view_features(
    backbone: FusionBackbone, frame: Frame, boxes: Sequence[Box2D], config: CaptionerConfig
) -> tuple[torch.Tensor, torch.Tensor]:
    """The frame's (C,) global feature, and each box's (R, C) object feature by RoI pooling. Both on the CPU."""
    from torchvision.ops import roi_align

    device = next(backbone.parameters()).device
    fused = backbone(*(image.to(device) for image in frame_input(frame, config.image_size)))
    scale = [fused.shape[3] / frame.camera.width, fused.shape[2] / frame.camera.height] * 2
    regions = (torch.tensor(boxes).reshape(-1, 4) * torch.tensor(scale)).to(fused)
    return fused.mean(dim=(2, 3))[0].cpu(), roi_align(fused, [regions], 1, aligned=True)[:, :, 0, 0].cpu()

"""Figure 1: the fusion backbone (3.2), a Faster R-CNN on its features (3.3), and the captioning module (3.4)."""

from collections.abc import Sequence

import timm
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.ops import MultiScaleRoIAlign

from refer_nodes.captioning.backbone import FusionBackbone
from refer_nodes.captioning.decoder import FeatureFusion, Memory, TopDownDecoder
from refer_nodes.captioning.paper.config import PaperConfig
from refer_nodes.nn.layers import mlp

Regions = dict[str, torch.Tensor]  # of one image: "boxes" in pixels of `image_size`, "labels" from 1, perhaps "scores"
_ANCHOR_SHARES = (0.1, 0.2, 0.4, 0.75)  # of the image's height


class DenseCaptioner(nn.Module):
    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.config, dim = config, config.dim
        resnet = timm.create_model(config.architecture)
        self.backbone = FusionBackbone(resnet, config.use_depth)
        self.neck = nn.Sequential(
            nn.GroupNorm(1, resnet.num_features), nn.Conv2d(resnet.num_features, dim, 1), nn.ReLU()
        )
        anchors = AnchorGenerator(
            (tuple(round(share * config.image_size[0]) for share in _ANCHOR_SHARES),), ((0.5, 1, 2),)
        )
        self.rpn = RegionProposalNetwork(
            anchors,
            RPNHead(dim, anchors.num_anchors_per_location()[0]),
            fg_iou_thresh=0.6,
            bg_iou_thresh=0.3,
            batch_size_per_image=128,
            positive_fraction=0.5,
            pre_nms_top_n={"training": 4 * config.rois, "testing": 600},
            post_nms_top_n={"training": 2 * config.rois, "testing": 150},
            nms_thresh=0.7,
        )
        self.roi_heads = RoIHeads(
            MultiScaleRoIAlign(["fused"], config.roi_cells, 2),
            TwoMLPHead(dim * config.roi_cells**2, 2 * dim),
            FastRCNNPredictor(2 * dim, 1 + len(config.classes)),
            fg_iou_thresh=0.5,
            bg_iou_thresh=0.5,
            batch_size_per_image=config.rois,
            positive_fraction=0.4,
            bbox_reg_weights=None,
            score_thresh=0.05,
            nms_thresh=0.4,
            detections_per_img=30,
        )
        self.object = mlp(2 * dim + 4, dim, dim)
        self.context = mlp(dim + 4, dim, dim)
        self.fusion = FeatureFusion(dim, dim)
        self.decoder = TopDownDecoder(1 + len(config.words), dim, config.hidden, attention=config.use_attention)

    def train(self, mode: bool = True) -> "DenseCaptioner":
        super().train(mode)
        self.backbone.eval()  # batches are too small for its batch norms
        return self

    def detect(
        self, features: torch.Tensor, truth: list[Regions] | None = None
    ) -> tuple[list[Regions], dict[str, torch.Tensor]]:
        """From the neck's (B, D, h, w) output: detections or, in training, the four detection losses."""
        sizes = [self.config.image_size] * len(features)
        images = ImageList(features.new_empty(len(features), 0, *self.config.image_size), sizes)
        proposals, proposal_losses = self.rpn(images, {"fused": features}, truth)
        found, losses = self.roi_heads({"fused": features}, proposals, sizes, truth)
        return found, proposal_losses | losses

    def remember(self, features: torch.Tensor, boxes: Sequence[torch.Tensor]) -> Memory:
        """For every box of every image, in order. Its context is the nearest other boxes of its image."""
        height, width = size = self.config.image_size
        heads = self.roi_heads
        pooled = heads.box_head(heads.box_roi_pool({"fused": features}, list(boxes), [size] * len(boxes)))
        shares = torch.cat(list(boxes)) / pooled.new_tensor([width, height] * 2)
        counts = [len(one) for one in boxes]
        objects = self.object(torch.cat([pooled, 2 * shares - 1], dim=1))
        contexts = []
        for own, places in zip(objects.split(counts), shares.split(counts), strict=True):
            distances = torch.cdist(places, places).fill_diagonal_(torch.inf)
            nearest = distances.argsort(dim=1)[:, : min(self.config.context, max(len(own) - 1, 0))]
            contexts += self.context(
                torch.cat([own[nearest], 4 * (places[nearest] - places[:, None])], dim=-1)
            ).unbind()
        context = pad_sequence(contexts, batch_first=True)
        present = torch.arange(context.shape[1]) < torch.tensor([len(one) for one in contexts])[:, None]
        whole = features.mean(dim=(2, 3)).repeat_interleave(torch.tensor(counts, device=features.device), dim=0)
        return self.fusion(whole, objects, context, present.to(features.device))

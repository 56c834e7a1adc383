"""RGBD2Cap's `robot` preset: the decoder also sees each object's label, colour, size and 3D neighbours."""

import torch
from torch import nn

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.decoder import FeatureFusion, Memory, TopDownDecoder
from refer_nodes.captioning.inputs import OWN_FEATURES, TIE_FEATURES, CaptionInput
from refer_nodes.captioning.vocabulary import STYLES, Vocabulary
from refer_nodes.nn.layers import mlp

_VISUAL_DIM = 16  # narrow on purpose: what is learned of renders' looks must not outweigh what was measured
_LABEL_DIM = 16


class RGBD2Cap(nn.Module):
    """The trained part. The frozen backbone runs apart, so that its features can be cached."""

    def __init__(self, config: CaptionerConfig) -> None:
        super().__init__()
        self.config, self.vocabulary = config, Vocabulary(config)

        def visual() -> nn.Module:
            return nn.Sequential(
                nn.LayerNorm(config.feature_dim, elementwise_affine=False),
                nn.Dropout(0.3),
                nn.Linear(config.feature_dim, _VISUAL_DIM, bias=False),
            )

        self.scene, self.region = visual(), visual()
        self.label = nn.Linear(config.word_dim, _LABEL_DIM)
        self.style = nn.Embedding(STYLES, _VISUAL_DIM)
        self.object = mlp(_VISUAL_DIM + _LABEL_DIM + OWN_FEATURES, config.dim, config.dim)
        self.context = mlp(config.dim + TIE_FEATURES, config.dim, config.dim)
        self.fusion = FeatureFusion(_VISUAL_DIM, config.dim)
        self.decoder = TopDownDecoder(self.vocabulary.first_pointer, config.dim, config.hidden, pointing=True)

    def encode(self, inputs: CaptionInput) -> Memory:
        objects = self.object(
            torch.cat([0.1 * self.region(inputs.regions), self.label(inputs.labels), inputs.own], dim=-1)
        )
        context = objects[:, 1:] + self.context(torch.cat([objects[:, 1:], inputs.ties], dim=-1))
        whole = 0.1 * self.scene(inputs.scene) + self.style(inputs.styles)
        return self.fusion(whole, objects[:, 0], context, inputs.present)

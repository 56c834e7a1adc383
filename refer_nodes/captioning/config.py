"""RGBD2Cap's sizes. The defaults are the `robot` preset."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CaptionerConfig:
    words: tuple[str, ...]  # the vocabulary, after the special tokens
    backbone: str = "timm/resnet18.a1_in1k"  # the paper uses ResNet-101
    feature_dim: int = 512  # of the backbone's last stage
    image_size: tuple[int, int] = (192, 256)  # height and width
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    word_dim: int = 384
    neighbours: int = 7
    landmarks: int = 4  # farther objects that tell this one from its distractors
    dim: int = 128
    hidden: int = 192
    max_tokens: int = 32
    beams: int = 8

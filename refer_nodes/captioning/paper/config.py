"""The `paper` preset's sizes, and its ablations."""

from dataclasses import dataclass, replace

MODEL = "paper-captioner"  # in a weight file's header


@dataclass(frozen=True)
class PaperConfig:
    words: tuple[str, ...] = ()  # the vocabulary, after the end token; training fills in both
    classes: tuple[str, ...] = ()
    architecture: str = "resnet101"  # timm's name
    pretrained: str = "timm/resnet101.a1_in1k"  # what training starts from
    train_backbone: bool = True
    use_depth: bool = True  # and the fusion branch
    use_attention: bool = True
    image_size: tuple[int, int] = (480, 640)
    dim: int = 512
    hidden: int = 512
    roi_cells: int = 7
    rois: int = 128  # sampled from each image in training
    context: int = 12  # other regions that a caption attends to
    max_tokens: int = 30
    beams: int = 3


PAPER = PaperConfig()
# For two CPU cores: the backbone is frozen, so that its features are computed once.
SMALL = replace(
    PAPER,
    architecture="resnet18",
    pretrained="timm/resnet18.a1_in1k",
    train_backbone=False,
    image_size=(288, 384),
    dim=128,
    hidden=128,
    roi_cells=3,
    rois=40,
    context=8,
)
PRESETS = {
    name + suffix: replace(config, use_depth=suffix != "-no-depth", use_attention=suffix != "-no-attention")
    for name, config in (("paper", PAPER), ("paper-small", SMALL))
    for suffix in ("", "-no-depth", "-no-attention")
}

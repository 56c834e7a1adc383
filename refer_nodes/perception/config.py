"""What a user may set in perception."""

from dataclasses import dataclass, field

from refer_nodes.classes.priors import prior
from refer_nodes.nn.pins import NAMER

# COCO classes that are not furniture: a robot indoors sees them only by mistake, in pictures, or passing by.
NOT_FURNITURE = (
    "person", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat", "traffic light", "fire hydrant",
    "stop sign", "parking meter", "bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe",
)  # fmt: skip


@dataclass(frozen=True)
class PerceptionConfig:
    detector: str = field(
        default="facebook/detr-resnet-50",
        metadata={"help": "A Hugging Face detector or segmenter, by name or folder; or a paper RGBD2Cap checkpoint"},
    )
    detector_size: int = field(
        default=480, metadata={"help": "Shorter side of the detector's input, in pixels", "range": (128, 2048)}
    )
    min_score: float = field(
        default=0.6, metadata={"help": "Detections below this score are not looked at", "range": (0.0, 1.0)}
    )
    namer: str = field(
        default=NAMER,
        metadata={"help": "Hugging Face SigLIP model that names each mask; empty to rely on the segmenter's own names"},
    )
    extra_labels: str = field(
        default="", metadata={"help": "More classes to draw and caption, by name, between commas"}
    )
    segmenter_weights: str = field(default="", metadata={"help": "RGB-D segmenter weights; empty for the shipped ones"})
    cloud_views: bool = field(
        default=True,
        metadata={"help": "Also look at a coloured cloud through rendered views; if false, PointGroup works alone"},
    )
    pointgroup_weights: str = field(default="", metadata={"help": "PointGroup weights; empty for the shipped ones"})
    exact: bool = field(
        default=False, metadata={"help": "Run the pretrained networks in 32-bit PyTorch, at under half the speed"}
    )
    max_range: float = field(
        default=6.0, metadata={"help": "Depth beyond this many metres is ignored", "range": (0.5, 100.0)}
    )
    ignored_labels: tuple[str, ...] = field(default=NOT_FURNITURE, metadata={"help": "Labels that are never mapped"})
    classes_folder: str = field(
        default="", metadata={"help": "Where `refer3d teach` keeps classes; empty for the user's data folder"}
    )

    @property
    def extra_names(self) -> list[str]:
        """Ours, where a class has one."""
        names = (prior(" ".join(label.lower().split())).name for label in self.extra_labels.split(","))
        return list(dict.fromkeys(filter(None, names)))

"""InstanceRefer's sizes and switches."""

from dataclasses import dataclass, replace

SCANREFER_CLASSES = (
    "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf", "picture", "counter", "desk",
    "curtain", "refrigerator", "shower curtain", "toilet", "sink", "bathtub", "others",
)  # fmt: skip


@dataclass(frozen=True)
class GrounderConfig:
    # Language. With no `text_encoder`, words come from a GloVe file that the user names.
    text_encoder: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    word_dim: int = 384
    dim: int = 128
    gru_layers: int = 2
    # Candidate filtering: by a classifier over `classes`, the last one for all others; with none, open vocabulary.
    classes: tuple[str, ...] = ()
    max_candidates: int = 12
    # AP. A voxel is in metres or, with `ap_unit_box`, a share of the object's box.
    use_ap: bool = True
    ap_channels: tuple[int, ...] = (8, 16, 32, 32)
    ap_voxel: float = 1 / 16
    ap_unit_box: bool = True
    # RP. `anchors` is how many other objects a description may lean on; 0 leaves the paper's RP alone.
    use_rp: bool = True
    neighbours: int = 8
    anchors: int = 3
    # GLP
    use_glp: bool = True
    glp_channels: tuple[int, ...] = (4, 8, 16)
    glp_voxel: float = 0.5
    glp_points: int = 8
    # Matching. With no co-attention layers, cosine similarity takes their place.
    coattention_layers: int = 3
    coattention_dim: int = 64
    heads: int = 4

    @property
    def open_vocabulary(self) -> bool:
        return not self.classes


ROBOT = GrounderConfig()
PAPER = GrounderConfig(
    text_encoder=None,
    word_dim=300,
    dim=256,
    gru_layers=1,
    classes=SCANREFER_CLASSES,
    max_candidates=128,
    ap_channels=(32, 64, 128, 256),
    ap_voxel=0.02,
    ap_unit_box=False,
    anchors=0,
    glp_channels=(32, 128, 256),
    glp_voxel=0.05,
    glp_points=256,
    coattention_dim=256,
    heads=8,
)

PRESETS = {
    "robot": ROBOT,
    "robot-no-ap": replace(ROBOT, use_ap=False),
    "robot-no-rp": replace(ROBOT, use_rp=False),
    "robot-no-glp": replace(ROBOT, use_glp=False),
    "robot-no-coattention": replace(ROBOT, coattention_layers=0),
    "robot-no-anchors": replace(ROBOT, anchors=0),
    # The rows of the paper's Table 3.
    "paper-ap": replace(PAPER, use_rp=False, use_glp=False, coattention_layers=0),
    "paper-rp": replace(PAPER, use_ap=False, use_glp=False, coattention_layers=0),
    "paper-glp": replace(PAPER, use_ap=False, use_rp=False, coattention_layers=0),
    "paper-ap-rp": replace(PAPER, use_glp=False, coattention_layers=0),
    "paper-ap-rp-glp": replace(PAPER, coattention_layers=0),
    "paper": PAPER,
}

"""Made-up maps, frames and models, for hosts that have no data."""

import itertools
import random
import string
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from refer_nodes.frame import Frame
from refer_nodes.geometry.boxes import Box, vector3
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import looking
from refer_nodes.scene import Scene, SceneObject

_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LABELS = ("chair", "table", "couch", "plant", "lamp", "box", "door", "window", "cup", "monitor")
QUERY = "the red chair next to the table that is closest to the window"
QUERIES = (
    QUERY,
    "the lamp on the box",
    "a plant in the corner",
    "the cup farthest from the door",
    "find the black monitor",
)


class RandomWords:
    """Stands in for the text encoder, whose vectors the product caches anyway. The answers mean nothing."""

    def __init__(self) -> None:
        self._table = torch.nn.functional.normalize(torch.randn(4096, 384), dim=1)

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        return self._table[[zlib.crc32(word.encode()) % len(self._table) for word in words]]

    def knows(self, word: str) -> bool:
        return True


def scene_of(count: int) -> Scene:
    rng, side = np.random.default_rng(0), count**0.5
    objects = []
    for index in range(count):
        box = Box(vector3([*rng.uniform(0, side, 2), 0.4]), vector3(rng.uniform(0.3, 0.9, 3)), rng.uniform(0, 3))
        surface = rng.uniform(-0.5, 0.5, (1000, 3))
        surface[np.arange(1000), rng.integers(0, 3, 1000)] = 0.5
        cloud = Cloud(box.to_map(surface * box.size))
        objects.append(
            SceneObject(index, random.Random(index).choice(LABELS), box, 0.9, vector3(rng.uniform(0, 255, 3)), cloud)
        )
    return Scene(tuple(objects))


def room_frames(count: int, width: int = 640, height: int = 480) -> list[Frame]:
    """Turning round in an empty room with patched walls."""
    camera, frames = Camera(width, height, 0.8 * width, 0.8 * width, width / 2, height / 2), []
    for number in range(count):
        pose = looking((0.3, 0.2, 1.4), 0.4 * number, 0.3)
        rays = camera.rays() @ pose[:3, :3].T + 1e-9
        depth = ((np.where(rays > 0, (3, 2.5, 2.6), (-3, -2.5, 0)) - pose[:3, 3]) / rays).min(axis=-1)
        color = np.floor(pose[:3, 3] + rays * depth[..., None] + 0.5) * (67, 41, 93) % 256
        frames.append(Frame(color.astype(np.uint8), depth.astype(np.float32), camera, pose, 1.0 + number))
    return frames


def write_random_models(folder: Path) -> None:
    """The pretrained models' shapes, under their names, which load as folders when `folder` is the working one."""
    import timm
    import tokenizers
    import transformers
    from safetensors.torch import save_file

    small = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    resnet = transformers.ResNetConfig(out_features=["stage4"])
    words = transformers.BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
    models = {
        _TEXT_ENCODER: transformers.BertModel(words),
        "facebook/detr-resnet-50": transformers.DetrForObjectDetection(
            transformers.DetrConfig(backbone_config=resnet, num_labels=91)
        ),
        "facebook/dinov2-small": transformers.Dinov2Model(small),
        "google/siglip2-base-patch16-224": transformers.SiglipModel(transformers.SiglipConfig()),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)
    transformers.DetrImageProcessor().save_pretrained(folder / "facebook/detr-resnet-50")
    pieces = ["[PAD]", "[UNK]", *(mark + letter for mark in ("", "##") for letter in string.ascii_lowercase)]
    pieces += map("".join, itertools.product("abdegiklmost", repeat=4))  # training draws strange words
    spelling = tokenizers.models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]")
    tokenizers.Tokenizer(spelling).save(str(folder / _TEXT_ENCODER / "tokenizer.json"))
    (backbone := folder / "timm/resnet18.a1_in1k").mkdir(parents=True)
    (backbone / "config.json").write_text('{"architecture": "resnet18"}')
    save_file(timm.create_model("resnet18").state_dict(), backbone / "model.safetensors")

"""The revisions of the pretrained models that the shipped weights were trained with."""

from collections.abc import Mapping
from dataclasses import dataclass

NAMER = "google/siglip2-base-patch16-224"


@dataclass(frozen=True)
class Pin:
    commit: str
    files: Mapping[str, str]  # those that are read, with the start of each one's SHA-256


PINS = {
    "facebook/detr-resnet-50": Pin(
        "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        {
            "config.json": "e7bcf3992363f277",
            "preprocessor_config.json": "0673fea2a6d3cf92",
            "model.safetensors": "830f5e2eeaada8c8",
        },
    ),
    "facebook/dinov2-small": Pin(
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        {"config.json": "1809f83e3bdb1609", "model.safetensors": "ae1e99fcefd534ed"},
    ),
    NAMER: Pin(
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        {
            "config.json": "fe8b5fe6d5734360",
            "tokenizer.json": "cb9140fae3ac5122",
            "model.safetensors": "612923381c76ec5a",
        },
    ),
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {
            "config.json": "953f9c0d463486b1",
            "tokenizer.json": "be50c3628f2bf5bb",
            "model.safetensors": "53aa51172d142c89",
        },
    ),
    "timm/resnet18.a1_in1k": Pin(
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        {"config.json": "a15887d36094642d", "model.safetensors": "80c49dee3da4822c"},
    ),
}

"""Tiny random models of other kinds: what they find means nothing, but its form must be right."""

import json
import string

import numpy as np
import pytest
import torch
import transformers

from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.detector import Detector

PICTURE = np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8)
TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.mark.slow
def test_an_open_vocabulary_detector_looks_for_our_labels(tmp_path):
    tokens = ["!", *(letter + end for letter in string.ascii_lowercase for end in ("", "</w>"))]
    vocabulary = {token: index for index, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.CLIPTokenizer.from_pretrained(tmp_path, model_max_length=16, pad_token="!")
    images = transformers.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    transformers.Owlv2Processor(images, tokenizer).save_pretrained(tmp_path)
    config = transformers.Owlv2Config(text_config=TINY, vision_config=TINY | {"image_size": 64}, projection_dim=16)
    transformers.Owlv2ForObjectDetection(config).save_pretrained(tmp_path)

    found = Detector(PerceptionConfig(detector=str(tmp_path), min_score=0.0), ["door", "sofa"], "cpu")(PICTURE)
    assert found
    assert {one.label for one in found} <= {"door", "couch"}
    assert all(0 <= one.box[0] <= one.box[2] <= 128 and one.box[3] <= 96 for one in found)


@pytest.mark.slow
def test_a_segmenter_gives_masks(tmp_path):
    torch.manual_seed(0)
    stages = ["stage1", "stage2", "stage3", "stage4"]
    config = transformers.Mask2FormerConfig(
        backbone_config=transformers.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_features=stages),
        **dict.fromkeys(("feature_size", "mask_feature_size", "hidden_dim", "encoder_feedforward_dim"), 32),
        encoder_layers=1,
        decoder_layers=2,
        num_queries=1,
        id2label={0: "sofa, lounge"},
    )
    model = transformers.Mask2FormerForUniversalSegmentation(config)
    model.class_predictor.bias.data = torch.tensor([9.0, 0.0])
    model.save_pretrained(tmp_path)
    transformers.Mask2FormerImageProcessor(size={"height": 96, "width": 128}).save_pretrained(tmp_path)

    (found,) = Detector(PerceptionConfig(detector=str(tmp_path)), [], "cpu")(PICTURE)
    assert (found.label, found.mask.shape) == ("couch", (96, 128))

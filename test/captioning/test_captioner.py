import re

import pytest
import timm
import torch
from support import BROWN, lounge, thing

from refer_nodes.captioning.account import account_of_room
from refer_nodes.captioning.backbone import FusionBackbone
from refer_nodes.captioning.beam import beam_search
from refer_nodes.captioning.inputs import caption_input
from refer_nodes.geometry.layout import Layout
from refer_nodes.scene import Scene


def texts(refer, source):
    return {caption.object.id: caption.text for caption in refer.caption(source)}


def test_captions_name_colour_class_and_place(refer):
    said = texts(refer, lounge())
    assert said["backpack"].startswith("This is a red backpack. It is on the beige couch.")
    assert said["cup on table"].endswith(" cup. It is on the brown table.")
    assert re.match(r"This is a green plant\. It is (next to|beside) the beige couch\.", said["small plant"])
    assert set(said) == {item.id for item in lounge().things}


def test_nothing_is_said_that_the_map_lacks(refer):
    far_apart = Scene(
        (thing(1, "Oboe", 0, 0, (0.6, 0.1, 0.1), color=None), thing(2, "table", 9, 9, (1, 1, 0.7), color=BROWN))
    )
    assert texts(refer, far_apart) == {1: "This is an oboe.", 2: "This is a brown table."}
    assert refer.caption(Scene()) == []


def test_a_large_map_is_captioned_in_patches(refer):
    pairs = [
        (thing(f"t{x}", "table", 3 * x, 0, (1, 1, 0.7), color=BROWN), thing(f"c{x}", "cup", 3 * x, 0, (0.1,) * 3, 0.7))
        for x in range(130)
    ]
    said = texts(refer, Scene(tuple(item for pair in pairs for item in pair)))
    assert len(said) == 260
    assert all("on a brown table" in text for identity, text in said.items() if identity[0] == "c")


def test_beam_scores_are_the_decoders_own(refer):
    scene, captioner = lounge(), refer.captioner
    inputs, _ = caption_input(
        scene, Layout([item.box for item in scene.objects]), [2], {}, refer.grounder.vectors, captioner.config
    )
    inputs = inputs.to(captioner.device)
    with torch.inference_mode():
        (beam,) = beam_search(captioner.network, captioner.network.encode(inputs), 4)
        assert len({tuple(tokens) for tokens, _ in beam}) == 4
        for tokens, score in beam:
            said = torch.tensor([[*tokens, 0]], device=captioner.device)
            assert captioner.network(inputs, said).gather(2, said[..., None]).sum().item() == pytest.approx(
                score, abs=1e-3
            )


def test_the_fusion_branch_follows_figure_2():
    backbone = FusionBackbone(timm.create_model("resnet18")).eval()
    rgb, depth = torch.randn(2, 1, 3, 64, 64)
    rgb3, depth3 = backbone.rgb[0](rgb), backbone.depth[0](depth)
    rgb4, depth4 = backbone.rgb[1](rgb3), backbone.depth[1](depth3)
    fused4 = backbone.fusion[0](rgb3 + depth3) + rgb4 + depth4
    torch.testing.assert_close(
        backbone(rgb, depth), backbone.fusion[1](fused4) + backbone.rgb[2](rgb4) + backbone.depth[2](depth4)
    )


def test_account_of_a_room():
    assert account_of_room(Scene(lounge().objects[:5])) == "I see a couch, 2 plants and a backpack."


def test_a_real_frame_with_no_pose(refer, real_data):
    captions = refer.caption(real_data / "frames" / "1")
    assert captions
    assert all(
        caption.text.startswith("This is a") and caption.object.label.lower() in caption.text.lower()
        for caption in captions
    )

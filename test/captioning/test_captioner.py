import re
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from support import BROWN, lounge, thing

from refer_nodes.captioning.account import account_of_room
from refer_nodes.captioning.backbone import FusionBackbone
from refer_nodes.captioning.beam import beam_search
from refer_nodes.captioning.inputs import caption_input
from refer_nodes.captioning.steady import SteadyCaptions
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import Claim, Utterance
from refer_nodes.frame import Frame
from refer_nodes.scene import Scene
from training.rendering.raycast import camera_with


def texts(refer, source):
    return {caption.object.id: caption.text for caption in refer.caption(source)}


def test_captions_name_colour_class_and_place(refer):
    said = {caption.object.id: caption for caption in refer.caption(lounge())}
    assert said["backpack"].phrase == "the red backpack on the beige couch"
    assert re.fullmatch(
        r"(This|Here) is a red backpack\. It is (sitting )?on (top of )?the beige couch\.", said["backpack"].text
    )
    assert said["cup on table"].phrase.endswith(" cup on the brown table")
    assert said["small plant"].phrase == "the green plant next to the couch"
    assert set(said) == {item.id for item in lounge().things}


def test_each_of_several_chairs_is_singled_out(refer):
    captions = refer.caption(lounge())
    assert len(captions) == len(lounge().things)
    for caption in captions:
        assert caption.unique, caption.text
        assert refer.ground(lounge(), caption.text).best.id == caption.object.id


def test_a_caption_stays_until_its_grounds_change(refer):
    asked = []
    steady = SteadyCaptions(lambda scene, ids: asked.append(set(ids)) or refer.captioner.caption(scene, ids))
    first = steady(lounge())
    shaken = Scene(tuple(replace(item, box=item.box.moved(0, np.full(3, 0.03))) for item in lounge().objects))
    assert [caption.text for caption in steady(shaken)] == [caption.text for caption in first]
    without_couch = steady(Scene(tuple(item for item in lounge().objects if item.id != "couch")))
    assert asked[1] == set()
    assert "backpack" in asked[2]
    assert "cup on table" not in asked[2]
    assert not any("couch" in caption.text for caption in without_couch)


def test_nothing_is_said_that_the_map_lacks(refer):
    far_apart = Scene(
        (thing(1, "Oboe", 0, 0, (0.6, 0.1, 0.1), color=None), thing(2, "table", 9, 9, (1, 1, 0.7), color=BROWN))
    )
    assert [text.partition(" is ")[2] for text in texts(refer, far_apart).values()] == ["an oboe.", "a brown table."]
    assert refer.caption(Scene()) == []
    blank = Frame(np.full((120, 160, 3), 200, np.uint8), np.full((120, 160), 2, np.float32), camera_with(160, 120, 60))
    assert refer.caption([blank]) == []


def test_a_large_map_is_captioned_in_patches(refer):
    pairs = [
        (thing(f"t{x}", "table", 3 * x, 0, (1, 1, 0.7), color=BROWN), thing(f"c{x}", "cup", 3 * x, 0, (0.1,) * 3, 0.7))
        for x in range(70)
    ]
    said = texts(refer, Scene(tuple(item for pair in pairs for item in pair)))
    assert len(said) == 140
    assert all("a brown table" in text for identity, text in said.items() if identity[0] == "c")


def test_beam_scores_are_the_decoders_own(refer):
    scene, captioner = lounge(), refer.captioner
    inputs, _ = caption_input(scene, Truths(scene), [2], {}, refer.grounder.vectors, captioner.config)
    with torch.inference_mode():
        decoder, memory = captioner.network.decoder, captioner.network.encode(inputs.to(captioner.device))
        (beam,) = beam_search(decoder, memory, 4, 32)
        assert len({tuple(tokens) for tokens, _ in beam}) == 4
        for tokens, score in beam:
            said = torch.tensor([[*tokens, 0]], device=captioner.device)
            assert decoder(memory, said).gather(2, said[..., None]).sum().item() == pytest.approx(score, abs=1e-3)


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
    assert all(caption.object.label.lower() in caption.text.lower() for caption in captions)


@pytest.mark.parametrize(
    ("noun", "other", "text"),
    [
        ("flowers", "glass", "These are some red flowers. There is a glass on them."),
        ("cutlery", "shoes", "This is some red cutlery. There are some shoes on it."),
        ("chest of drawers", "apple", "This is a red chest of drawers. There is an apple on it."),
    ],
)
def test_number_agrees(noun, other, text):
    assert Utterance("this is", "red", noun, (Claim("carrying", 1, "there is * on it", "a", "", other),)).text == text

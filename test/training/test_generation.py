import math
import random

import numpy as np
import pytest
from support import STAGED, Stage

from refer_nodes.geometry.transforms import apply
from refer_nodes.grounding.mentions import Role, word_tag
from refer_nodes.words import split_words
from training.language.descriptions import describe
from training.language.facts import Facts
from training.language.speaker import Speaker
from training.rooms.furnish import furnished_room
from training.rooms.observe import observe
from training.rooms.thor_layouts import read_thor_layouts, thor_room


@pytest.mark.parametrize("seed", range(8))
def test_rooms_hold_their_furniture_and_descriptions_are_well_tagged(seed):
    rng = random.Random(seed)
    room = furnished_room(rng)
    for item in room.items:
        assert item.is_structure or (np.abs(item.box.corners()[:, :2]) < np.array(room.size[:2]) / 2 + 0.02).all()
        assert item.support is None or item.support.box.bottom < item.box.bottom <= item.support.box.top + 1e-6
    descriptions = describe(observe(room, rng), 40, rng)
    assert len(descriptions) > 20
    for description in descriptions:
        assert split_words(description.text) == description.words
        assert all(word_tag(mention, Role.NOUN) in description.tags for mention in range(1 + len(description.anchors)))


def test_generation_is_seeded():
    def texts():
        rng = random.Random(1)
        return [description.text for description in describe(observe(furnished_room(rng), rng), 20, rng)]

    assert texts() == texts()


def test_closest_is_true_by_plain_distances():
    agreed = []
    for seed in range(25):
        rng = random.Random(seed)
        speaker = Speaker(observe(furnished_room(rng), rng), rng)
        items, kind = speaker.facts.items, speaker.facts.kind
        for subject in np.flatnonzero(speaker.facts.things):
            clause = speaker.distance(subject, kind == kind[subject], plain=True)
            if clause and clause.meaning == "closest" and clause.anchors[0].members.sum() == 1:
                anchor = items[clause.anchors[0].referent].box.center
                agreed.append(
                    min(
                        np.flatnonzero(kind == kind[subject]),
                        key=lambda index: math.dist(items[index].box.center, anchor),
                    )
                    == subject
                )
    assert len(agreed) > 30
    assert np.mean(agreed) > 0.93  # the speaker also weighs the gap between surfaces


def test_left_is_the_viewers_left():
    checked = 0
    for seed in range(10):
        facts = Facts(furnished_room(random.Random(seed)))
        for subject, anchor in np.argwhere(facts.relations["left of"]):
            if facts.faces_room[anchor] and facts.front[anchor][1] < -0.999:  # so the viewer looks along +y
                assert facts.position[subject][0] < facts.position[anchor][0]
                checked += 1
    assert checked > 10


def test_rendered_depth_lands_on_the_furniture():
    frame, _ = Stage().view()
    blue = (frame.color[..., 2] - frame.color[..., 1].astype(int) > 35) & (frame.depth > 0)
    points = apply(frame.map_from_camera, (frame.camera.rays() * frame.depth[..., None])[blue])
    assert len(points) > 1000
    assert STAGED["refrigerator"][1].contains(points, 0.05).mean() > 0.98


def test_thor_layouts_stand_upright(real_data):
    layouts = read_thor_layouts(real_data / "thor" / "layouts")
    fridges = [
        item.box
        for layout in layouts
        for item in thor_room(layout, random.Random(0)).items
        if item.kind.name == "refrigerator"
    ]
    assert len(layouts) == 120
    assert np.median([(box.bottom, box.size[2]) for box in fridges], axis=0) == pytest.approx([0, 1.85], abs=0.2)

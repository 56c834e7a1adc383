"""Finding objects by their looks, the doubtful ones too."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import lounge, thing

from refer_nodes.grounding.grounder import Grounder
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.packing import evidence_of
from refer_nodes.nn import phrases
from refer_nodes.scene import Scene


def doubted(scene, label, /, **changes):
    """The scene with every object of a label made doubtful, and the first of those."""
    moved = tuple(replace(item, score=0.4, **changes) for item in scene.objects if item.label == label)
    kept = tuple(item for item in scene.objects if item.label != label)
    return replace(scene, objects=kept, doubtful=moved + scene.doubtful), moved[0]


def test_a_doubtful_object_is_found_under_the_asked_name_and_serves_as_an_anchor(refer, demo_scene):
    scene, couch = doubted(demo_scene, "couch")
    best = refer.ground(scene, "the sofa").best
    assert (best.id, best.label) == (couch.id, "sofa")
    for text in ("the plant next to the sofa", "the chair farthest from the sofa"):
        assert refer.ground(scene, text).best.id == refer.ground(demo_scene, text).best.id


def test_blurred_looks_do_not_overrule_a_label(refer, demo_scene):
    couch, plant = (doubted(demo_scene, label)[1] for label in ("couch", "plant"))
    scene = Scene((), doubtful=(replace(couch, embedding=plant.embedding, is_blurred=True),))
    assert refer.ground(scene, "the sofa").best.id == couch.id
    assert refer.ground(scene, "the plant").status == "not_found"


def test_looks_find_what_has_a_wrong_label(refer, demo_scene):
    scene, plant = doubted(demo_scene, "plant", label="box", label_evidence={"box": 0.8, "plant": 0.2})
    assert refer.ground(replace(scene, doubtful=(plant,)), "the plant").best.id == plant.id


@pytest.mark.parametrize("text", ["the bathtub", "the giraffe", "the foosball table", "the poster of a phone"])
def test_what_was_not_seen_is_not_found(refer, demo_scene, text):
    assert refer.ground(demo_scene, text).status == "not_found"


def test_what_is_drawn_answers_to_its_label(refer, demo_scene):
    couch = next(item for item in demo_scene.things if item.label == "couch")
    for changes in ({"label": "piano", "label_evidence": {"piano": 1.0}}, {"label": "Nessie", "label_evidence": {}}):
        assert refer.ground(Scene((replace(couch, **changes),)), f"the {changes['label']}").best.id == couch.id


def test_a_narrower_name_is_not_answered_by_a_label_of_its_family(refer, demo_scene):
    scene = Scene((replace(doubted(demo_scene, "plant")[1], label="backpack", label_evidence={"backpack": 1.0}),))
    assert refer.ground(scene, "the backpack").best
    assert not refer.ground(scene, "the plastic bag").best


@pytest.mark.parametrize(("score", "status"), [(0.5, "ambiguous"), (0.05, "not_found")])
def test_without_looks_a_doubtful_object_counts_by_its_belief(refer, score, status):
    scene = lounge(doubtful=(replace(thing("unsure", "microwave", 1.8, -0.4, (0.5, 0.4, 0.3), 0.75), score=score),))
    assert refer.ground(scene, "the microwave").status == status
    assert refer.ground(replace(scene, objects=()), "the microwave").status == status


def test_looks_refute_or_are_left_unchecked(refer, demo_scene, real_data):
    assert refer.ground(demo_scene, "the wooden table").best.label == "table"
    assert refer.ground(demo_scene, "the wicker table").status == "not_found"
    shut = refer.map(real_data / "frames" / "4")
    answer = refer.ground(shut, "the open door")
    assert not answer.best or answer.unchecked == ("open",)
    closed = refer.ground(shut, "the closed door")
    assert not closed.unchecked
    assert closed.best.score > 1.5 * sum(match.score for match in answer.matches[:1])


@pytest.mark.parametrize(
    ("text", "expected", "unchecked"),
    [
        ("the open door", "door", ["open"]),
        ("the heavy wooden table", "table", ["wooden", "heavy"]),
        ("the leg of the table", "table", ["leg"]),
        ("the red chair", "left chair", None),
    ],
)
def test_an_object_list_needs_no_namer_and_says_what_is_unchecked(refer, monkeypatch, text, expected, unchecked):
    monkeypatch.setattr(phrases.PhraseVectors, "__call__", None)
    answer = refer.ground(lounge(), text).to_json()
    assert (answer["matches"][0]["id"], answer.get("unchecked")) == (expected, unchecked)


def test_another_namers_embeddings_are_left_alone(refer, demo_scene):
    other = Scene(tuple(replace(item, embedding=np.full(4, 0.5)) for item in demo_scene.objects))
    without = Grounder(vectors=refer.grounder.vectors, namer="")
    for answer in (refer.ground(other, "the leather couch"), without.ground(demo_scene, "the leather couch")):
        assert (answer.best.label, answer.unchecked) == ("couch", ("leather",))


def test_the_former_namers_embeddings_are_searched_and_mapped_on(refer, demo_scene):
    former = dict(np.load(Path(__file__).parents[1] / "data" / "former-embeddings.npz"))  # of the demo's objects
    now = {label: doubted(demo_scene, label)[1] for label in former}
    unnamed = {"label": "box", "label_evidence": {"box": 1.0}}
    old = tuple(replace(now[label], embedding=former[label].astype(float), **unnamed) for label in former)
    for text, label in (("the sofa", "couch"), ("the foliage", "plant")):
        assert refer.ground(Scene((), doubtful=old), text).best.id == now[label].id

    evidence = evidence_of(demo_scene)
    couch = next(track for track in evidence.tracks if track.id == now["couch"].id)
    couch.appearance.embedding_sum = 5 * former["couch"].astype(np.float32)
    refer.pipeline.reset(scene_of(evidence))
    resumed = {item.id: item.embedding for item in refer.pipeline.scene().things}
    assert resumed[couch.id] @ now["couch"].embedding > 0.7
    assert resumed[now["plant"].id] @ now["plant"].embedding == pytest.approx(1, abs=1e-4)


def test_the_text_tower_in_8_bits_agrees_with_the_shipped_names():
    vectors = phrases.PhraseVectors()
    assert vectors.read("pillow") @ vectors(["pillow"])[0] > 0.99


def test_a_map_answers_alike_after_it_was_a_message(refer, demo_scene):
    from std_msgs.msg import Header

    from refer_nodes.ros import conversions

    scene, couch = doubted(demo_scene, "couch")
    sent = conversions.scene_from(conversions.scene_message(scene, Header(frame_id="map")))
    for text in ("the heavy sofa", "the plant next to the sofa", "the foliage"):
        ours = refer.grounder.ground(scene, text)
        theirs = conversions.answer_from(conversions.answer_message(refer.grounder.ground(sent, text), sent, Header()))
        assert (theirs.status, theirs.unchecked) == (ours.status, ours.unchecked)
        assert (theirs.best.id, theirs.best.label) == (ours.best.id, ours.best.label)
        assert theirs.best.score == pytest.approx(ours.best.score, abs=0.01)
    assert couch.id in {item.id for item in sent.doubtful}

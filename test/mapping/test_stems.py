import pytest
from support import BLUE, BROWN, GREEN, Stage

from refer_nodes.geometry.boxes import Box
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.fusion import add_view
from refer_nodes.mapping.stems import joined_at_stems
from refer_nodes.perception.instances import Instance, View
from refer_nodes.perception.surface import shrunk, surface_of

CROWN, POT = Box((0.5, 1.3, 0.75), (0.5, 0.5, 0.4)), Box((0.5, 1.3, 0.175), (0.3, 0.3, 0.35))
BOARD = ("board", "dishwasher", Box((0.5, 1.3, 0.53), (1.2, 0.8, 0.04)), BROWN)


def views(label, pot=POT, more=()):
    """Of two blocks with this label."""
    stage = Stage([(label, "dishwasher", CROWN, GREEN), (label, "dishwasher", pot, BLUE), *more])
    for x in (-0.5, 0.0, 0.5):
        frame, detections = stage.view(x, y=-2.2, masks=True)
        surface = surface_of(frame, frame.map_from_camera, 6.0)
        masks = [(one, shrunk(surface.sampled(one.mask))) for one in detections if one.label == label]
        instances = [Instance(one, surface.cloud(cells), cells) for one, cells in masks]
        yield frame, View(surface, instances, ~surface.valid, 0.0, [])


def parts(*arguments, **more):
    return {len(joined_at_stems(view.instances, view.surface)) for _, view in views(*arguments, **more)}


@pytest.mark.parametrize("label", ["plant", "lamp"])
def test_a_top_and_a_foot_with_an_unseen_stem_are_one_object(label):
    evidence = Evidence()
    for frame, view in views(label):
        add_view(evidence, frame, view)
    (track,) = evidence.tracks
    assert (parts(label), (track.box.bottom, track.box.top)) == ({1}, pytest.approx((0, 0.95), abs=0.08))


def test_two_are_left_apart_by_a_shelf_by_standing_aside_or_by_having_no_stem():
    assert parts("plant", more=[BOARD]) == {2}
    assert parts("plant", pot=Box((1.0, 1.3, 0.175), POT.size)) == {2}
    assert parts("box") == {2}

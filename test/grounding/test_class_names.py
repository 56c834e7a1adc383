"""Every part takes its reading of a label from `classes/`."""

from support import thing

from refer_nodes.captioning.truths import Truths
from refer_nodes.classes.priors import akin
from refer_nodes.grounding.config import SCANREFER_CLASSES
from refer_nodes.grounding.inputs import class_index
from refer_nodes.scene import Scene
from refer_nodes.words import is_countable, plural


def test_a_noun_fits_fewer_objects_than_are_akin():
    labels = ("chair", "OfficeChair", "stool", "couch", "Sofa 2")
    scene = Scene(tuple(thing(index, label, 2 * index, 0, (1, 1, 1)) for index, label in enumerate(labels)))
    assert Truths(scene).only.tolist() == [False, True, True, False, True]
    assert akin("Chairs", "stool")


def test_a_benchmarks_class_is_found_by_any_of_its_names():
    named = [SCANREFER_CLASSES[class_index(one, SCANREFER_CLASSES)] for one in ("Couch", "sofa", "bookcase", "oboe")]
    assert named == ["sofa", "sofa", "bookshelf", SCANREFER_CLASSES[-1]]


def test_mass_nouns():
    assert [is_countable(noun) for noun in ("toilet paper", "luggage", "box")] == [False, False, True]
    assert [plural(noun) for noun in ("paper", "luggage")] == ["papers", "luggage"]

import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from refer_nodes.classes.priors import classes
from refer_nodes.dialogue.parser import Parser, likeliest_tags, things_for_needs
from refer_nodes.dialogue.request import Act, Tag
from refer_nodes.words import is_plural, split_words
from training.dialogue.utterances import need_wordings, utterances


def test_a_lone_word_does_not_split_a_phrase():
    logits = torch.zeros(5, len(Tag))
    logits[:, Tag.TARGET], logits[2, Tag.DESTINATION] = 5, 7
    assert likeliest_tags(logits) == [Tag.TARGET] * 5
    logits[2:, Tag.DESTINATION] = 7
    assert likeliest_tags(logits) == [Tag.TARGET] * 2 + [Tag.DESTINATION] * 3


@pytest.fixture(scope="module")
def parser():
    return Parser()


@pytest.mark.parametrize(
    ("template", "act"), [("go to the {}", Act.ONE), ("the {}", Act.ONE), ("stay away from the {}", Act.NOTHING)]
)
def test_the_act_does_not_depend_on_the_noun(parser, template, act):
    assert [
        name for name in classes() if parser(template.format(name).split()).act is not act and not is_plural(name)
    ] == []


def test_any_text_parses_into_its_own_words(parser):
    @given(st.text(max_size=80).map(split_words).filter(bool), st.booleans())
    def check(words, prompted):
        request = parser(words, prompted)
        assert request.target.words
        assert set(request.target.words + (request.destination.words if request.destination else ())) <= set(words)

    check()
    assert parser(["\N{CJK UNIFIED IDEOGRAPH-6905}" * 9] * 100).target.words  # more pieces than the encoder takes


def test_the_generator_tags_what_it_says():
    said = utterances(600, 1, ["zork"])
    assert said == utterances(600, 1, ["zork"])
    for one in said:
        assert len(one.words) == len(one.tags)
        assert all(word.isalnum() or word in ".," for word in one.words), one.words
        assert one.act is not Act.NOTHING or not any(one.tags)
    assert set(itertools.chain.from_iterable(one.tags for one in said)) == set(Tag)
    assert need_wordings().keys() == things_for_needs().keys()

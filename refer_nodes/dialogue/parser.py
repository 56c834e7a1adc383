"""An utterance into a Request, with trained weights."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
import yaml

from refer_nodes import classes
from refer_nodes.dialogue.network import ParserConfig, ParserNetwork
from refer_nodes.dialogue.request import Act, Reference, Request, Tag
from refer_nodes.nn.sentences import SentenceEncoder
from refer_nodes.nn.weights import load_network
from refer_nodes.words import content_words

_OF_TARGET = (Tag.TARGET, Tag.TARGET_PLACE, Tag.QUANTITY)
_OF_DESTINATION = (Tag.DESTINATION, Tag.DESTINATION_PLACE)
_SWITCH = 2.0  # logits that it costs to leave a phrase or enter one, so that a lone word does not
_UNPROMPTED = 3.0  # logits against a reply when the robot has said nothing
_PERHAPS_NOTHING = 0.1  # a probability
_LIKE_A_NEED, _SURELY_A_NEED, _AS_LIKELY = 0.42, 0.65, 0.04  # cosines: two with the nearest need, and one behind that


@cache
def things_for_needs() -> dict[str, list[str]]:
    return yaml.safe_load(Path(classes.__file__).with_name("needs.yaml").read_text())


def likeliest_tags(logits: torch.Tensor) -> list[Tag]:
    """Viterbi's path through (T, tags) logits."""
    phrase = torch.tensor([(tag in _OF_TARGET) + 2 * (tag in _OF_DESTINATION) for tag in Tag])
    switch, steps = (-_SWITCH * (phrase[:, None] != phrase)).numpy(), logits.log_softmax(dim=-1).numpy()
    best, sources = steps[0], []
    for step in steps[1:]:
        sources.append((paths := best + switch).argmax(axis=1))
        best = paths.max(axis=1) + step
    path = [int(best.argmax())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return [Tag(tag) for tag in reversed(path)]


def _without_gaps(tags: list[Tag]) -> list[Tag]:
    """The grounder can pass over an aside within a description, but not make up for a part that is missing."""
    own = [at for at, tag in enumerate(tags) if tag in _OF_TARGET]
    return [
        Tag.TARGET if own and own[0] < at < own[-1] and tag not in _OF_TARGET else tag for at, tag in enumerate(tags)
    ]


def _reference(words: Sequence[str], tags: Sequence[Tag], own: Collection[Tag]) -> Reference | None:
    said = [(word, tag) for word, tag in zip(words, tags, strict=True) if tag in own]
    if not content_words(word for word, _ in said):
        return None
    return Reference(
        tuple(word for word, _ in said),
        tuple(tag in (Tag.TARGET_PLACE, Tag.DESTINATION_PLACE) for _, tag in said),
        quantity=tuple(word for word, tag in said if tag is Tag.QUANTITY),
    )


class Parser:
    """It runs on one core: a GPU would take longer to be handed a sentence."""

    def __init__(self, weights: str | Path | None = None) -> None:
        self._network, self.config, _ = load_network(
            weights, "parser", ParserConfig, ParserNetwork, torch.device("cpu")
        )
        self._encoder = SentenceEncoder(self.config.text_encoder, self.config.layers)
        self._needs = list(dict.fromkeys(self.config.needs))
        self._need_of = torch.tensor([self._needs.index(need) for need in self.config.needs])
        summed = torch.zeros(len(self._needs), self.config.word_dim).index_add(0, self._need_of, self._network.wordings)
        self._typical = torch.nn.functional.normalize(summed, dim=-1)

    @torch.no_grad()
    def __call__(self, words: Sequence[str], prompted: bool = False) -> Request:
        """`prompted` says that the robot has just answered or asked, so that this may be a reply."""
        acts, logits = self._network(self._encoder.words([words]), torch.ones(1, len(words), dtype=torch.bool))
        if not prompted:
            acts[0, Act.REPLY :] -= _UNPROMPTED
        act, tags = Act(int(acts.argmax())), likeliest_tags(logits[0])
        destination = _reference(words, tags, _OF_DESTINATION)
        if not destination:
            tags = _without_gaps(tags)
        target = replace(_reference(words, tags, _OF_TARGET) or Reference.of(words), many=act is Act.MANY)
        is_sure = bool(acts[0].softmax(dim=0)[Act.NOTHING] < _PERHAPS_NOTHING)
        if act is Act.NEED:
            things, likeness = self._things_for(target.words)
            return Request(act, target, things=things, is_sure=is_sure and likeness > _SURELY_A_NEED)
        return Request(act, target, destination, is_sure=is_sure)

    def _things_for(self, need: Sequence[str]) -> tuple[tuple[str, ...], float]:
        """With the likeness of the nearest need: the mean of its nearest wording's and its typical one's."""
        (said,) = self._encoder.embeddings([need])
        nearest = torch.zeros(len(self._needs)).scatter_reduce(0, self._need_of, self._network.wordings @ said, "amax")
        likeness, order = ((nearest + self._typical @ said) / 2).sort(descending=True)
        meant = order[likeness > max(_LIKE_A_NEED, float(likeness[0]) - _AS_LIKELY)].tolist()
        things = dict.fromkeys(thing for at in meant for thing in things_for_needs()[self._needs[at]])
        return tuple(things), float(likeness[0])

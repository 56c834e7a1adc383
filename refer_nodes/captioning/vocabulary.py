"""The decoder's tokens, and the sentences that they spell.

The decoder never spells a label. It says NAME for the object, and points at a neighbour before it says
OTHER for that one. So it can name any label, and each claim that it makes can be checked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.truths import RANKS, SUPERLATIVES
from refer_nodes.words import is_countable, is_plural, label_words

END, NAME, OTHER = "<end>", "<name>", "<other>"
STYLES = 3
OPENINGS = ("this is", "this is", "here is")
# Each meaning in each style. `*` stands for the other object.
SENTENCES = {
    "on": ("it is on *", "it is sitting on *", "it is on top of *"),
    "carrying": ("there is * on it", "it has * on it", "there is * on top of it"),
    "above": ("it is above *", "it is above *", "it is over *"),
    "under": ("it is under *", "it is beneath *", "it is below *"),
    "next to": ("it is next to *", "it is beside *", "it is right by *"),
    "near": ("it is near *", "it is close to *", "it is near *"),
    **{rank: (f"it is the one {rank} {'to' if 'closest' in rank else 'from'} *",) * STYLES for rank in RANKS},
    **{name: (f"it is the {name} one",) * STYLES for name in SUPERLATIVES},
}
_MEANINGS = {wording: meaning for meaning, wordings in SENTENCES.items() for wording in wordings}
_PLURALS = {"this is": "these are", "here is": "here are", "it is": "they are", "it has": "they have", "it": "them"}
_PLURALS |= {"one": "ones"}
_SINGULARS = re.compile(rf"\b(?:{'|'.join(_PLURALS)})\b")
_OPENING = re.compile(rf"({'|'.join(OPENINGS)}) a (?:(\w+) )?{NAME}")
_CLAIM = re.compile(rf"(?:<(\d+)> (.*?)(a|another|the) (?:(\w+) )?{OTHER})?(.*)")


def _article(article: str, noun: str) -> str:
    return article if is_countable(noun) else {"a": "some", "another": "other"}.get(article, article)


def pointer(neighbour: int) -> str:
    return f"<{neighbour}>"


@dataclass(frozen=True)
class Claim:
    meaning: str  # a key of SENTENCES
    other: int | None  # index of the object that it names
    wording: str
    article: str = ""
    color: str = ""
    noun: str = ""

    @property
    def naming(self) -> str:
        return f"{_article(self.article, self.noun)} {self.color} {self.noun}"

    @property
    def sentence(self) -> str:
        wording = self.wording.replace("there is", "there are") if is_plural(self.noun) else self.wording
        return wording.replace("*", self.naming)


@dataclass(frozen=True)
class Utterance:
    opening: str
    color: str
    noun: str
    claims: tuple[Claim, ...] = ()

    @property
    def text(self) -> str:
        opening, claims = self.opening, [claim.sentence for claim in self.claims]
        if is_plural(self.noun):
            opening, *claims = (_SINGULARS.sub(lambda found: _PLURALS[found[0]], one) for one in (opening, *claims))
        sentences = [f"{opening} {_article('a', self.noun)} {self.color} {self.noun}", *claims]
        return " ".join(_spelled(sentence[0].upper() + sentence[1:]) + "." for sentence in sentences)

    @property
    def phrase(self) -> str:
        """The same as one noun phrase: "the red backpack on the beige couch"."""
        before = [claim.meaning for claim in self.claims if claim.other is None]
        after = [
            f"with {claim.naming} on it"
            if claim.meaning == "carrying"
            else re.sub("^it is (the one )?", "", SENTENCES[claim.meaning][0]).replace("*", claim.naming)
            for claim in self.claims
            if claim.other is not None
        ]
        return _spelled(" ".join(["the", *before, self.color, self.noun, " and ".join(after)]))


def _spelled(words: str) -> str:
    return re.sub(r"\btv\b", "TV", re.sub(r"\ba (?=[aeiou])", "an ", " ".join(words.split())))


class Vocabulary:
    def __init__(self, config: CaptionerConfig) -> None:
        self.first_pointer = 3 + len(config.words)
        self.tokens = [END, NAME, OTHER, *config.words, *map(pointer, range(config.neighbours + config.landmarks))]
        self.index = {token: index for index, token in enumerate(self.tokens)}

    def read(
        self, tokens: Sequence[int], labels: Sequence[str], subject: int, around: Sequence[int]
    ) -> Utterance | None:
        """What the tokens say, up to the first sentence that makes no sense. Pointers index `around`."""
        first, *rest = " ".join(self.tokens[token] for token in tokens).removesuffix(" .").split(" . ")
        if not (opening := _OPENING.fullmatch(first)):
            return None
        claims = []
        for sentence in rest:
            parts = _CLAIM.fullmatch(sentence)
            assert parts
            place, before, article, color, after = parts.groups()
            wording = after if place is None else f"{before}*{after}"
            if wording not in _MEANINGS:
                break
            other = None if place is None else int(around[int(place)])
            noun = "" if other is None else " ".join(label_words(labels[other]))
            claims.append(Claim(_MEANINGS[wording], other, wording, article or "", color or "", noun))
        return Utterance(opening[1], opening[2] or "", " ".join(label_words(labels[subject])), tuple(claims))


def in_singular(text: str) -> str:
    """A lower-case caption's verbs and pronouns, as SENTENCES has them."""
    singular = {plural: one for one, plural in _PLURALS.items()} | {"there are": "there is"}
    return re.sub(rf"\b(?:{'|'.join(singular)})\b", lambda found: singular[found[0]], text)

"""The decoder's tokens, and the sentences that they spell.

The decoder never spells a label. It says NAME for the object, and points at a neighbour before it says
OTHER for that one. So it can name any label, and each claim that it makes can be checked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.nn.text import label_words

END, NAME, OTHER = "<end>", "<name>", "<other>"
# The wordings of each relation in `geometry.relations`.
RELATION_PHRASES = {
    "on": ("on", "on top of"),
    "carrying": ("there is",),
    "above": ("above",),
    "under": ("under",),
    "next to": ("next to", "beside"),
    "near": ("near",),
}


def pointer(neighbour: int) -> str:
    return f"<{neighbour}>"


@dataclass(frozen=True)
class Claim:
    relation: str | None  # None if the sentence states none that is known
    neighbour: int


class Vocabulary:
    def __init__(self, config: CaptionerConfig) -> None:
        self.first_pointer = 3 + len(config.words)
        self.tokens = [END, NAME, OTHER, *config.words, *map(pointer, range(config.neighbours))]
        self.index = {token: index for index, token in enumerate(self.tokens)}

    def claims(self, tokens: Sequence[int]) -> list[Claim]:
        """One for each pointer, from the words up to the next."""
        starts = [place for place, token in enumerate(tokens) if token >= self.first_pointer]
        claims = []
        for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
            said = " ".join(["", *(self.tokens[token] for token in tokens[start:end]), ""])
            stated = [
                name for name, phrases in RELATION_PHRASES.items() if any(f" {phrase} " in said for phrase in phrases)
            ]
            # "There is a cup on it" holds "on" too; `carrying` comes later in the table and wins.
            claims.append(Claim(stated[-1] if stated else None, tokens[start] - self.first_pointer))
        return claims

    def is_well_formed(self, tokens: Sequence[int]) -> bool:
        shape = "".join("p" if token >= self.first_pointer else {1: "n", 2: "o"}.get(token, "") for token in tokens)
        return re.fullmatch("n(po)*", shape) is not None

    def text(self, tokens: Sequence[int], label: str, neighbour_labels: Sequence[str]) -> str:
        words, other = [], ""
        for token in tokens:
            if token >= self.first_pointer:
                other = neighbour_labels[token - self.first_pointer]
            else:
                word = self.tokens[token]
                words += label_words(label) if word == NAME else label_words(other) if word == OTHER else [word]
        text = re.sub(r"\ba (?=[aeiou])", "an ", " ".join(words)).replace(" .", ".")
        return re.sub(r"(^|\. )(\w)", lambda start: start[1] + start[2].upper(), re.sub(r"\btv\b", "TV", text))

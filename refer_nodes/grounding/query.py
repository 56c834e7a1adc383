"""From what a person typed to the words that the network reads."""

from collections.abc import Callable, Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from refer_nodes.errors import InputError
from refer_nodes.words import split_words

MAX_CHARACTERS = 1000
_SHORTEST_TYPO = 4  # shorter words are one slip from too many others


def query_words(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the description has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    words = split_words(text)
    if not any(word.isalnum() for word in words):
        raise InputError("the description is empty: say what to find, such as 'the plant next to the sofa'")
    return words


def corrected(words: list[str], expected: Collection[str], is_english: Callable[[str], bool]) -> list[str]:
    """Mends a word that is not English but one slip, or two in a long word, from an `expected` one."""

    def mend(word: str) -> str:
        if len(word) < _SHORTEST_TYPO or word in expected or is_english(word) or is_english(word.removesuffix("s")):
            return word
        nearest = process.extractOne(word, list(expected), scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
        return nearest[0] if nearest else word

    return [mend(word) for word in words]

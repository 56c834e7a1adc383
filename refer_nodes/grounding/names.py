"""What the names themselves say: synonyms, a user's long names, and that an object's very name wins."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from refer_nodes.classes import priors
from refer_nodes.classes.synonyms import entries_named, entry_of, names_under
from refer_nodes.scene import SceneObject
from refer_nodes.words import label_name, plural

_LONGEST = 8  # words
# The matcher's logit is at least so high for a listed synonym, a kind of the noun, and failing those a broader name;
_SAME, _NARROWER, _BROADER = 5.5, 3.5, 2.0
_SIBLING = -3.0  # and at most so high for another kind of the same broader one
# Logits that it costs to have another name, where one object has the very one.
_SYNONYM, _LOOSE, _NOT_OWN = 1.5, 3.25, 4.0


def _class_of(name: str) -> str:
    return plural(priors.prior(name).name)


class Vocabulary:
    """L labels. The matcher is too small to learn every synonym, so those that are listed are looked up."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._numbers = defaultdict(list)
        for number, label in enumerate(labels):
            self._numbers[plural(label_name(label))].append(number)

    def _of(self, names: Iterable[str]) -> list[int]:
        return [number for name in names for number in self._numbers.get(plural(name), ())]

    def informed(self, noun: str, matches: np.ndarray) -> np.ndarray:
        """The matcher's (L,) logits for a noun, with what is listed of it."""
        own, matches = entry_of(noun), matches.copy()
        narrower = names_under(noun)
        if own and " " in noun and noun not in priors.classes():  # a plastic bag is no backpack, though both are bags
            head = noun.split()[-1]
            siblings = self._of(name for entry in entries_named(head) if head not in entry.same for name in entry.same)
            matches[siblings] = matches[siblings].clip(max=_SIBLING)
        broader = () if self._of(narrower) else own.broader if own else priors.label_endings(noun)[1:]
        for names, least in ((broader, _BROADER), (narrower, _NARROWER), (own.same if own else (), _SAME)):
            matches[self._of(names)] = matches[self._of(names)].clip(min=least)
        return matches


class Names:
    """The labels of M objects."""

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        spelled = {label: label_name(label) for label in {item.label for item in objects}}
        self._numbers = {name: number for number, name in enumerate(sorted(set(spelled.values())))}
        self._own = np.array([self._numbers[spelled[item.label]] for item in objects], int)
        self._classes, self._endings, self._words = (defaultdict[str, list[int]](list) for _ in range(3))
        for name, number in self._numbers.items():
            self._classes[_class_of(name)].append(number)
            for ending in priors.label_endings(name):
                self._endings[_class_of(ending)].append(number)
            for word in name.split():
                self._words[word].append(number)

    def _mask(self, table: dict[str, list[int]], keys: Iterable[str]) -> np.ndarray:
        return np.isin(self._own, [number for key in keys for number in table.get(key, ())])

    def shortened(self, words: list[str]) -> tuple[list[str], dict[int, str]]:
        """With each long name of a user's cut to its last word, and those names by their new places.

        The tagger would take "Bob's chair" or "the box of cables" for two things.
        """
        kept: list[str] = []
        named, start = {}, 0
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST), start + 1, -1)
            end = next((end for end in ends if self._is_own(" ".join(words[start:end]))), start + 1)
            if end > start + 1:
                named[len(kept)] = " ".join(words[start:end])
            kept.append(words[end - 1])
            start = end
        return kept, named

    def _is_own(self, name: str) -> bool:
        return name in self._numbers and not priors.is_name(name) and not priors.is_name(name.removesuffix("s"))

    def called(self, name: str) -> np.ndarray:
        """An (M,) mask of those with that name, or a synonym of it."""
        return self._mask(self._classes, [_class_of(name)])

    def having(self, words: Iterable[str]) -> np.ndarray:
        """An (M,) mask of those whose names hold any of the words."""
        return self._mask(self._words, words)

    def costs(self, name: str, sure: np.ndarray, is_own: bool) -> np.ndarray:
        """(M,) logits. Only the objects in the mask `sure` can take a name from the rest."""
        same, very = self.called(name), self._own == self._numbers.get(name, -1)
        loose = ~same * (_NOT_OWN if is_own else _LOOSE) * (same & sure).any()
        return loose + (same & ~very) * _SYNONYM * (very & sure).any()

    def plural_costs(self, name: str, sure: np.ndarray) -> np.ndarray:
        """ "The chairs" take in an office chair, but "the monitors" no laptop."""
        kinds = [name, *names_under(name)]
        truly = self._mask(self._endings, map(_class_of, [*kinds, name.removesuffix("s")]))
        return ~truly * _NOT_OWN * (truly & sure).any()

    def owner_costs(self, owners: Sequence[str], sure: np.ndarray) -> np.ndarray:
        """ "Grandpa's chair" is "Grandpa's armchair"."""
        owned = self.having(owners)
        return ~owned * (_NOT_OWN + _LOOSE) * (owned & sure).any()

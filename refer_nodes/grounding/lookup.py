"""One description, with an open vocabulary: its nouns are searched for, and the network compares what they name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from refer_nodes.geometry.boxes import grown_iou
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.decision import Compared, all_that_fit, the_one
from refer_nodes.grounding.encoding import PreparedScene
from refer_nodes.grounding.mentions import MAX_MENTIONS
from refer_nodes.grounding.network import EncodedLanguage
from refer_nodes.grounding.phrases import Phrase, part_and_whole, phrases_of
from refer_nodes.grounding.query import query_words
from refer_nodes.grounding.reasoning import spoken_anchors
from refer_nodes.grounding.search import SURE_AT, Candidates, unchecked
from refer_nodes.scene import SceneObject

if TYPE_CHECKING:
    from refer_nodes.grounding.grounder import Grounder

Among = Callable[[SceneObject], bool]

_PART_SLACK = 0.1  # metres
_NEAR_FIT = 3.0  # logits below the best, within which a noun picks out the part of a large map
_EXCLUDED = -12.0  # the logit of an object that is not among those meant


@dataclass(frozen=True)
class Lookup:
    grounder: Grounder
    text: str
    scene: PreparedScene
    catalogue: Catalogue
    among: Among | None
    many: bool

    def answer(self, words: list[str], said: Phrase | None = None) -> Answer:
        """`said` is the target's whole phrase, if `words` are cut short before its detail."""
        catalogue = self.catalogue
        short, own_names = catalogue.names.shortened(words)
        language = self.grounder.read(short)
        assert language.mentions
        count = 1 + int(spoken_anchors(language.mentions, MAX_MENTIONS - 1).sum())
        tags = language.mentions.tags[0].argmax(dim=-1).tolist()
        target, *anchors = phrases_of(short, tags, self.grounder.trained_words, catalogue.own_names)[:count]
        target, own = said or target, [own_names.get(one.end - 1) for one in (target, *anchors)]
        spelled = [own_names.get(place, word) for place, word in enumerate(short)]
        if not own[0] and (asked := part_and_whole(spelled, target)) and (part := self._part(*asked)):
            return part
        # A detail that names an anchor is for the network to judge, as a relation.
        phrases = [replace(one, detail=()) for one in (target, *anchors)] if anchors else [target]
        matches = self.grounder.matches(language, catalogue, count)
        candidates = [
            self._candidates(*one, among=None if mention else self.among, many=self.many)
            for mention, one in enumerate(zip(phrases, matches, own, strict=True))
        ]
        answer = self._compared(language, candidates, "" if self.many else target.name)
        if answer.best:
            return replace(answer, unchecked=_unchecked(catalogue, answer.best, phrases, candidates))
        if target.detail and catalogue.has_looks.any() and (anchors or not said):
            bare = " ".join(spelled[: target.end]).split()
            if anchors:  # the flowers on a mug are no object of the map, but they are in its looks
                return self.answer(bare, target)
            # That print or a small feature does not show is no proof against it.
            return _leaving(" ".join(target.detail), self.answer(bare))
        such = self._candidates(Phrase(target.noun, target.modifiers), matches[0], own[0])
        return replace(answer, reason="does_not_fit" if (such.probability[such.named > 0] > 0).any() else "")

    def _candidates(
        self,
        phrase: Phrase,
        matches: np.ndarray,
        own_name: str | None,
        among: Among | None = None,
        many: bool = False,
    ) -> Candidates:
        catalogue = self.catalogue
        if own_name:
            phrase, matches = replace(phrase, noun=own_name), self.grounder.fits(own_name, catalogue.labels)
        named, probability = self.grounder.search(
            catalogue, phrase, catalogue.vocabulary.informed(phrase.noun, matches)
        )
        # The search has weighed the belief in an object that it judged, or that is scanned or doubtful.
        unweighed = catalogue.is_shown & ~catalogue.is_judged & ~catalogue.is_scanned
        probability = probability * np.where(unweighed, catalogue.beliefs, 1)
        if among:
            left_out = [at for at in np.flatnonzero(probability).tolist() if not among(catalogue.objects[at])]
            named[left_out], probability[left_out] = _EXCLUDED, 0
        names, sure = catalogue.names, (probability >= SURE_AT) & (named > 0)
        if many and not own_name:
            named = named - names.plural_costs(phrase.noun, sure)
        else:
            named = named - names.costs(phrase.noun, sure, bool(own_name))
        named = named - names.owner_costs(phrase.owners, sure)
        return Candidates(named, probability)

    def _compared(self, language: EncodedLanguage, candidates: list[Candidates], name: str) -> Answer:
        assert language.mentions
        scene, named = self.scene, np.stack([one.named for one in candidates])
        fitting = named > (named.max(axis=1, keepdims=True) - _NEAR_FIT).clip(min=0)
        attributes = language.mentions.attribute[0]

        def compared(places: Sequence[int]) -> Compared:
            sureness = candidates[0].probability[list(places)]
            return Compared(lambda at: self.catalogue.as_asked(places[at], name), sureness)

        if self.many and scene.shortlist and fitting[0, : scene.shown].any():
            scores = np.full(scene.shown, -np.inf)
            for chunk, places in scene.shortlist.chunks(fitting[:, : scene.shown], attributes):
                if len(named) == 1:  # no pair need be measured
                    scores[chunk] = named[0, chunk] + scene.shortlist.evidence(chunk, attributes[0], False)
                else:
                    _, own = self.grounder.odds(scene, places, language, named)
                    scores[chunk] = own[np.searchsorted(places, chunk)]
            return all_that_fit(self.text, compared(range(scene.shown)), scores)
        if not (places := scene.part_for(fitting, attributes)):
            return Answer(self.text, "not_found")
        logits, scores = self.grounder.odds(scene, places, language, named)
        if self.many:
            return all_that_fit(self.text, compared(places), scores)
        return the_one(self.text, compared(places), softmax(logits))

    def _part(self, part: str, of_whole: list[str]) -> Answer | None:
        """The part's own region if the whole surely has one, or else the whole. None if it is listed by itself."""
        catalogue, whole = self.catalogue, self.answer(" ".join(of_whole).split())
        listed = catalogue.listed_parts(part)
        if not whole.best:  # no oven, no oven door
            return whole if catalogue.is_judged.any() and not listed and "of" not in query_words(self.text) else None
        if any(grown_iou(one.box, match.box, _PART_SLACK) for one in listed for match in whole.matches):
            return None
        if whole.status == "found" and not whole.plural and catalogue.is_judged.any():
            matches, best = self.grounder.matches(self.grounder.read(["the", part]), catalogue)[0], whole.best
            probability = self.grounder.search.probability(catalogue, Phrase(part), matches) * catalogue.is_judged
            for index in np.argsort(-probability)[: (probability > SURE_AT).sum()]:
                item = catalogue.objects[index]
                if item.id != best.id and best.box.contains(item.box.corners(), _PART_SLACK).all():
                    return replace(whole, matches=(replace(item, label=part, score=best.score, belief=best.belief),))
        return _leaving(part, whole)


def _unchecked(
    catalogue: Catalogue, best: SceneObject, phrases: list[Phrase], candidates: list[Candidates]
) -> tuple[str, ...]:
    """An anchor's looks are reported of the object that it most likely is, and an anchor that is not there by name."""
    own = next(at for at in np.flatnonzero(candidates[0].probability).tolist() if catalogue.objects[at].id == best.id)
    words = unchecked(catalogue, phrases[0], own)
    words += [f"{owner}'s" for owner in phrases[0].owners if not catalogue.names.having([owner])[own]]
    for phrase, (named, _) in zip(phrases[1:], candidates[1:], strict=True):
        words += unchecked(catalogue, phrase, int(named.argmax())) if named.max() > 0 else [phrase.name]
    return tuple(dict.fromkeys(filter(None, words)))


def _leaving(words: str, answer: Answer) -> Answer:
    return replace(answer, unchecked=(words, *answer.unchecked)) if answer.best else answer

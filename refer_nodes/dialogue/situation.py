"""Finding what a request refers to, in one scene."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from refer_nodes.classes import priors
from refer_nodes.classes.synonyms import names_under
from refer_nodes.dialogue.places import SAME_NAME, Places
from refer_nodes.dialogue.questions import Asker
from refer_nodes.dialogue.request import Reference
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.encoding import PreparedScene
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.grounding.lookup import Among
from refer_nodes.scene import SceneObject
from refer_nodes.words import content_words, is_plural


def _is_truly(match: SceneObject, thing: str) -> bool:
    """A bowl may pass for what a person calls a basket, but does not serve as one. Looks have been checked already."""
    names = {thing, *names_under(thing)}
    return match.embedding is not None or not priors.nouns_for(match.label).isdisjoint(names)


def _both(first: Among | None, second: Among) -> Among:
    return lambda item: (not first or first(item)) and second(item)


class Situation:
    """Its answers have no text, question or goal yet."""

    def __init__(self, grounder: Grounder, prepared: PreparedScene) -> None:
        self.grounder, self.prepared, self.scene = grounder, prepared, prepared.scene
        self.ask = Asker(self.scene)

    @cached_property
    def _places(self) -> Places:
        return Places(self.scene, self.grounder.fits)

    @cached_property
    def _labels(self) -> list[str]:
        return sorted({item.label for item in self.scene.things})

    def nearest_first(self, objects: Sequence[SceneObject]) -> tuple[SceneObject, ...]:
        robot = self.scene.robot
        return tuple(
            sorted(objects, key=lambda item: math.dist(item.box.center[:2], (robot.x, robot.y)) if robot else 0)
        )

    def find(self, reference: Reference, among: Among | None = None) -> Answer:
        reference = self._places.marked(reference)
        answer = self._placed(reference, among)
        if not (reference.many and answer.best):
            return answer
        # "The curtains" may be the name of one object.
        if any(is_plural(match.label) for match in answer.matches) and not reference.quantity:
            return self._placed(replace(reference, many=False), among)
        return self._counted(answer, reference)

    def serve(self, things: Sequence[str], among: Among | None = None) -> Answer:
        """Any of the first of `things` that is surely there will do, so the nearest is taken."""
        unsure = Answer("", "not_found", reason="no_such_object")
        for thing in things:
            answer = self._ground(["the", thing], among, many=True)
            sure = [match for match in answer.matches if answer.status == "found" and _is_truly(match, thing)]
            if sure:
                return replace(answer, matches=self.nearest_first(sure)[:1], plural=False)
            unsure = unsure if unsure.best else replace(answer.offered(), matches=answer.matches[:1])
        return unsure

    def _ground(self, words: Sequence[str], among: Among | None, many: bool) -> Answer:
        return self.grounder.ground(self.prepared, " ".join(words), among=among, many=many)

    def _counted(self, answer: Answer, reference: Reference) -> Answer:
        count = reference.count
        if not (count and answer.plural) or count == len(answer.matches):
            return answer
        if count > len(answer.matches):
            return replace(answer, unchecked=(*reference.quantity, *answer.unchecked))
        if reference.words[0] in reference.quantity:  # "two chairs" are any two
            return replace(answer, matches=self.nearest_first(answer.matches)[:count])
        return answer.offered()

    def _listed(self, place: str) -> list[SceneObject]:
        """Some lists have their rooms as objects."""
        fit = self.grounder.fits(place, self._labels)
        label = self._labels[fit.argmax()] if fit.max(initial=0) > SAME_NAME else None
        return [replace(item, belief=item.score) for item in self.scene.objects if item.label == label]

    def _placed(self, reference: Reference, among: Among | None) -> Answer:
        words, many, place = reference.words, reference.many, " ".join(content_words(reference.place))
        rest = [word for word, in_place in zip(words, reference.in_place, strict=True) if not in_place]
        if not place:
            return self._ground(words, among, many)
        if not content_words(rest):
            return self._rooms(self._listed(place), reference, among)
        # In "the kitchen cabinet" the place is a part of the name, and says less about where it is.
        follows = bool(content_words(words[: reference.in_place.index(True)]))
        if follows and (listed := self._listed(place)):
            return self._ground([*rest, "closest to the", listed[0].label], among, many)
        if not (names := self._places.meant(reference.place)):
            answer = self._ground(words, among, many)
            return self._elsewhere(answer, place) if follows else answer
        described = rest if follows else words
        if (answer := self._ground(described, _both(among, lambda item: item.place in names), many)).best:
            return answer
        if not follows:
            return self._ground(words, among, many)
        answer = self._ground(rest, _both(among, lambda item: self._places.borders(item, names)), many)
        return self._elsewhere(answer, place)

    def _elsewhere(self, answer: Answer, place: str) -> Answer:
        """What is not known to be in the place is unchecked, and what seems to be in another is only offered."""
        if not answer.best:
            return answer
        answer = replace(answer, unchecked=tuple(dict.fromkeys([*answer.unchecked, place])))
        return answer.offered() if any(match.place for match in answer.matches) else answer

    def _rooms(self, listed: list[SceneObject], reference: Reference, among: Among | None) -> Answer:
        rooms = list(filter(among, listed or map(self._places.as_object, self._places.meant(reference.place))))
        if not rooms:
            return Answer("", "not_found", reason="no_such_object")
        if len(rooms) == 1 or reference.many:
            return Answer("", "found", tuple(rooms), plural=reference.many)
        return Answer("", "ambiguous", tuple(replace(room, score=1 / len(rooms)) for room in rooms))

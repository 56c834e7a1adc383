"""One utterance and the turn before it, into the next turn."""

from dataclasses import dataclass, field, replace

from refer_nodes.dialogue.goals import Goals
from refer_nodes.dialogue.parser import Parser
from refer_nodes.dialogue.questions import Question, noun_of
from refer_nodes.dialogue.request import Act, Reference, Request
from refer_nodes.dialogue.situation import Situation
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.decision import MAX_MATCHES
from refer_nodes.grounding.lasting import still_there
from refer_nodes.grounding.query import query_words
from refer_nodes.scene import ObjectId, Scene, SceneObject
from refer_nodes.words import content_words, split_words

_NO_REQUEST = Answer("", "not_found", reason="no_request")
_CHOSEN = {Act.FIRST: 0, Act.SECOND: 1, Act.THIRD: 2, Act.LAST: -1}
_WHY_NO_GOAL = {"ambiguous": "it is not yet clear which is meant", "not_found": "nothing was found"}


@dataclass(frozen=True)
class Sought:
    """A request's target or destination, and what has come of it so far."""

    reference: Reference
    answer: Answer
    things: tuple[str, ...] = ()  # if it is a need
    rejected: frozenset[ObjectId] = frozenset()
    question: Question = field(default_factory=Question)

    def settled(self, *matches: SceneObject) -> "Sought":
        """The person has said that these are meant."""
        sure = tuple(replace(match, score=match.belief or match.score) for match in matches)
        return replace(self, answer=replace(self.answer, status="found", matches=sure, plural=len(sure) > 1))


@dataclass(frozen=True)
class Turn:
    answer: Answer
    sought: tuple[Sought, ...] = ()  # the target, and any destination; empty if there is nothing to reply to

    @property
    def open(self) -> int:
        """Which of them a reply is about."""
        return int([one.answer.status for one in self.sought] == ["found", "ambiguous"])

    def as_in(self, scene: Scene) -> "Turn":
        """The map goes on changing while the person thinks."""
        return replace(self, sought=tuple(replace(one, answer=still_there(one.answer, scene)) for one in self.sought))

    def with_reply(self, replied: Sought) -> tuple[Sought, ...]:
        return tuple(replied if at == self.open else one for at, one in enumerate(self.sought))


def take_turn(parser: Parser, situation: Situation, goals: Goals, text: str, last: Turn | None = None) -> Turn:
    words = query_words(text)
    last = last.as_in(situation.scene) if last and last.sought else None
    request = parser(words, prompted=last is not None)
    if last and (replied := _replied(situation, request, words, last.sought[last.open])):
        sought = last.with_reply(replied)
    elif request.act in (Act.ONE, Act.MANY, Act.NEED):
        target, *rest = _requested(situation, request, last)
        sought = (target if request.is_sure else replace(target, answer=target.answer.offered()), *rest)
    else:
        # A remark leaves a question open. What was found stays open to correction, but is not driven to again.
        kept = last.sought if last and request.act is not Act.CANCEL else ()
        return Turn(replace(_NO_REQUEST, text=text, no_goal="nothing was asked for"), kept)
    return _completed(situation, goals, text, sought)


def _requested(situation: Situation, request: Request, last: Turn | None) -> tuple[Sought, ...]:
    if request.act is Act.NEED:
        return (Sought(request.target, situation.serve(request.things), request.things),)
    target = Sought(request.target, situation.find(request.target))
    found = {match.id for match in target.answer.matches if target.answer.status == "found"}
    if request.destination:
        return target, Sought(request.destination, situation.find(request.destination, lambda one: one.id not in found))
    asked = last.sought[last.open].answer if last else _NO_REQUEST
    if last and asked.status == "ambiguous" and found.intersection(match.id for match in asked.matches):
        return last.with_reply(target)  # a reply in full, so the command still stands
    if last and asked.status == "ambiguous" and target.answer.reason == "no_such_object":
        replied = _described(situation, request.target, last.sought[last.open])  # "the yellow" names no thing
        if replied.answer.status == "found" and not replied.answer.unchecked:
            return last.with_reply(replied)
    return (target,)


def _replied(situation: Situation, request: Request, words: list[str], asked: Sought) -> Sought | None:
    """None if the utterance is no reply."""
    matches, choices, act = asked.answer.matches, asked.question.choices, request.act
    if asked.answer.status == "ambiguous":
        by_id = {match.id: match for match in matches}
        if any(one.id not in by_id for one in choices) and act not in (Act.ONE, Act.MANY, Act.NEED, Act.REPLY):
            return asked if act not in (Act.NOTHING, Act.CANCEL) else None  # one has left the map, so ask anew
        # Its own words, or a few of them: "the kitchen" then means a choice, and not the room.
        said = set(content_words(words)) - {"please"}
        echoed = [one for one in choices if one.id in by_id and said and said <= set(split_words(one.phrase))]
        if act in (Act.ONE, Act.REPLY) and len(echoed) == 1 and said != set(split_words(noun_of(matches[0]))):
            return asked.settled(by_id[echoed[0].id])
        if act in _CHOSEN and len(choices) > max(_CHOSEN[act], 0):
            return asked.settled(by_id[choices[_CHOSEN[act]].id])
        if act is Act.ANY or (act is Act.YES and len(matches) == 1):
            return asked.settled(situation.nearest_first(matches)[0])
        if act is Act.ALL:
            return asked.settled(*_rivals(situation, asked))
        if act is Act.NO or (act is Act.OTHER and not 1 < len(choices) == len(matches)):
            return _without(situation, asked, {one.id for one in choices}, confirm=act is Act.NO)
        if act in (Act.YES, Act.OTHER, *_CHOSEN):  # that does not say which
            return asked
    elif act is Act.OTHER and matches:
        return _without(situation, asked, {match.id for match in matches}, confirm=False)
    return _described(situation, request.target, asked) if act is Act.REPLY else None


def _noun(situation: Situation, asked: Sought) -> list[str]:
    own = "" if asked.things else situation.grounder.noun_in(list(asked.reference.words))
    return ["the", *split_words(own or (noun_of(asked.answer.best) if asked.answer.best else ""))]


def _rivals(situation: Situation, asked: Sought) -> tuple[SceneObject, ...]:
    """An answer lists only the likeliest."""
    if len(asked.answer.matches) < MAX_MATCHES:
        return asked.answer.matches
    return situation.find(replace(asked.reference, many=True, quantity=("all",))).matches or asked.answer.matches


def _without(situation: Situation, asked: Sought, ids: set[ObjectId], confirm: bool) -> Sought:
    """With `confirm`, the next is only offered: the person has not said that they want it."""
    rejected = asked.rejected | ids

    def is_left(item: SceneObject) -> bool:
        return item.id not in rejected

    answer = situation.serve(asked.things, is_left) if asked.things else situation.find(asked.reference, is_left)
    if answer.status != "found":  # "the white mug", and then "the other one"
        answer = answer if answer.best else situation.find(Reference.of(_noun(situation, asked)), is_left)
    return replace(asked, answer=answer.offered() if confirm else answer, rejected=rejected)


def _described(situation: Situation, reply: Reference, asked: Sought) -> Sought:
    """ "The white one" is read as "The mug. The white one", first among those that were offered."""
    noun = [*_noun(situation, asked), "."]
    whole = Reference((*noun, *reply.words), (False,) * len(noun) + reply.in_place)
    offered = {item.id for item in _rivals(situation, asked)} if asked.answer.status == "ambiguous" else set()
    answer = situation.find(whole, lambda item: item.id in offered) if len(offered) > 1 else _NO_REQUEST
    if answer.status != "found":
        wider = situation.find(whole, lambda item: item.id not in asked.rejected)
        answer = answer if answer.best and wider.status != "found" else wider
    return replace(asked, reference=whole, answer=answer, things=())


def _completed(situation: Situation, goals: Goals, text: str, sought: tuple[Sought, ...]) -> Turn:
    target, *destination = (one.answer for one in sought)
    answer = replace(target, text=text, destination=next(iter(destination), None))
    if target.status == "found":
        best = situation.nearest_first(target.matches)[0]
        goal = goals.into(best) if best.is_place else goals.to(best)
        answer = replace(answer, no_goal=goal) if isinstance(goal, str) else replace(answer, goal=goal)
    else:
        answer = replace(answer, no_goal=_WHY_NO_GOAL[target.status])
    turn = Turn(answer, sought)
    if (asked := sought[turn.open]).answer.status != "ambiguous":
        return turn
    question = situation.ask(asked.answer.matches)
    return Turn(replace(answer, question=question.text), turn.with_reply(replace(asked, question=question)))

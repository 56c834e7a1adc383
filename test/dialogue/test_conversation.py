"""The shipped parser and grounder together, as a person meets them."""

import json
from dataclasses import replace

import pytest
from support import BROWN, RED, lounge, thing

from refer_nodes.dialogue.conversation import MOST_CONVERSATIONS, LastTurns
from refer_nodes.dialogue.goals import Goals
from refer_nodes.dialogue.parser import Parser
from refer_nodes.dialogue.situation import Situation
from refer_nodes.dialogue.turns import take_turn
from refer_nodes.errors import InputError
from refer_nodes.scene import Pose2D, Scene


def ids(answer):
    return {match.id for match in answer.matches}


def after(refer, *utterances, scene=None):
    conversation = refer.conversation(scene or lounge())
    return [conversation.say(text) for text in utterances][-1]


def flat():
    """The lounge, with a kitchen and two bedrooms beside it."""
    rooms = {
        "kitchen": [thing("stove", "stove", 6, 0, (0.6, 0.6, 0.9)), thing("herb", "plant", 7, 1, (0.3, 0.3, 0.5))],
        "bedroom": [thing("bed", "bed", 0, 8, (2, 1.6, 0.6)), thing("lamp", "lamp", 1.5, 8, (0.3, 0.3, 1.5))],
        "bedroom 2": [thing("cot", "bed", 7, 8, (2, 0.9, 0.5))],
        "the den": [thing("reading lamp", "lamp", -8, 0, (0.3, 0.3, 1.5))],
        "living room": lounge().things,
    }
    return Scene(tuple(replace(item, place=place.removeprefix("the ")) for place in rooms for item in rooms[place]))


@pytest.mark.parametrize(
    "text",
    [
        "Please don't drive into the couch!",
        "keep well clear of the fridge",
        "my aunt gave us that table years ago",
        "good morning, how are you?",
        "back up half a metre",
    ],
)
def test_what_asks_for_nothing_gives_no_goal(refer, text):
    answer = refer.ground(lounge(), text)
    assert (answer.status, answer.reason, answer.goal, answer.matches) == ("not_found", "no_request", None, ())
    assert answer.no_goal


@pytest.mark.parametrize(
    ("text", "target", "destination"),
    [
        ("stick the backpack in the fridge", "backpack", "fridge"),
        ("carry the cup from the table over to the couch", "cup on table", "couch"),
        ("shift the red chair across to the tall plant", "left chair", "tall plant"),
        ("get me the cup on the table", "cup on table", None),
        ("don't go to the couch, go to the fridge", "fridge", None),
        ("wheel up to the table", "table", None),
        ("my feet hurt, so take me to the couch", "couch", None),
        ("where do I chill this wine?", "fridge", None),
    ],
)
def test_commands(refer, text, target, destination):
    answer = refer.ground(lounge(), text)
    assert (answer.status, answer.best.id) == ("found", target)
    assert (answer.destination and answer.destination.best.id) == destination
    assert answer.goal
    assert not answer.no_goal


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dust all the plants", {"small plant", "tall plant"}),
        ("how many chairs do we have?", {"left chair", "middle chair", "right chair"}),
        ("stack the blue chairs", {"middle chair", "right chair"}),
    ],
)
def test_plurals(refer, text, expected):
    answer = refer.ground(lounge(), text)
    assert (answer.status, answer.plural, ids(answer)) == ("found", True, expected)


def test_counts(refer):
    scene = lounge(robot=Pose2D(2, 1, 0))
    assert ids(refer.ground(scene, "bring two chairs")) == {"middle chair", "right chair"}
    assert refer.ground(scene, "bring five chairs").unchecked == ("five",)


@pytest.mark.parametrize(
    ("text", "status", "expected"),
    [
        ("the plant in the kitchen", "found", {"herb"}),
        ("switch on the lamp in the den", "found", {"reading lamp"}),
        ("head to the kitchen", "found", {"kitchen"}),
        ("go to bedroom two", "found", {"bedroom 2"}),
        ("go to the bedroom", "ambiguous", {"bedroom", "bedroom 2"}),
        ("the couch in the kitchen", "not_found", set()),
        ("go to the garage", "not_found", set()),
    ],
)
def test_places(refer, text, status, expected):
    answer = refer.ground(flat(), text)
    assert (answer.status, ids(answer)) == (status, expected)
    assert bool(answer.goal) == (status == "found")


def test_a_place_that_the_map_lacks_is_unchecked(refer):
    answer = refer.ground(lounge(), "the couch in the attic")
    assert (answer.status, answer.best.id, answer.unchecked) == ("found", "couch", ("attic",))
    assert refer.ground(flat(), "the couch in the attic").question.startswith("Do you mean the couch")


def test_a_guess_at_a_need_is_only_offered(refer):
    scene = Scene((thing("clock", "clock", 0, 0, (0.3, 0.1, 0.3)), thing("bowl", "bowl", 2, 0, (0.3, 0.3, 0.1))))
    assert refer.ground(scene, "I need something that tells the time").best.id == "clock"
    for text in ("we clock off early on Fridays", "where does the dirty laundry go?"):
        assert refer.ground(scene, text).goal is None


@pytest.mark.parametrize(
    ("utterances", "expected"),
    [
        (["water the plant", "the taller"], {"tall plant"}),
        (["water the plant", "the one near the couch"], {"small plant"}),
        (["water the plant", "hmm, hello?", "the small one"], {"small plant"}),
        (["water the plant", "both"], {"small plant", "tall plant"}),
        (["water the plant", "actually, go to the fridge"], {"fridge"}),
        (["water the tall plant", "no, the other one"], {"small plant"}),
        (["fetch a chair", "red"], {"left chair"}),
        (["go to the blue chair", "the one in the middle"], {"middle chair"}),
    ],
)
def test_replies(refer, utterances, expected):
    answer = after(refer, *utterances)
    assert (answer.status, ids(answer), answer.text) == ("found", expected, utterances[-1])


@pytest.mark.parametrize("before", [[], ["water the plant", "oh, forget about it"]])
def test_a_reply_to_nothing_goes_nowhere(refer, before):
    assert after(refer, *before, "the one near the fridge").goal is None


def test_yes_confirms_one_choice_but_not_two_and_sends_no_goal_twice(refer):
    doubted = Scene((*lounge().objects, replace(thing("printer", "printer", 2.5, 2, (0.4, 0.4, 0.3)), score=0.4)))
    assert after(refer, "go to the printer", scene=doubted).question.startswith("Do you mean the printer")
    confirmed = after(refer, "go to the printer", "yes", scene=doubted)
    assert (confirmed.status, confirmed.best.id, confirmed.best.score) == ("found", "printer", 0.4)
    assert after(refer, "go to the printer", "no", scene=doubted).status == "not_found"
    assert after(refer, "water the plant", "yes").status == "ambiguous"
    assert after(refer, "go to the couch", "yes").goal is None


def test_a_command_outlasts_its_questions(refer):
    conversation = refer.conversation(lounge())
    assert conversation.say("put the cup next to the plant").status == "ambiguous"
    second = conversation.say("the cup on the table")
    assert (second.best.id, second.destination.status) == ("cup on table", "ambiguous")
    assert "plant" in second.question
    last = conversation.say("the tall one")
    assert (last.best.id, last.destination.best.id, last.question) == ("cup on table", "tall plant", "")
    record = json.loads(json.dumps(last.to_json()))
    assert record["destination"]["matches"][0]["belief"] == 1
    assert set(record["goal"]) == {"x", "y", "yaw"}


@pytest.mark.parametrize("request_text", ["the plant", "the cup", "the blue chair", "the chair"])
def test_each_choice_can_be_taken_by_its_words_or_its_order(refer, request_text):
    question = refer.ground(scene := lounge(robot=Pose2D(0, -1, 1.57)), request_text).question
    choices = [one for one in question.removesuffix("?").replace(", or ", ", ").split(", ") if one != "another one"]
    by_words = [after(refer, request_text, one, scene=scene) for one in choices]
    assert all(one.status == "found" for one in by_words)
    assert len({one.best.id for one in by_words}) == len(choices) > 1
    assert after(refer, request_text, "the second one you said", scene=scene).best.id == by_words[1].best.id


def test_a_part_is_its_wholes_and_an_own_name_wins(refer):
    extra = (
        thing("bob", "Bob's chair", 2.5, 1.8, (0.5, 0.5, 0.9), color=BROWN),
        thing("cables", "box of cables", 0, 0, (0.4, 0.4, 0.3), color=RED),
        thing("box", "box", 0, -1, (0.4, 0.4, 0.3)),
    )
    scene = Scene(lounge().objects + extra)
    for text, expected in {
        "Bob's chair": "bob",
        "get the box of cables": "cables",
        "the fridge door": "fridge",
    }.items():
        answer = refer.ground(scene, text)
        assert (answer.status, answer.best.id) == ("found", expected)
    assert refer.ground(lounge(), "go to Maria's couch").unchecked == ("maria's",)


def test_rooms_are_asked_about_by_name(refer):
    assert refer.ground(flat(), "go to the bedroom").question == "The bedroom, or bedroom 2?"
    assert after(refer, "go to the bedroom", "bedroom 2", scene=flat()).best.id == "bedroom 2"


@pytest.mark.parametrize("reply", ["the first one", "the second one", "both", "the tall one"])
def test_a_reply_never_leads_to_what_has_left_the_map(refer, reply):
    parser, later = Parser(), Scene(tuple(item for item in lounge().objects if item.id != "tall plant"))
    turn = None
    for scene, text in ((lounge(), "water the plant"), (later, reply)):
        turn = take_turn(parser, Situation(refer.grounder, refer.grounder.prepare(scene)), Goals(scene), text, turn)
    assert "tall plant" not in ids(turn.answer)


def test_conversations_are_forgotten():
    now = [0.0]
    turns = LastTurns(30, lambda: now[0])
    turns.keep("a", "turn")
    now[0] = 29
    assert (turns.of("a"), turns.of("b")) == ("turn", None)
    now[0] = 31
    assert turns.of("a") is None
    for number in range(MOST_CONVERSATIONS + 1):
        turns.keep(str(number), "turn")
    assert (turns.of("0"), turns.of("1")) == (None, "turn")
    with pytest.raises(InputError, match="at most 200"):
        turns.of("x" * 201)

"""Objects and answers as one line each, for a terminal or a log."""

from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import SceneObject

REASONS = {
    "no_such_object": "there is no such thing",
    "does_not_fit": "none fits",
    "no_request": "nothing is asked for",
}
_MOST_LISTED = 10


def printable(text: str) -> str:
    """Labels and descriptions come from files and topics; their control characters must not drive the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def object_line(item: SceneObject) -> str:
    (x, y, z), size = item.box.center, " x ".join(f"{side:.2f}" for side in item.box.size)
    place = f" in {item.place}," * bool(item.place)
    return f"{item.label} {item.id}{place} at ({x:.2f}, {y:.2f}, {z:.2f}), {size} m, score {item.score:.2f}"


def _outcome(answer: Answer) -> str:
    if not answer.matches:
        return f"not found ({REASONS[answer.reason]})" if answer.reason else "not found"
    listed = ("; and " if answer.plural else "; or ").join(map(object_line, answer.matches[:_MOST_LISTED]))
    listed += f"; and {len(answer.matches) - _MOST_LISTED} more" * (len(answer.matches) > _MOST_LISTED)
    unchecked = f" (not checked: {', '.join(answer.unchecked)})" * bool(answer.unchecked)
    return f"{answer.status}{f' {len(answer.matches)}' * answer.plural}: {listed}{unchecked}"


def answer_line(answer: Answer) -> str:
    then = f"; destination {_outcome(answer.destination)}" if answer.destination else ""
    stuck = f"; no goal: {answer.no_goal}" * (answer.status == "found" and bool(answer.no_goal))
    return printable(
        f'"{answer.text}" -> {_outcome(answer)}{then}{stuck}' + f". {answer.question}" * bool(answer.question)
    )

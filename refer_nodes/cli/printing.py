"""Results on standard output, for people or as JSON lines."""

import json
from typing import Any

from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import SceneObject


def printable(text: str) -> str:
    """Labels and descriptions come from files and topics; their control characters must not drive the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def emit(record: dict[str, Any], line: str, as_json: bool) -> None:
    print(json.dumps(record) if as_json else printable(line), flush=True)


def object_line(item: SceneObject) -> str:
    (x, y, z), size = item.box.center, " x ".join(f"{side:.2f}" for side in item.box.size)
    place = f" in {item.place}," * bool(item.place)
    return f"{item.label} {item.id}{place} at ({x:.2f}, {y:.2f}, {z:.2f}), {size} m, score {item.score:.2f}"


def emit_answer(answer: Answer, as_json: bool) -> int:
    """Returns the exit status."""
    outcome = f"{answer.status}: " + "; or ".join(map(object_line, answer.matches)) if answer.matches else "not found"
    outcome += f" (not checked: {', '.join(answer.unchecked)})" * bool(answer.unchecked)
    emit(answer.to_json(), f'"{answer.text}" -> {outcome}' + f". {answer.question}" * bool(answer.question), as_json)
    return int(answer.status == "not_found")

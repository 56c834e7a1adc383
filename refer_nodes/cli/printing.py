"""Results on standard output, for people or as JSON lines."""

import json
from typing import Any

from refer_nodes.grounding.answer import Answer
from refer_nodes.lines import answer_line, printable


def emit(record: dict[str, Any], line: str, as_json: bool) -> None:
    print(json.dumps(record) if as_json else printable(line), flush=True)


def emit_answer(answer: Answer, as_json: bool) -> int:
    """Returns the exit status."""
    emit(answer.to_json(), answer_line(answer), as_json)
    return int(answer.status == "not_found")

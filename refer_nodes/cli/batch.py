"""`refer3d ground --batch`."""

import json
import sys
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, ValidationError

from refer_nodes.api import Refer
from refer_nodes.cli.printing import emit, emit_answer
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.query import query_words
from refer_nodes.lines import printable
from refer_nodes.scene import Scene
from refer_nodes.sources.object_list import first_problem


class _Query(BaseModel):
    scene: str
    text: str
    after: str | None = None  # what the person said just before


def _parse(line: str) -> _Query | InputError:
    try:
        return _Query.model_validate(json.loads(line))
    except ValidationError as error:
        return InputError(first_problem(error))
    except (ValueError, RecursionError) as error:
        return InputError(f"it is not JSON: {error}")


def _located(scene: str, batch: Path) -> Path:
    """A relative scene is looked for in the working folder, then beside the batch file."""
    path = Path(scene).expanduser()
    return path if path.exists() else batch.parent / path


def answer_batch(refer: Refer, path: Path, as_json: bool) -> None:
    """One answer for each line that is not blank. A bad line is answered `not_found`, with an `error`."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            queries = [(number, _parse(line)) for number, line in enumerate(lines, 1) if line.strip()]
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path} as UTF-8 text: {error}") from error
    # Each scene is built once, and kept only until its last line.
    uses = Counter(query.scene for _, query in queries if isinstance(query, _Query))
    scenes: dict[str, Scene | InputError] = {}
    refer.conversation(Scene())  # a model that cannot load is refused once, not for each line
    bad = 0
    for number, query in queries:
        try:
            if isinstance(query, InputError):
                raise query
            uses[query.scene] -= 1
            query_words(query.text)
            if query.scene not in scenes:
                try:
                    scenes[query.scene] = refer.map(_located(query.scene, path))
                except (InputError, OSError, ValueError) as error:
                    scenes[query.scene] = InputError(str(error))
            scene = scenes[query.scene] if uses[query.scene] else scenes.pop(query.scene)
            if isinstance(scene, InputError):
                raise scene
            conversation = refer.conversation(scene)
            if query.after and query.after.strip():
                conversation.say(query.after)
            emit_answer(conversation.say(query.text), as_json)
        except InputError as error:
            bad += 1
            print(printable(f"refer3d: {path}, line {number}: {error}"), file=sys.stderr)
            text = query.text if isinstance(query, _Query) else ""
            emit(Answer(text, "not_found").to_json() | {"error": str(error)}, f'"{text}" -> error: {error}', as_json)
    if bad:
        raise InputError(f"{bad} of {len(queries)} lines could not be answered")

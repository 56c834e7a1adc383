"""An answer, after the map has changed."""

import math
from dataclasses import replace

from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import Scene, SceneObject

_SAME_PLACE = 1.0  # metres


def still_there(answer: Answer, scene: Scene) -> Answer:
    """With only the matches that are still in the scene, as they are now. Another map may reuse their ids."""
    shown, doubtful = ({item.id: item for item in one} for one in (scene.objects, scene.doubtful))
    places = {item.place for item in scene.objects}

    def now(match: SceneObject) -> SceneObject | None:
        if match.is_place:
            return match if match.place in places else None
        item = shown.get(match.id) or doubtful.get(match.id)
        # A doubtful object goes by the name that it was asked for by.
        if not item or (item.label != match.label and item.id in shown):
            return None
        is_near = math.dist(item.box.center, match.box.center) < _SAME_PLACE
        return replace(item, label=match.label, score=match.score, belief=item.score) if is_near else None

    matches = tuple(filter(None, map(now, answer.matches)))
    if answer.matches and not matches:
        return Answer(answer.text, "not_found", reason="no_such_object")
    return replace(answer, matches=matches)

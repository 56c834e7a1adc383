"""A short account of a whole room."""

from collections import Counter

from refer_nodes.scene import Scene
from refer_nodes.words import is_countable, label_name, plural

_MOST_KINDS = 8


def _article(name: str) -> str:
    return ("an" if name[0] in "aeiou" else "a") if is_countable(name) else "some"


def account_of_room(scene: Scene) -> str:
    """What the map holds, bulkiest first."""
    things = sorted(scene.things, key=lambda item: -item.box.volume)
    counts = Counter(label_name(item.label) for item in things)
    kinds = [f"{count} {plural(name)}" if count > 1 else f"{_article(name)} {name}" for name, count in counts.items()]
    if len(kinds) > _MOST_KINDS + 1:
        kinds[_MOST_KINDS:] = [f"{sum(list(counts.values())[_MOST_KINDS:])} smaller things"]
    if not kinds:
        return "I have seen nothing yet."
    return f"I see {' and '.join(filter(None, [', '.join(kinds[:-1]), kinds[-1]]))}."

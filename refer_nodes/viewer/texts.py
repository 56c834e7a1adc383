"""The panel's HTML. Labels, names and utterances come from users and files, so every text is escaped here."""

import base64
from collections.abc import Sequence
from html import escape

from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import SceneObject
from refer_nodes.viz.style import outcome, tag

_STYLE = "margin: 0 0.8em 0.5em; font-size: 0.85em; overflow-wrap: anywhere"
_MOST_LABELS = 3


def line(text: str, style: str = "") -> str:
    return f'<p style="{_STYLE}; {style}">{escape(text)}</p>' if text else ""


def hint(text: str) -> str:
    return line(text, "opacity: 0.65")


def problem(text: str) -> str:
    return line(text, "color: #ff8787")


def exchange(answer: Answer) -> str:
    unchecked = f"Not checked: {', '.join(answer.unchecked)}" * bool(answer.unchecked)
    return hint(answer.text) + line(outcome(answer)) + line(answer.question, "font-weight: bold") + hint(unchecked)


def _picture(item: SceneObject, height: str) -> str:
    source = f"data:image/jpeg;base64,{base64.b64encode(item.thumbnail).decode()}"
    style = f"height: {height}; max-width: 90%; object-fit: contain; margin-left: 0.7em"
    return f'<img src="{source}" alt="{escape(tag(item))}" style="{style}">' * bool(item.thumbnail)


def card(item: SceneObject, caption: str) -> str:
    likeliest = sorted(item.label_evidence.items(), key=lambda pair: -pair[1])[:_MOST_LABELS]
    seen_as = ", ".join(f"{label} {share:.0%}" for label, share in likeliest)
    size = " × ".join(f"{side:.2f}" for side in item.box.size)
    facts = [
        f"Belief {item.score:.0%}",
        seen_as and f"Seen as {seen_as}",
        f"{size} m",
        item.place and f"In {item.place}",
    ]
    title = line(tag(item), "font-weight: bold")
    return title + _picture(item, "10em") + line(caption) + hint(" · ".join(filter(None, facts)))


def group(items: Sequence[SceneObject]) -> str:
    return line(", ".join(map(tag, items)), "font-weight: bold") + "".join(_picture(item, "5em") for item in items)

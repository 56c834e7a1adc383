"""One browser tab: its conversation, what it has selected, and its panel."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import viser

from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import ObjectId, Scene, SceneObject
from refer_nodes.viewer import texts
from refer_nodes.viewer.canvas import Canvas
from refer_nodes.viewer.maps import ViewedMap
from refer_nodes.viewer.plan import Plan
from refer_nodes.viz.style import WHITE, marks

_USAGE = "Type a description and press Enter, or click an object. Shift-click selects more, to merge them."
_EXCHANGES = 2  # that stay on the page: a question, and its reply


class Page:
    def __init__(
        self, client: viser.ClientHandle, shown: ViewedMap, later: Callable[[Callable[[], None]], None]
    ) -> None:
        """`later` takes what is to be done on the thread that may use the map."""
        self._gui: Any = client.gui  # by viser's annotations, an input's value cannot be set
        self._map, self._later, self.canvas = shown, later, Canvas(client)
        self._plan, self._say = Plan(Scene()), shown.conversation()
        self._answers: deque[Answer] = deque(maxlen=_EXCHANGES)
        self._selected: list[ObjectId] = []
        self._build_panel()
        client.scene.on_click()(self._doing(partial(self._click, adds=False)))
        client.scene.on_click(modifier="shift")(self._doing(partial(self._click, adds=True)))

    def _build_panel(self) -> None:
        gui = self._gui
        self._summary = gui.add_html("")
        self._storey = gui.add_dropdown("Storey", ["1"], visible=False)
        with gui.add_form(None) as form:
            self._phrase = gui.add_text("Ask", "")
        form.on_submit(self._doing(self._ask))
        self._talk, self._notice, self._card = (gui.add_html("") for _ in range(3))
        with gui.add_folder("Correct") as self._corrections:
            self._name = gui.add_text("Name", "")
            labels = {"rename": "Rename it", "name-place": "Name its place", "merge": "Merge", "remove": "Remove"}
            self._buttons = {action: gui.add_button(label) for action, label in labels.items()}
        for action, button in self._buttons.items():
            button.on_click(self._doing(partial(self._begin_edit, action)))

    def _doing(self, act: Callable[[Any], None]) -> Callable[[Any], Any]:
        """A viser callback. It is a coroutine, as only those are called in the order of their events."""

        def attempt(event: Any) -> None:
            self._notice.content = ""
            try:
                act(event)
            except InputError as error:
                self._notice.content = texts.problem(str(error))

        async def callback(event: Any) -> None:
            self._later(partial(attempt, event))

        return callback

    def _ask(self, _event: Any) -> None:
        text, self._phrase.value, self._notice.content = self._phrase.value, "", texts.hint("Looking…")
        answer, self._notice.content = self._say(text), ""
        self._answers.append(answer)
        self._talk.content = "".join(map(texts.exchange, self._answers))
        self._selected = [match.id for match in answer.matches]
        if answer.best:
            self._storey.value = str(self._plan.storey_of(answer.best) + 1)

    def _click(self, click: viser.SceneClickEvent, adds: bool) -> None:
        item, kept = self.canvas.picked(click), self._selected if adds else []
        if item and item.id in kept:
            kept.remove(item.id)
        elif item:
            kept.append(item.id)
        self._selected = kept

    def _selection(self) -> list[SceneObject]:
        return [self._plan.objects[identity] for identity in self._selected if identity in self._plan.objects]

    def _begin_edit(self, action: str, _event: Any) -> None:
        items = self._selection()
        if action in ("rename", "name-place"):
            self._edit(action, items, self._name.value)
            return
        with self._gui.add_modal(f"{action.capitalize()}?") as modal:
            self._gui.add_html(texts.group(items) + texts.line("The page cannot undo this."))
            confirm, cancel = self._gui.add_button(f"Yes, {action}", color="red"), self._gui.add_button("Cancel")

        def end(event: Any) -> None:
            modal.close()
            if event.target is confirm:
                self._edit(action, items, "")

        for button in (confirm, cancel):
            button.on_click(self._doing(end))

    def _edit(self, action: str, items: list[SceneObject], name: str) -> None:
        self._notice.content = texts.line(self._map.edit(action, [str(item.id) for item in items], name))
        self._name.value, self._talk.content = "", ""
        self._selected = [item.id for item in items[: action != "remove"]]
        self._answers.clear()

    def update(self, plan: Plan) -> None:
        """viser sends a value only if it has changed."""
        self._plan, count = plan, len(plan.scene.things)
        selection, shown = self._selection(), {item.id for item in plan.scene.things}
        found = f"{count} object{'s' * (count != 1)} in {plan.scene.frame_id!r}. {_USAGE}"
        self._summary.content = texts.hint(found if count else "The map has no objects yet.")
        if (storeys := tuple(str(number + 1) for number in range(len(plan.storeys.floors)))) != self._storey.options:
            self._storey.options, self._storey.visible = storeys, len(storeys) > 1
        answered = marks(self._answers[-1] if self._answers else None)
        lit = {item.id: color for item, color in answered.items()}
        colors = lit | {item.id: WHITE for item in selection if item.id not in lit}
        marked = {plan.objects[identity]: color for identity, color in colors.items() if identity in plan.objects}
        self.canvas.show(plan, int(self._storey.value) - 1, marked)
        if len(selection) == 1:
            self._card.content = texts.card(selection[0], self._map.caption(selection[0].id))
        else:
            self._card.content = texts.group(selection)
        self._corrections.visible = bool(selection) and all(item.id in shown for item in selection)
        self._buttons["merge"].disabled = len(selection) < 2
        self._buttons["rename"].disabled = self._buttons["name-place"].disabled = len(selection) != 1

"""The grounder's copy of the map, encoded in the background so that queries need not wait for that."""

import threading
from collections.abc import Callable

from refer_nodes import msg
from refer_nodes.grounding.encoding import PreparedScene
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.scene import Scene

_SAME_MAP = 0.8  # share of the objects that two messages have in common


class LatestMap:
    def __init__(self, node: ReferNode, grounder: Grounder, on_change: Callable[[], None]) -> None:
        self._node, self._grounder, self._changed = node, grounder, threading.Condition()
        self._prepared, self._running, self._on_change = grounder.prepare(Scene()), True, on_change
        self._waiting: msg.ObjectArray | None = None
        node.create_subscription(msg.ObjectArray, "objects", self._receive, latched())
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        node.endings.callback(self._stop)

    @property
    def scene(self) -> Scene:
        """The last that was encoded, with no wait."""
        return self._prepared.scene

    def _receive(self, message: msg.ObjectArray) -> None:
        with self._changed:
            self._waiting = message
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or not self._running)
                message = self._waiting
            if message is None or not self._running:
                return
            with self._node.dropping_bad("a map"):
                self._prepared = self._grounder.prepare(conversions.scene_from(message))
                self._on_change()
            with self._changed:
                self._waiting = None if self._waiting is message else self._waiting
                self._changed.notify_all()

    def _is_current(self) -> bool:
        """One keyframe more makes little difference. Another map, or a reset, is waited for."""
        if self._waiting is None:
            return True
        scene = self._prepared.scene
        old = {(str(one.id), one.label, *map(round, one.box.center[:2])) for one in scene.objects}
        places = ((one, one.box.center.position) for one in self._waiting.objects)
        new = {(one.id, one.label, round(place.x, 0), round(place.y, 0)) for one, place in places}
        return scene.frame_id == self._waiting.header.frame_id and len(old & new) >= _SAME_MAP * len(old | new)

    def get(self) -> PreparedScene:
        with self._changed:
            self._changed.wait_for(self._is_current)
            return self._prepared

    def _stop(self) -> None:
        with self._changed:
            self._running = False
            self._changed.notify_all()
        self._worker.join()

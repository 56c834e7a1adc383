"""Services and request topics whose work is done on the node's worker. What a flood drops is counted."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile

from refer_nodes.errors import InputError
from refer_nodes.ros.base import ReferNode, waiting_messages

MOST_WAITING = 256
# DDS overwrites silently, so it must hold a whole burst until we have counted it.
_BURST = 5000


class _Queue:
    """Each has one job on the worker at a time, so that a flood on one does not starve the others."""

    def __init__(self, node: ReferNode, what: str, handle: Callable[[Any], object]) -> None:
        self._node, self._what, self._handle = node, what, handle
        self.waiting: deque[Any] = deque()

    def admits(self, item: Any) -> bool:
        if len(self.waiting) >= MOST_WAITING:
            self._node.diagnostics.dropped(self._what, f"{MOST_WAITING} are waiting already")
            return False
        self.waiting.append(item)
        self._node.worker.soon(self._next)
        return True

    def _next(self) -> None:
        if self.waiting:
            with self._node.dropping_bad(self._what):
                self._handle(self.waiting.popleft())
        if self.waiting:
            self._node.worker.soon(self._next)


def listen(node: ReferNode, kind: Any, topic: str, handle: Callable[[Any], object]) -> None:
    queue = _Queue(node, f"a message on {topic}", handle)

    def receive(first: Any) -> None:
        for message in (first, *waiting_messages(subscription, _BURST)):
            queue.admits(message)

    subscription = node.create_subscription(kind, topic, receive, _BURST)


def serve(
    node: ReferNode, kind: Any, name: str, respond: Callable[[Any], Any], refuse: Callable[[Any, str], Any]
) -> None:
    """Every call gets a response: that of `respond`, or that of `refuse`, which is told why."""
    what = f"a call of {name}"

    def answer(call: tuple[Any, Any]) -> None:
        request, header = call
        try:
            response = respond(request)
        except (InputError, OSError) as error:
            response = refuse(request, str(error))
        except Exception as error:
            send(refuse(request, repr(error)), header)
            raise
        send(response, header)

    def admit(request: Any, header: Any) -> None:
        if not queue.admits((request, header)):
            send(refuse(request, f"the node is busy: {MOST_WAITING} calls are waiting already"), header)

    def turn_away() -> None:
        while queue.waiting and node.context.ok():
            request, header = queue.waiting.popleft()
            send(refuse(request, "the node is stopping"), header)

    queue = _Queue(node, what, answer)
    # rclpy cannot defer a response. It passes the callback's result to `send_response`, with the header that a
    # later response needs; so the callback gives back the request, and `admit` stands in that method's place.
    service = node.create_service(kind, name, lambda request, _: request, qos_profile=QoSProfile(depth=_BURST))
    send, service.send_response = service.send_response, admit
    node.endings.callback(turn_away)

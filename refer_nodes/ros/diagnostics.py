"""Saying what is wrong, in the log and on `/diagnostics`."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from refer_nodes.notices import kind_of

_FAULT_SHOWN_FOR = 6.0  # seconds
_REPEATED_AFTER = 30.0


class Diagnostics:
    """`checks` each give a standing problem, or None. `counts` and `values` are published as they stand.

    Reports go out from a thread of their own, so a check should only read what is ready.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self.checks: list[Callable[[], str | None]] = []
        self.counts: Counter[str] = Counter()
        self.values: dict[str, str] = {}
        self._fault, self._fault_time = "", -_FAULT_SHOWN_FOR
        self._logged: dict[str, float] = {}
        self._standing: set[str] = set()
        self._lock = threading.Lock()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def dropped(self, what: str, reason: str) -> None:
        with self._lock:
            self.counts["dropped"] += 1
            self._fault, self._fault_time = f"dropped {what}: {reason}", time.monotonic()
        self.warn(what, f"Dropped {what}: {reason}")

    def warn(self, key: str, text: str) -> bool:
        """False, and nothing is logged, if this key has been lately."""
        now = time.monotonic()
        with self._lock:
            self._logged = {known: then for known, then in self._logged.items() if now - then < _REPEATED_AFTER}
            if key in self._logged:
                return False
            self._logged[key] = now
        self._node.get_logger().warning(text)
        return True

    def publish(self) -> None:
        problems = [problem for check in self.checks if (problem := check())]
        # Each is logged once while it stands. One that comes and goes is held back by its start.
        self._standing = {
            kind_of(one) for one in problems if kind_of(one) in self._standing or self.warn(one[:25], one)
        }
        with self._lock:
            problems += [self._fault.splitlines()[0]] if time.monotonic() - self._fault_time < _FAULT_SHOWN_FOR else []
            values = [KeyValue(key=key, value=str(value)) for key, value in {**self.counts, **self.values}.items()]
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problems) or "ok",
            hardware_id="none",
            values=values,
        )
        self._publisher.publish(
            DiagnosticArray(header=Header(stamp=self._node.get_clock().now().to_msg()), status=[status])
        )

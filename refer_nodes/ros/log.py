"""Python's logging, into a node's log."""

import logging

from rclpy.logging import LoggingSeverity
from rclpy.node import Node

_PACKAGE = logging.getLogger("refer_nodes")


class RosLog(logging.Handler):
    """Passes on what the package logs, until it is closed."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        _PACKAGE.setLevel(logging.DEBUG if node.get_logger().is_enabled_for(LoggingSeverity.DEBUG) else logging.INFO)
        _PACKAGE.addHandler(self)
        _PACKAGE.propagate = False  # some libraries give the root logger a handler, which would print it all again

    def emit(self, record: logging.LogRecord) -> None:
        log, text = self._node.get_logger(), self.format(record)
        # rclpy allows one severity for each line that logs.
        if record.levelno >= logging.ERROR:
            log.error(text)
        elif record.levelno >= logging.WARNING:
            log.warning(text)
        elif record.levelno >= logging.INFO:
            log.info(text)
        else:
            log.debug(text)

    def close(self) -> None:
        _PACKAGE.removeHandler(self)
        _PACKAGE.propagate = True
        super().close()

"""Running one node until it is told to stop."""

import contextlib
import gc
import importlib
import os
import signal
import sys

import rclpy
from rclpy.executors import ExternalShutdownException

from refer_nodes.errors import InputError
from refer_nodes.ros.graph import BAD_INPUT

_NICENESS = {"mapper": 8, "captioner": 8}  # a person waits for the grounder, and the robot has other work


def main(name: str) -> int:
    """`name` is mapper, captioner, grounder, player or thor_bridge."""
    node = None
    os.nice(_NICENESS.get(name, 0))  # before any thread starts, as each inherits it
    try:
        # Imported here, as that takes seconds in which Ctrl-C should end the node as quietly as later.
        module = importlib.import_module(f"refer_nodes.ros.{name}_node")
        rclpy.init()
        try:
            node = getattr(module, f"{name.title().replace('_', '')}Node")()
            node.start()
            gc.freeze()  # the libraries' objects would cost seconds to collect, now and at the exit
            rclpy.spin(node)
        except Exception:
            if rclpy.ok():  # otherwise a signal closed the context under a callback
                raise
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return BAD_INPUT
    finally:
        with contextlib.suppress(KeyboardInterrupt):
            # `ros2 launch` may repeat the terminal's signal, which must not cut the mapper's last save short.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            if node is not None:
                node.destroy_node()
            rclpy.try_shutdown()
    return 0

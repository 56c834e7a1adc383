"""Running one node until it is told to stop."""

import contextlib
import gc
import importlib
import itertools
import os
import signal
import sys
from typing import Any

from refer_nodes.collector import skip_last_collection
from refer_nodes.errors import InputError

BAD_INPUT = 2  # the exit status of a node that has said why it cannot start
_NICENESS = {"mapper": 8, "captioner": 8}  # a person waits for the grounder, and the robot has other work


def _cannot_import(error: Exception) -> InputError:
    return InputError(
        f"{sys.executable} cannot import what this node needs ({' '.join(str(error).split())}). "
        "Run install.sh in the package's source folder; docs/install.md has the other routes."
    )


def _checking_parameters(plain: Any) -> Any:
    """A node class that refuses faulty params files, however it was started."""
    from refer_nodes.ros.params_file import read_sections, refuse_unknown_names

    files = {path: read_sections(path) for option, path in itertools.pairwise(sys.argv) if option == "--params-file"}

    class Checked(plain):
        def load(self) -> None:
            super().load()
            for path, sections in files.items():  # only now is it known which parameters there are
                refuse_unknown_names(path, sections, self.get_fully_qualified_name(), self.get_parameters_by_prefix(""))

    return Checked


def _run(name: str) -> None:
    try:
        import rclpy
        from rclpy.executors import ExternalShutdownException

        module = importlib.import_module(f"refer_nodes.ros.{name}_node")
    except Exception as error:  # a library built for another NumPy or torch raises all kinds
        raise _cannot_import(error) from error
    kind = _checking_parameters(getattr(module, f"{name.title().replace('_', '')}Node"))
    rclpy.init()
    node = None
    try:
        node = kind()
        node.start()
        gc.freeze()  # the libraries' objects would cost seconds to collect
        skip_last_collection()
        rclpy.spin(node)
    except ExternalShutdownException:
        pass
    except ImportError as error:  # some libraries are imported only as a model loads
        raise _cannot_import(error) from error
    except Exception:
        if rclpy.ok():  # otherwise a signal closed the context under a callback
            raise
    finally:
        with contextlib.suppress(KeyboardInterrupt):
            # `ros2 launch` may repeat the terminal's signal, which must not cut the mapper's last save short.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            if node is not None:
                node.destroy_node()
            rclpy.try_shutdown()


def main(name: str) -> int:
    """`name` is mapper, captioner, grounder, player or thor_bridge."""
    os.nice(_NICENESS.get(name, 0))  # before any thread starts, as each inherits it
    try:
        _run(name)  # its imports take seconds, in which Ctrl-C should end the node as quietly as later
    except KeyboardInterrupt:
        pass
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return BAD_INPUT
    return 0

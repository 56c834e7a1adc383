"""`refer3d view`: a map in the browser."""

import argparse
import contextlib
import sys
from importlib.util import find_spec

from refer_nodes.cli.live import stop_on_signals
from refer_nodes.cli.offline import refer_for
from refer_nodes.errors import InputError
from refer_nodes.viewer.maps import FileMap, ViewedMap


def view_command(args: argparse.Namespace) -> int:
    if not 0 <= args.port < 2**16:
        raise InputError(f"--port is from 0 to 65535, not {args.port}")
    if args.input and args.namespace:
        raise InputError("give INPUT for a map, or --namespace for running nodes, but not both")
    if not find_spec("viser"):
        raise InputError(f"view needs the viser library: run `{sys.executable} -m pip install viser`")
    from refer_nodes.viewer.server import serving

    stop_on_signals()
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        if args.input:
            shown: ViewedMap = FileMap(refer_for(args), args.input)
        else:
            from refer_nodes.ros.client import connect
            from refer_nodes.ros.live_map import LiveMap

            shown = LiveMap(stack.enter_context(connect(args.namespace)))
        viewer = stack.enter_context(serving(shown, args.port))
        print(f"The map is at {viewer.url} (Ctrl-C ends this)", flush=True)
        while True:
            viewer.step()
    return 0

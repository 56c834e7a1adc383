"""The web server, and the one thread that serves all its pages."""

import contextlib
import io
import logging
import queue
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import viser
import websockets.asyncio.server

from refer_nodes.errors import InputError
from refer_nodes.viewer.maps import ViewedMap
from refer_nodes.viewer.page import Page
from refer_nodes.viewer.plan import Plan

_HOST = "127.0.0.1"
_OWN_ORIGINS = re.compile(r"http://(127\.0\.0\.1|localhost)(:\d+)?")  # any port, as an SSH tunnel may change it
_IDLE = 0.1  # seconds between two looks at the map
_REST = 5.0  # times as long as drawing took, so that a growing map leaves the processor to mapping
_log = logging.getLogger(__name__)


class _PrivateServer(viser.ViserServer):
    def __init__(self, port: int) -> None:
        # Loopback alone is not enough: any site in the user's browser may open a WebSocket to it. viser has no
        # setting for the origins that it accepts, nor for its banner.
        serve = partial(websockets.asyncio.server.serve, origins=[_OWN_ORIGINS])
        with patch.object(websockets.asyncio.server, "serve", serve), contextlib.redirect_stdout(io.StringIO()):
            super().__init__(_HOST, port, verbose=False)
        self.gui.configure_theme(control_width="large", dark_mode=True, show_logo=False, show_share_button=False)
        self.gui.main_panel.dock_right()

    def request_share_url(self, verbose: bool = True) -> None:
        """viser would open a public tunnel for any page that asks."""


class Viewer:
    def __init__(self, shown: ViewedMap, server: viser.ViserServer) -> None:
        self._map, self._jobs = shown, queue.SimpleQueue[Callable[[], object]]()
        self._plan, self._rested_at = Plan(shown.scene()), 0.0
        self.pages: dict[int, Page] = {}
        self.url = f"http://{server.get_host()}:{server.get_port()}"
        server.gui.set_panel_label(shown.name)

        @server.on_client_connect
        async def _(client: viser.ClientHandle) -> None:
            self._jobs.put(partial(self._open, client))

        @server.on_client_disconnect
        async def _(client: viser.ClientHandle) -> None:
            self._jobs.put(partial(self.pages.pop, client.client_id, None))

    def _open(self, client: viser.ClientHandle) -> None:
        self.pages[client.client_id] = Page(client, self._map, self._jobs.put)

    def step(self) -> None:
        """Does what a page has asked for, or waits a moment for that; then brings every page up to date."""
        with contextlib.suppress(queue.Empty):
            self._jobs.get(timeout=_IDLE)()
        began = time.monotonic()
        if self.pages and began > self._rested_at:
            try:
                if (scene := self._map.scene()) is not self._plan.scene:
                    self._plan = Plan(scene, self._plan)
                    self._rested_at = began + _REST * (time.monotonic() - began)
            except InputError as error:
                _log.warning("A map was passed over: %s", error)
        for page in self.pages.values():
            page.update(self._plan)


@contextlib.contextmanager
def serving(shown: ViewedMap, port: int) -> Iterator[Viewer]:
    server = _PrivateServer(port)
    try:
        yield Viewer(shown, server)
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            server.stop()

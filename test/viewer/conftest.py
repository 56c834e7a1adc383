import contextlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("there is no chromium or google-chrome on the PATH")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader", offline])


@pytest.fixture
def serve():
    """Starts a viewer of a map. What its thread raises fails the test."""
    from refer_nodes.viewer.server import serving

    ended = threading.Event()

    def keep_stepping(viewer):
        while not ended.is_set():
            viewer.step()

    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:
        steppers = []

        def start(shown):
            viewer = stack.enter_context(serving(shown, 0))
            steppers.append(threads.submit(keep_stepping, viewer))
            return viewer

        yield start
        ended.set()
        for stepper in steppers:
            stepper.result()

"""The viewer in a real browser, used as a person would."""

import io
import itertools
import time

import numpy as np
import pytest
from PIL import Image
from support import lounge

from refer_nodes.api import save_map
from refer_nodes.layout.scene import scene_of
from refer_nodes.mapping.evidence import Evidence
from refer_nodes.mapping.storage import load_map
from refer_nodes.viewer.maps import FileMap
from refer_nodes.viz.labels import is_free
from refer_nodes.viz.style import FOUND, RIVAL

pytest.importorskip("viser")
pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)> **杯子**"
PATIENCE = 120  # seconds; the first question loads the models


class Tab:
    def __init__(self, browser, viewer):
        self.page, self._viewer = browser.new_page(viewport={"width": 1100, "height": 700}), viewer
        self.fetched, self.faults = set(), []
        self.page.set_default_timeout(1000 * PATIENCE)
        self.page.on("request", lambda request: self.fetched.add(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog))
        self.page.goto(viewer.url)
        self.read("Type a description")

    @property
    def canvas(self):
        return self._viewer.pages[max(self._viewer.pages)].canvas

    def read(self, text):
        self.page.get_by_text(text).first.wait_for()

    def say(self, text):
        self.page.locator("form input").fill(text)
        self.page.keyboard.press("Enter")

    def press(self, button, name=None):
        if name:
            self.page.locator("input:visible").last.fill(name)
        self.page.get_by_role("button", name=button, exact=True).click()

    def click_label(self, identity):
        left, top, right, bottom = next(at for at, item in self.canvas.labels.items() if item and item.id == identity)
        self.page.mouse.click((left + right) / 2, (top + bottom) / 2)

    def lights_up(self, color):
        """In the 3D view, which is left of the panel."""
        for _ in range(30):
            pixels = np.array(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), int)[200:, :650]
            if (np.abs(pixels - color).max(axis=-1) < 60).sum() > 20:  # the browser's tone mapping shifts it
                return True
            time.sleep(0.5)
        return False


def test_a_saved_map_is_asked_inspected_and_corrected(browser, serve, refer, tmp_path):
    evidence, picture = Evidence.of_scene(lounge()), io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(picture, "JPEG")
    next(track for track in evidence.tracks if track.id == "backpack").appearance.thumbnail = picture.getvalue()
    save_map(scene_of(evidence), path := tmp_path / "lounge.map")
    viewer = serve(FileMap(refer, path))
    tab = Tab(browser, viewer)

    tab.say("the red backpack")
    tab.read("found: backpack")
    tab.read("is a red backpack")
    tab.read("Belief 100%")
    assert tab.page.get_by_alt_text("backpack").evaluate("image => image.decode().then(() => image.naturalWidth)") == 40
    assert tab.lights_up(FOUND)
    assert len(tab.canvas.labels) > 6
    assert all(is_free(one, [other]) for one, other in itertools.combinations(tab.canvas.labels, 2))

    tab.press("Rename it", "wall")
    tab.read("is no object's name")
    tab.press("Rename it", MARKUP)
    tab.read(f"is now {MARKUP!r}")
    tab.say("the cup")
    tab.read("ambiguous: ")
    assert tab.lights_up(RIVAL)
    tab.say("the one on the table")
    tab.read("found: cup cup on table")

    tab.click_label("fridge")
    tab.read("0.75 × 0.70 × 1.75 m")
    tab.page.keyboard.down("Shift")
    tab.click_label("door")
    tab.page.keyboard.up("Shift")
    tab.press("Merge")
    tab.press("Yes, merge")
    tab.read("12 objects")
    tab.press("Remove")
    tab.press("Yes, remove")
    tab.read("11 objects")

    saved = {item.id: item.label for item in load_map(path).things}
    assert (saved["backpack"], saved.keys() & {"fridge", "door"}) == (MARKUP, set())
    assert (tab.faults, {url for url in tab.fetched if url.startswith("http")}) == ([], {viewer.url + "/"})
    tab.page.close()

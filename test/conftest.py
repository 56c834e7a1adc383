import hashlib
import os
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import settings

from refer_nodes.ros.isolation import isolate

isolate()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


class RememberingSession:
    """An ONNX session that runs once on each input."""

    def __init__(self, session, outputs):
        self._session, self._outputs, self.get_inputs = session, outputs, session.get_inputs

    def run(self, names, feed):
        key = tuple((name, array.shape, hashlib.sha256(array).digest()) for name, array in feed.items())
        if key not in self._outputs:
            self._outputs[key] = self._session.run(names, feed)
        return [array.copy() for array in self._outputs[key]]


@pytest.fixture(scope="session", autouse=True)
def remembered_networks():
    """Many tests show the pretrained networks the same pictures and words. Our own networks always run."""
    from refer_nodes.nn import frozen

    opened, outputs = frozen._session, defaultdict(dict)

    def remembering(recipe, threads):
        session = opened(recipe, threads)
        return session if recipe.code else RememberingSession(session, outputs[recipe.model, recipe.part])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frozen, "_session", remembering)
        yield


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the evaluation data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def refer():
    from refer_nodes.api import Refer

    return Refer()


@pytest.fixture(scope="session")
def demo_scene(refer):
    from refer_nodes.cli.demo import RECORDING

    return refer.map(RECORDING)


@pytest.fixture(scope="session")
def demo_frames():
    from refer_nodes.cli.demo import RECORDING
    from refer_nodes.inputs import InputOptions, open_input

    return [capture.decode() for capture in open_input(RECORDING, InputOptions())]

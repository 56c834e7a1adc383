import os
from pathlib import Path

import pytest
from hypothesis import settings

from refer_nodes.ros.isolation import isolate

isolate()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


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

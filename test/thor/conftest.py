import pytest

from training.thor.stand_in import write_executable


@pytest.fixture
def stand_in(tmp_path):
    return str(write_executable(tmp_path / "a folder" / "stand-in", None))

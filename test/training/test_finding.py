import json

import pytest

from refer_nodes.grounding import search
from refer_nodes.perception import labelling
from training.cli import main
from training.finding.frames import fitting_frames

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("command", "shipped"), [("labelling", labelling), ("search", search)])
def test_a_calibration_writes_every_shipped_weight(real_data, tmp_path, command, shipped):
    assert main([command, str(real_data / "nyu"), "--most", "2", "--out", str(tmp_path / "fitted.json")]) == 0
    ours, theirs = (json.loads(path.read_text()) for path in (tmp_path / "fitted.json", shipped.SHIPPED_WEIGHTS))
    assert {name: list(model) for name, model in ours.items()} == {name: list(model) for name, model in theirs.items()}
    assert all(any(model.values()) for model in ours.values())


def test_every_third_block_is_held_out(real_data, tmp_path):
    assert {int(frame.name) // 100 for frame in fitting_frames(real_data / "nyu")} == set(range(15)) - {2, 5, 8, 11, 14}
    assert main(["search", str(tmp_path)]) == 2

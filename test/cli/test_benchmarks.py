"""The shipped weights on real data, judged by the data's own scorer. Each bar is within 2 points, or one query."""

import subprocess
import sys

import pytest
from support import REFER3D

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("queries", "bars"),
    [
        ("language/nr3d.jsonl", "all=71.2 --sample 700"),
        ("language/sr3d.jsonl", "all=91.3"),
        ("language/scanrefer.jsonl", "all=68"),
        ("office.jsonl", "all=90"),
    ],
)
def test_scores(real_data, queries, bars):
    command = [
        sys.executable,
        real_data.parent / "score.py",
        real_data / queries,
        "--command",
        REFER3D,
        "--at-least",
        *bars.split(),
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    print(result.stdout)
    assert result.returncode == 0, result.stdout + result.stderr[-2000:]

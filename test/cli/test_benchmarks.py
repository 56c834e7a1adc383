"""The shipped weights on real data, judged by the data's own scorer. The office is scored live, in `ros/`."""

import subprocess
import sys

import pytest
from support import REFER3D


@pytest.mark.parametrize(
    ("queries", "bars"),
    [
        ("language/nr3d.jsonl", "all=60 --sample 700"),
        ("language/sr3d.jsonl", "all=88"),
        ("language/scanrefer.jsonl", "all=68"),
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

"""The shipped weights on real data, judged by the data's own scorer. Each bar is within 2 points, or one query."""

import json
import subprocess
import sys

import pytest
from support import REFER3D

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("queries", "bars"),
    [
        ("language/nr3d.jsonl", "all=70.8 sure=87 --sample 700"),
        ("language/sr3d.jsonl", "all=95.4"),
        ("language/scanrefer.jsonl", "all=66"),
        ("language/dialogue.jsonl", "all=98 sure=97"),
        ("language/commands.jsonl", "all=94 destination=93"),
    ],
)
def test_scores(real_data, queries, bars):
    check(real_data, real_data / queries, bars)


def test_every_query_of_some_kinect_frames(real_data, tmp_path):
    queries = read(real_data / "nyu.jsonl")
    frames = sorted({query["scene"] for query in queries})[::12]
    chosen = (query for query in queries if query["scene"] in frames)
    located = (one | {key: str(real_data / one[key]) for key in ("scene", "points") if key in one} for one in chosen)
    check(real_data, written(located, tmp_path), "all=82.6 absent=94")


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def written(queries, folder):
    (path := folder / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    return path


def check(real_data, file, bars):
    command = [sys.executable, real_data.parent / "score.py", file, "--command", REFER3D, "--at-least", *bars.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    print(result.stdout)
    assert result.returncode == 0, result.stdout + result.stderr[-2000:]

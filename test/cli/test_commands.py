import json
import subprocess
import sys

import pytest
from PIL import Image
from support import lounge, write_object_list

from refer_nodes.cli.main import main
from refer_nodes.viz.style import FOUND


@pytest.fixture
def room(tmp_path):
    return str(write_object_list(lounge(), tmp_path / "room.json"))


@pytest.fixture
def run(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return call


def test_ground_prints_json_and_draws(run, room, tmp_path):
    status, (answer,), _ = run("ground", room, "--json", "--png", tmp_path / "answer.png", "the red", "chair")
    assert (status, answer["text"], answer["status"]) == (0, "the red chair", "found")
    assert answer["matches"][0].keys() == {
        "id",
        "label",
        "score",
        "belief",
        "center",
        "size",
        "yaw",
        "place",
        "support",
    }
    assert answer["matches"][0]["id"] == "left chair"
    assert FOUND in {color for _, color in Image.open(tmp_path / "answer.png").getcolors(1 << 20)}


def test_exit_statuses(run, room):
    assert run("ground", room, "the bathtub", "--json")[:2] == (
        1,
        [
            {
                "text": "the bathtub",
                "status": "not_found",
                "matches": [],
                "reason": "no_such_object",
                "no_goal": "nothing was found",
            }
        ],
    )
    for arguments, cause in [
        ((room, " "), "empty"),
        (("nowhere", "the chair"), "no file or folder"),
        ((room, "a", "--device", "tpu"), "tpu"),
    ]:
        status, lines, error = run("ground", *arguments, "--json")
        assert (status, lines, error.count("\n")) == (2, [], 1)
        assert cause in error


def test_a_batch_line_may_reply(run, room, tmp_path):
    (batch := tmp_path / "batch.jsonl").write_text(
        json.dumps({"scene": room, "after": "a plant", "text": "the tall one"})
    )
    status, (answer,), _ = run("ground", "--batch", batch, "--json")
    assert (status, answer["text"], answer["matches"][0]["id"]) == (0, "the tall one", "tall plant")


def test_a_batch_answers_every_line_in_order(run, room, tmp_path):
    lines = [
        json.dumps({"scene": scene, "text": text}) for scene, text in ((room, "the couch"), ("room.json", "the bed"))
    ]
    batch = tmp_path / "batch.jsonl"
    batch.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    status, answers, _ = run("ground", "--batch", batch, "--json")
    assert (status, [answer["status"] for answer in answers]) == (0, ["found", "not_found"])

    batch.write_text("\n".join(["{oops", '{"scene": "nowhere", "text": "a"}', lines[0]]))
    status, answers, error = run("ground", "--batch", batch, "--json")
    assert (status, ["error" in answer for answer in answers], answers[2]["status"]) == (
        2,
        [True, True, False],
        "found",
    )
    assert "line 2" in error


def test_map_then_caption(run, room, tmp_path):
    assert run("map", room, "-o", tmp_path / "room.map", "--json")[0] == 0
    status, captions, _ = run("caption", tmp_path / "room.map", "--json")
    assert (status, len(captions)) == (0, len(lounge().things))
    assert " is a beige couch." in captions[0]["caption"]


def test_map_never_overwrites_what_is_no_map(run, room):
    status, _, error = run("map", room, "-o", room)
    assert (status, "is no map" in error) == (2, True)


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        ("refer_nodes.cli.main", "numpy torch"),
        ("refer_nodes.api, refer_nodes.pipeline", "rclpy training"),
        ("training.grounder.train, bench.__main__", "rclpy rosbags pypcd4 cv2"),
    ],
)
def test_imports_stay_light(modules, forbidden):
    code = f"import sys, {modules}; print(*[name for name in {forbidden.split()} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""

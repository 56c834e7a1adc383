"""The expected values are what the benchmarks' own programs gave for these inputs."""

import json

from refer_nodes.geometry.boxes import Box, aligned_iou
from refer_nodes.perception.instances import Detection
from training.captioner.scores import DenseScores
from training.scannet.benchmark import Outcome, scores, submitted, subsets
from training.scannet.descriptions import read_utterances

# Each object's descriptions, its caption, and the IoU of that caption's box. The last is in no view.
CAPTIONED = [
    (
        ["this is a brown chair . it is next to the desk .", "a wooden chair , left of the bed ."],
        "This is a brown chair. It is next to the bed.",
        0.9,
    ),
    (
        ["the l-shaped couch is gray . it 's " + "very , " * 12 + "large , and it is under the window ."],
        "The couch is gray. It is under the window.",
        0.6,
    ),
    (["there is a white door . it is shut .", "the door is by the sink ."], "There is a white door.", 0.5),
    (["a small bin under the desk ."], "A black bin, under the desk.", 0.2),
    (["the lamp is on the table ."], "", 0.0),
]
NYU40 = {"chair": 5, "office chair": 5, "mini fridge": 24, "trash can": 39, "lamp": 35, "desk": 14}
# Each description's object, and how far the answer's box is from it. Object 0 is described twice.
ANSWERED = [(0, "chair", 0.1), (0, "chair", 0.5), (1, "office_chair", 0.9), (2, "mini_fridge", 0.2)]
ANSWERED += [(3, "trash_can", 0.4), (4, "gizmo", 0.0), (5, "desk", 0.5), (5, "desk", 2.0)]
TRUE_BOX = Box((1, 2, 0.5), (1, 0.8, 1))


def scanrefer_entries():
    return [
        {"scene_id": "s", "object_id": str(number), "object_name": name, "ann_id": str(ann_id)}
        | {"description": "it", "token": ["it"]}
        for ann_id, (number, name, _) in enumerate(ANSWERED)
    ]


def outcomes(folder):
    (path := folder / "said.json").write_text(json.dumps(scanrefer_entries()))
    utterances = read_utterances(path, None)
    boxes, subset = [Box((1 + off, 2, 0.5), TRUE_BOX.size) for *_, off in ANSWERED], subsets(utterances, NYU40)
    return [
        Outcome(one, box, aligned_iou(box, TRUE_BOX), False, *subset[one.object_id], 0.1)
        for one, box in zip(utterances, boxes, strict=True)
    ]


def nr3d_file(folder):
    rows = ["scan_id,target_id,utterance,stimulus_id,tokens,mentions_target_class,instance_type,dataset"]
    for number, (length, word, count, mentions) in enumerate(
        [(24, "left", 2, True), (25, "left", 2, True), (3, "near", 3, True), (3, "across", 2, False)]
    ):
        stimulus = "-".join(map(str, ["s", "lamp", count, *range(number, number + count)]))
        rows.append(f's,{number},said,{stimulus},"{[word] * length}",{mentions},lamp,nr3d')
    (path := folder / "nr3d.csv").write_text("\n".join(rows))
    return path


def test_caption_scores_are_scan2caps(monkeypatch):
    monkeypatch.setenv("PATH", "")  # without Java, and so without METEOR, which takes long to start
    dense = DenseScores()
    for references, caption, overlap in CAPTIONED:
        tokens, found = [one.split() for one in references], Detection("chair", 1.0, (0, 0, 100, 100 * overlap))
        if caption:
            dense.add([Detection("chair", 1.0, (0, 0, 100, 100))], {0: tokens}, [(found, caption)])
        else:
            dense.miss(tokens)
    assert [" ".join(row) for row in dense.table().rows] == [
        "0.0 49.7 45.7 41.9 38.8 244.0 64.2",
        "0.25 37.4 34.5 32.3 30.4 168.2 53.8",
        "0.5 26.3 23.1 21.7 20.4 100.8 44.8",
    ]


def test_the_submission_and_its_scores_are_scanrefers(tmp_path):
    answered = outcomes(tmp_path)
    entries = [submitted(one) for one in answered]
    assert [one["unique_multiple"] for one in entries] == [1, 1, 1, 0, 1, 1, 0, 0]
    assert [one["others"] for one in entries] == [0, 0, 0, 0, 1, 1, 0, 0]
    assert list(map(float, scores(answered, "predicted").rows[0][1:])) == [66.7, 33.3, 80, 40, 75, 37.5]


def test_the_utterances_are_those_that_referit3d_keeps(tmp_path):
    kept = [(one.object_id, one.easy, one.view_dependent) for one in read_utterances(nr3d_file(tmp_path), None)]
    assert kept == [(0, True, True), (2, False, False)]

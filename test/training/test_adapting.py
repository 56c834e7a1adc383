import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lounge

from refer_nodes.api import Refer, save_map
from refer_nodes.errors import InputError
from training.cli import main
from training.grounder.notes import read_notes

CLEAN = 'text,id\nthe sofa,couch\n"the cup, on the table; full",cup on table\n'
SAVED = {
    "semicolons": '\ufeffID ; Text;Notes\r\n;;\r\ncouch;the sofa;x\r\n\r\ncup on table;"the cup, on the table; full"',
    "tabs": "Description\tObject ID\nthe sofa \tcouch\nthe cup, on the table; full\tcup on table",
    "numbered": 'id,description,object_id\n1,the sofa,couch\n2,"the cup, on the table; full",cup on table',
    "excel": 'sep=,\r\nTEXT,ID,\r\nthe sofa,couch,\r\n"the cup, on the table; full",cup on table,\r\n,,\r\n',
    "json": '\ufeff{"Text": "the sofa", "id": "couch"}\r\n\r\n'
    + json.dumps({"text": "the cup, on the table; full", "target_id": "cup on table"}),
}


def notes(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(note.text, note.target.id) for note in read_notes(path, lounge())]


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_a_spreadsheet_saves_it(tmp_path, content):
    expected = [("the sofa", "couch"), ("the cup, on the table; full", "cup on table")]
    assert notes(tmp_path / "saved", content) == notes(tmp_path / "clean", CLEAN) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2", "needs a header"),
        ("text,id\nthe sofa,sofa", "line 2: the map has no object with the id 'sofa'"),
        ("text,id\n,couch", "line 2: the description is empty"),
        ("id,text\ncouch,the sofa, beige", "line 2 has more cells"),
        ('{"text": "a", "id": "couch"}\n[', "line 2 is no JSON"),
        ("text,id\nthe café sofa,couch".encode("cp1252"), "not UTF-8"),
    ],
)
def test_bad_files(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        notes(tmp_path / "notes", content)


@given(st.text('text,id;\t"{}\n\r couch', max_size=60))
def test_any_file_is_read_or_refused(tmp_path_factory, content):
    try:
        assert all(text for text, _ in notes(tmp_path_factory.getbasetemp() / "any", content))
    except InputError as error:
        assert "any" in str(error)


@pytest.mark.slow
def test_adapting_learns_a_buildings_own_names(tmp_path, capsys):
    names = {"mothership": "couch", "igloo": "fridge", "triffid": "tall plant", "payload": "backpack"}
    frames = [
        "the {}",
        "go to the {}",
        "where is the {}?",
        "find the {}",
        "show me the {} please",
        "bring me to the {}",
    ]
    lines = [f"{frame.format(name)},{identity}\n" for name, identity in names.items() for frame in frames]
    (tmp_path / "notes.csv").write_text("text,id\n" + "".join(lines))
    save_map(lounge(), tmp_path / "map")
    out = tmp_path / "adapted.safetensors"
    assert main(["adapt", *(str(tmp_path / name) for name in ("map", "notes.csv")), f"--out={out}", "--steps=30"]) == 0
    before, after = map(float, re.findall(r"([\d.]+)% (?:were|after)", capsys.readouterr().out))
    assert after >= max(80, before + 30)
    adapted = Refer(grounder_weights=out).grounder
    assert adapted.ground(lounge(), "the plant next to the sofa").best.id == "small plant"
    assert adapted.ground(lounge(), "the bed").status == "not_found"

    good, ruinous = out.read_bytes(), [f"--start-from={out}", f"--out={out}", "--steps=4", "--learning-rate=0.5"]
    assert main(["adapt", *(str(tmp_path / name) for name in ("map", "notes.csv")), *ruinous]) == 0
    assert "left as it was" in capsys.readouterr().out
    assert out.read_bytes() == good

"""The embodied evaluation's report, as JSON and as a page."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from refer_nodes.files import write_atomically
from training.report import Case, Table, write_page
from training.thor.questions import LARGE

Record = dict[str, Any]


def _share(outcomes: list[Any]) -> float | None:
    return round(100 * float(np.mean(outcomes)), 1) if outcomes else None


def _grounding(asked: list[Record]) -> Record:
    return {
        "questions": len(asked),
        "Acc@0.25": _share([one["iou"] >= 0.25 for one in asked]),
        "Acc@0.5": _share([one["iou"] >= 0.5 for one in asked]),
        "grown Acc@0.25": _share([one["grown_iou"] >= 0.25 for one in asked]),
        "success": _share([one["arrived"] for one in asked]),
        "SPL": _share([one["spl"] for one in asked]),
    }


def _judged(captions: list[Record]) -> list[Record]:
    return [one for one in captions if "class" in one]


def _is_true(caption: Record) -> bool:
    return caption["class"] and caption.get("relation", True)


def _table(title: str, rows: dict[str, Record]) -> Table:
    lines = [[name, *("-" if cell is None else str(cell) for cell in row.values())] for name, row in rows.items()]
    return Table(title, ["", *next(iter(rows.values()))], lines)


def _cases(episode: Record) -> list[Case]:
    cases = []
    for one in episode["questions"]:
        if "pictures" in one:
            said = f"{one['status']} {one['answer'] or ''}, IoU {one['iou']:.2f}"
            outcome = f"{episode['scene']}: {said}; {'arrived' if one['arrived'] else 'did not arrive'}"
            cases.append(Case("Failures", one["text"], outcome, one["pictures"]))
    false = [f"“{one['text']}” of {one['is']}" for one in _judged(episode["captions"]) if not _is_true(one)]
    return [
        *cases,
        Case("Maps", episode["scene"], "False captions: " + ("; ".join(false) or "none"), episode["pictures"]),
    ]


def write_report(episodes: list[Record], setting: str, folder: Path) -> str:
    asked, said = ([one for episode in episodes for one in episode[part]] for part in ("questions", "captions"))
    captions = _judged(said)
    groups = {
        "unique": [one for one in asked if one["unique"]],
        "multiple": [one for one in asked if not one["unique"]],
    }
    groups |= {f"{LARGE} m or more": [one for one in asked if one["large"]]}
    latencies = np.quantile([1000 * one["latency"] for one in asked] or [0], [0.5, 0.95]).round(1).tolist()
    summary = {
        "Grounding and navigation, %": {
            name: _grounding(group) for name, group in (groups | {"overall": asked}).items()
        },
        "Captions, %": {
            "all": {"captions": len(captions), "not judged": len(said) - len(captions)}
            | {"wholly true": _share(list(map(_is_true, captions)))}
            | {part: _share([one[part] for one in captions if part in one]) for part in ("class", "relation")}
        },
        "Latency of the ground service, ms": {"all": dict(zip(("median", "p95"), latencies, strict=True))},
    }
    tables = [_table(title, rows) for title, rows in summary.items()]
    by_scene = _table("By scene, %", {episode["scene"]: _grounding(episode["questions"]) for episode in episodes})
    cases = sorted((case for episode in episodes for case in _cases(episode)), key=lambda case: case.section)
    write_page(folder / "report.html", f"Embodied evaluation: {setting}", [*tables, by_scene], cases)
    for record in (*episodes, *asked):
        record.pop("pictures", None)
    report = {"setting": setting, "summary": summary, "episodes": episodes}
    write_atomically(folder / "report.json", json.dumps(report, indent=1).encode())
    return "\n\n".join([setting, *(table.text() for table in tables), f"See {folder / 'report.html'}"])

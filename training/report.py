"""Tables and pictured cases, as text and as one self-contained HTML page."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from PIL import Image

from refer_nodes.files import write_atomically


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([self.title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])


@dataclass(frozen=True)
class Case:
    section: str
    text: str
    outcome: str
    pictures: Sequence[str]  # from `embedded`


def percent(outcomes: Sequence[float]) -> str:
    return f"{100 * np.mean(outcomes):.1f}" if len(outcomes) else "-"


def embedded(picture: np.ndarray, width: int = 720) -> str:
    image = Image.fromarray(picture)
    image.thumbnail((width, width))
    image.save(encoded := io.BytesIO(), "JPEG", quality=80)
    return base64.b64encode(encoded.getvalue()).decode()


def write_page(path: Path, title: str, tables: Sequence[Table], cases: Sequence[Case]) -> None:
    template = jinja2.Template(Path(__file__).with_name("report.html").read_text(), autoescape=True)
    sections = {case.section: [one for one in cases if one.section == case.section] for case in cases}
    write_atomically(path, template.render(title=title, tables=tables, sections=sections).encode(errors="replace"))

"""How AI2-THOR's object types stand to our classes, from `thor.yaml`."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml


class ThorTypes(NamedTuple):
    names: dict[str, str]  # by type
    parts: dict[str, str]  # each one's whole, by label
    unlisted: list[str]


@cache
def thor_types() -> ThorTypes:
    return ThorTypes(**yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text()))

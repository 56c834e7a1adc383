"""The lists of `nouns.yaml`."""

from pathlib import Path

import yaml

_LISTS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
SAME_IN_PLURAL: tuple[str, ...] = tuple(_LISTS["same_in_plural"])
MASS_NOUNS: tuple[str, ...] = (*SAME_IN_PLURAL, *_LISTS["uncountable"])

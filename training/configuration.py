"""YAML configurations. One is a command and its options, or a list of such."""

import json
from pathlib import Path
from typing import Any

import yaml

from refer_nodes.errors import InputError

BUNDLED = Path(__file__).with_name("configs")
_MAX_BYTES = 1_000_000


def _arguments(run: Any, path: Path) -> list[str]:
    if not isinstance(run, dict) or not isinstance(run.get("command"), str) or run["command"] == "train":
        raise InputError(f"{path} must name a `command`, such as grounder, beside that command's options")
    arguments = [run["command"]]
    for key, value in run.items():
        option = f"--{key}".replace("_", "-")
        if key == "instances" and value is True:  # YAML reads this choice as a truth value
            value = "true"
        if key != "command" and value is not None and value is not False:
            text = json.dumps(value, default=str) if isinstance(value, dict) else value
            arguments.append(option if value is True else f"{option}={text}")
    return arguments


def read_runs(name: str) -> list[list[str]]:
    """Each run's command line. `name` is a file, or a bundled configuration."""
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}
    path = bundled.get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"there is no file {name}; the bundled configurations are {', '.join(bundled)}")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is larger than a configuration may be, 1 MB")
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return [_arguments(run, path) for run in (content if content and isinstance(content, list) else [content])]

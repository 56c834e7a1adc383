"""Parameter files, read as rcl reads them, so that a fault gets one line."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from rclpy.utilities import remove_ros_args

from refer_nodes.errors import InputError

_KEY = "ros__parameters"
_NAME_PART = r"/(\*\*?|[A-Za-z_]\w*)"
_NODES = ("mapper", "captioner", "grounder", "player", "thor_bridge")


@dataclass(frozen=True)
class Section:
    nodes: str  # a full name, in which * stands for one part and ** for any number
    values: dict[str, str]  # each scalar as it is written, untyped; "" for a list

    def reaches(self, full_name: str) -> bool:
        return bool(re.fullmatch(self.nodes.replace("/*", r"(/\w+)"), full_name))

    @property
    def last_part(self) -> str:
        return self.nodes.rpartition("/")[2]


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _entries(node: yaml.Node, expected: str) -> Iterator[tuple[str, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode) or not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
        raise _fault(f"expected {expected}", node.start_mark)
    return ((key.value, value) for key, value in node.value)


def _values(node: yaml.Node, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in _entries(node, f"lines of 'name: value' under {_KEY}"):
        if isinstance(value, yaml.MappingNode):
            yield from _values(value, f"{prefix}{name}.")
        elif isinstance(value, yaml.SequenceNode):
            yield prefix + name, ""
        elif isinstance(value, yaml.ScalarNode) and (value.value or value.style):
            yield prefix + name, value.value
        else:
            raise _fault(f'{name} has no value; an empty string is ""', value.start_mark)


def _sections(node: yaml.Node, nodes: str = "") -> Iterator[Section]:
    for key, value in _entries(node, f"a node's name, then {_KEY}, then its parameters, as in config/params.yaml"):
        if key != _KEY:
            yield from _sections(value, f"{nodes.rstrip('/')}/{key.removeprefix('/')}")
        elif re.fullmatch(f"({_NAME_PART})+", nodes):
            yield Section(nodes, dict(_values(value)))
        else:
            raise _fault(f"{_KEY} belongs under a node's name, such as /**/mapper", node.start_mark)


def read_sections(path: str) -> list[Section]:
    """In the order in which they apply: a later one overrides."""
    merged: dict[str, dict[str, str]] = {}  # rcl keeps a repeated name in its first place
    try:
        text = Path(path).read_bytes()
        for event in yaml.parse(text, yaml.BaseLoader):
            if isinstance(event, yaml.AliasEvent):
                raise _fault("ROS reads no YAML aliases", event.start_mark)
        for document in yaml.compose_all(text, yaml.BaseLoader):
            for section in _sections(document):
                merged.setdefault(section.nodes, {}).update(section.values)
    except OSError as error:
        raise InputError(f"params_file {path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"params_file {path}{line}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError(f"params_file {path} is not YAML text") from error
    try:
        remove_ros_args(["node", "--ros-args", "--params-file", path])  # rcl's own parser has the last word
    except RuntimeError as error:
        cause = re.sub(r".*Error: |,? at \S+:\d+", "", " ".join(str(error).split()))
        raise InputError(f"params_file {path}: {cause}") from error
    return [Section(nodes, values) for nodes, values in merged.items()]


def values_for(sections: list[Section], full_name: str) -> dict[str, str]:
    return {name: value for one in sections if one.reaches(full_name) for name, value in one.values.items()}


def _meant(written: str, names: Collection[str]) -> str | None:
    """The name from which this is one slip: a letter left out, added, changed or moved."""

    def shortenings(name: str) -> set[str]:
        name = name.lower().replace("-", "_")
        return {name[:index] + name[index + 1 :] for index in range(len(name) + 1)}

    close = [name for name in names if shortenings(name) & shortenings(written)]
    return written if written in close else min(close, default=None)


def refuse_stray_sections(path: str, sections: list[Section], namespace: str) -> None:
    """ROS ignores a section that reaches no node. Other packages' and other robots' sections are no fault."""
    served = {one.last_part for one in sections if one.reaches(f"{namespace}/{one.last_part}")} & set(_NODES)
    places = (namespace, namespace.removesuffix("/refer"), "/refer", "")  # where a person may think that the nodes are
    for section in sections:
        name, node = section.last_part, _meant(section.last_part, _NODES)
        if node and name not in served and any(section.reaches(f"{place}/{name}") for place in places):
            raise InputError(f"params_file {path}: {section.nodes} does not name {namespace}/{node}; write /**/{node}")


def refuse_unknown_names(path: str, sections: list[Section], full_name: str, declared: Collection[str]) -> None:
    """ROS ignores a parameter that a node lacks. A wildcard's section may hold others', so there only slips count."""
    for section in sections:
        for name in section.values if section.reaches(full_name) else ():
            if name in declared or name.startswith("qos_overrides."):
                continue
            meant = _meant(name, declared)
            if meant or "*" not in section.last_part:
                hint = f"did you mean {meant}?" if meant else f"there are {', '.join(sorted(declared))}"
                raise InputError(f"params_file {path}: there is no parameter {name}; {hint}")

"""ROS parameter files, read without ROS."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from astar_planner.errors import InvalidInputError
from astar_planner.maps.yaml_file import read_yaml
from astar_planner.service.parameters import NODE_NAME, PARAMETERS

# Aliases can make a small file stand for a vast tree.
_MOST_SECTIONS = 10_000
_MOST_SECTIONS_NAMED = 8
ROBOT_SIZE = {"robot_radius", "footprint"}


class Section(NamedTuple):
    """The `ros__parameters` for the nodes that `pattern`, such as /**/astar_planner, matches."""

    pattern: str
    values: dict[str, Any]

    @property
    def is_shared(self) -> bool:
        """Whether it is for nodes of any name."""
        return self.pattern.endswith("*")

    def matches(self, full_node_name: str) -> bool:
        """Whether it applies to a node: * stands for one level of its name, and ** for any."""
        wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
        levels = re.sub(r"(/\*\*)+", "/**", self.pattern).split("/")[1:]
        expression = "".join(wildcards.get(level, f"/{re.escape(level)}") for level in levels)
        return re.fullmatch(expression, full_node_name) is not None


class ParameterFile(NamedTuple):
    """A file's sections, in their order."""

    path: Path
    sections: list[Section]


class _Loader(yaml.SafeLoader):
    """Reads 5e-2 as a number, and keeps every section of one name, as ROS does."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.MappingNode):
                if key.value in seen and key.value not in ("<<", "ros__parameters"):
                    key.value += "/" * len(seen)  # empty levels of a name count for nothing
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _plain_list(loader: _Loader, node: Any) -> list[Any]:
    return loader.construct_sequence(node)


# launch marks its lists so, and ROS ignores the mark.
_Loader.add_constructor("tag:yaml.org,2002:python/tuple", _plain_list)
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"),
    list("-+.0123456789"),
)


def read_sections(path: Path) -> ParameterFile:
    """Return what a file holds, or raise `InvalidInputError` or `OSError`."""
    try:
        return ParameterFile(path, _sections(read_yaml(path, _Loader, "a YAML parameter file")))
    except ValueError as error:
        raise InvalidInputError(f"{path}: {error}") from error


def sections_for(
    node_name: str,
    files: Sequence[ParameterFile],
    applies: Callable[[Section], bool],
    known_to_apply: Callable[[ParameterFile], bool],
) -> list[Section]:
    """Return a node's sections, or raise `InvalidInputError` if a file seems to have missed it."""
    ours = [section for file in files for section in file.sections if applies(section)]
    given = {name for section in ours for name in section.values}
    # launch writes a file of its own for use_sim_time, so a section alone proves nothing.
    named = {name for section in ours if not section.is_shared for name in section.values}
    if named & PARAMETERS.keys() or given & ROBOT_SIZE:
        return ours
    for file in files:
        names_us = any(applies(section) and not section.is_shared for section in file.sections)
        if names_us or known_to_apply(file):
            continue
        others = [section for section in file.sections if not applies(section)]
        is_unused = len(others) == len(file.sections) and not given & PARAMETERS.keys()
        sizes_another_node = any(section.values.keys() & ROBOT_SIZE for section in others)
        if is_unused or sizes_another_node:
            seen = [section.pattern for section in file.sections]
            if len(seen) > _MOST_SECTIONS_NAMED:
                seen[_MOST_SECTIONS_NAMED:] = [f"and {len(seen) - _MOST_SECTIONS_NAMED} more"]
            raise InvalidInputError(
                f"{file.path} does not describe the robot to {node_name}. Its sections with "
                f"ros__parameters are: {', '.join(seen) or 'none'}. Add one called /**/{NODE_NAME}"
            )
    return ours


def _sections(tree: Any) -> list[Section]:
    """Return the sections of a file. A namespace may be a level of its own."""
    sections = []
    branches = [("", tree)]
    for name, branch in branches:
        if len(branches) > _MOST_SECTIONS:
            raise InvalidInputError(f"this has over {_MOST_SECTIONS:,} nodes and namespaces")
        if not isinstance(branch, dict):
            continue
        if isinstance(values := branch.get("ros__parameters"), dict):
            pattern = re.sub("/+", "/", name).rstrip("/")
            sections.append(Section(pattern, {str(key): value for key, value in values.items()}))
        else:
            branches += [(f"{name}/{key}", below) for key, below in branch.items()]
    return sections

"""ROS parameter files, read without a node."""

import re
from pathlib import Path
from typing import Any

import yaml

from astar_planner.config import SETTINGS

_LARGEST_FILE = 1 << 20


class _Loader(yaml.SafeLoader):
    """Reads 5e-2 as a number, as ROS does."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"),
    list("-+.0123456789"),
)


def read_parameter_file(file: Path) -> dict[str, Any]:
    """Return the planner's settings: those for `astar_planner`, over those for every node."""
    if file.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{file} is over 1 MiB, too large for a parameter file")
    try:
        sections = _sections("", yaml.load(file.read_bytes(), _Loader))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ValueError(f"{file} is not YAML: {' '.join(str(error).split())}") from error
    shared, own = (
        [v for name, v in sections if name.endswith(end)] for end in ("*", "/astar_planner")
    )
    if len(own) > 1 or not shared + own:
        raise ValueError(f"{file} must have ros__parameters for one astar_planner, or for /**")
    return {name: v for values in shared + own for name, v in values.items() if name in SETTINGS}


def _sections(name: str, tree: Any, depth: int = 0) -> list[tuple[str, dict[str, Any]]]:
    """Return each node's name with its parameters. A namespace may be a level of its own."""
    if not isinstance(tree, dict) or depth > 4:
        return []
    if isinstance(values := tree.get("ros__parameters"), dict):
        return [(name, values)]
    return [
        found
        for key, below in tree.items()
        for found in _sections(f"{name}/{key}", below, depth + 1)
    ]

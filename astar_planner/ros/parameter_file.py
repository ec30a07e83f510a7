"""ROS parameter files, read without a node."""

import logging
import re
from pathlib import Path
from typing import Any

import yaml

from astar_planner.config import SETTINGS
from astar_planner.maps.yaml_file import read_yaml
from astar_planner.ros.settings import PARAMETERS, SIMULATOR_PARAMETERS

_log = logging.getLogger(__name__)

_KNOWN = {*PARAMETERS, *SIMULATOR_PARAMETERS, "use_sim_time"}
# Aliases can make a small file stand for a vast tree.
_MOST_SECTIONS = 10_000


class _Loader(yaml.SafeLoader):
    """Reads 5e-2 as a number, as ROS does."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"),
    list("-+.0123456789"),
)


def read_parameter_file(file: Path) -> dict[str, Any]:
    """Return the planner's settings: those for `astar_planner`, over those for every node."""
    try:
        nodes = _nodes(read_yaml(file, _Loader, "a YAML parameter file"))
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    shared = [values for name, values in nodes if name.endswith("*")]
    own = [values for name, values in nodes if name.endswith("/astar_planner")]
    if len(own) > 1 or not shared + own:
        raise ValueError(f"{file} must have ros__parameters for one astar_planner, or for /**")
    given = {name: value for values in shared + own for name, value in values.items()}
    if unknown := sorted(map(str, given.keys() - _KNOWN)):
        _log.warning("%s: ignoring unknown parameters: %s", file, ", ".join(unknown))
    return {name: value for name, value in given.items() if name in SETTINGS}


def _nodes(tree: Any) -> list[tuple[str, dict[str, Any]]]:
    """Return each node's last key with its parameters. A namespace may be a level of its own."""
    nodes, sections = [], [("", tree)]
    for name, section in sections:
        if len(sections) > _MOST_SECTIONS:
            raise ValueError(f"this has over {_MOST_SECTIONS:,} nodes and namespaces")
        if not isinstance(section, dict):
            continue
        if isinstance(values := section.get("ros__parameters"), dict):
            nodes.append((name, values))
        else:
            sections += [(f"/{key}", below) for key, below in section.items()]
    return nodes

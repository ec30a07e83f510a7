"""ROS parameter files, read without a node."""

from pathlib import Path
from typing import Any

import yaml

from astar_planner.config import SETTINGS


def read_parameter_file(file: Path) -> dict[str, Any]:
    """Return the planner's settings from a file that has one node's `ros__parameters`."""
    try:
        (node,) = yaml.safe_load(file.read_bytes()).values()
        return {name: value for name, value in node["ros__parameters"].items() if name in SETTINGS}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{file} must hold one node's ros__parameters, as in config/") from error

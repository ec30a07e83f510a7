"""What a node's command line says of its parameters. rclpy merges them, and forgets from where."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from astar_planner.errors import InvalidInputError
from astar_planner.service.parameter_files import ParameterFile, read_sections


class RosArguments(NamedTuple):
    """The files of `--params-file`, and the names that `-p` sets."""

    files: list[ParameterFile]
    names: set[str]


def read_arguments(argv: Sequence[str]) -> RosArguments:
    """Return what ROS's arguments say, or raise `InvalidInputError` or `OSError`."""
    arguments = RosArguments(files=[], names=set())
    for flag, operand in zip(argv, argv[1:], strict=False):
        if flag == "--params-file":
            file = read_sections(Path(operand))
            arguments.files.append(file)
            for section in file.sections:
                for name, value in section.values.items():
                    _check_lists(f"{file.path}: {name}", value, f'{name}: "[[x, y], ...]"')
        elif flag in ("-p", "--param") and ":=" in operand:
            target, text = operand.split(":=", 1)
            name = target.split(":")[-1]  # a node's name may come first
            arguments.names.add(name)
            _check_lists(name, _parsed(text), f"-p '{name}:=\"[[x, y], ...]\"'")
    return arguments


def _parsed(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError):
        return text  # ROS will judge it


def _check_lists(name: str, value: Any, example: str) -> None:
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        raise InvalidInputError(
            f"{name} is a list of lists, which ROS cannot read. Put it in quotes: {example}"
        )

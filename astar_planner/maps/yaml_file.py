"""Small YAML files."""

from pathlib import Path
from typing import Any

import yaml

_LARGEST_FILE = 1 << 20


def read_yaml(file: Path, loader: Any, kind: str) -> Any:
    """Return a file's contents, or raise `ValueError` saying that it is not `kind`."""
    if file.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"this is over 1 MiB, too large for {kind}")
    try:
        return yaml.load(file.read_bytes(), loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ValueError(f"this is not {kind}: {' '.join(str(error).split())}") from error
